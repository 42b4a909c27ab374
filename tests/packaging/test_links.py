"""Every relative link in the README and the docs leads to a file, and to a heading in it if it names one."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.playbook import ROOT

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [token.attrs.get("href") or token.attrs["src"] for token in inline if token.type in ("link_open", "image")]


def anchors(page):
    """As GitHub derives them from headings: lower case, no punctuation, and a hyphen for each space."""
    parsed = tokens(page)
    headings = [parsed[index + 1] for index, token in enumerate(parsed) if token.type == "heading_open"]
    titles = ["".join(child.content for child in heading.children) for heading in headings]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not resolves(page, link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_image_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `job_wait` module: its use\n"
        "[here](#the-job_wait-module-its-use) [file](gone.md) ![image](gone.png) [heading](page.md#comment)\n"
        "```sh\n# comment\n[no link](code.md)\n```\n"
    )
    assert broken_links(page) == ["gone.md", "gone.png", "page.md#comment"]
