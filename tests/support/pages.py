"""Opens a page in the browser of tests/browser/conftest.py."""

import contextlib

from ansible_collections.scalebench.kube.plugins.modules import hpa_report

from tests.support.modules import call
from tests.support.series import keep

MARKUP = "</script><img src=x onerror=alert(1)><b>{{7*7}}&amp;\"'"
# The visible elements that reach past the window, or past the box that holds them, or whose own content is cut off.
_CUT = """() => [...document.querySelectorAll("main *:not(.chart *), .main-svg")].filter(element => {
  const box = element.getBoundingClientRect();
  if (!box.width || !element.checkVisibility()) return false;
  const holder = element.parentElement.closest("td, th, .tile, section, main").getBoundingClientRect();
  const scrolls = getComputedStyle(element).overflowX !== "visible" && element.scrollWidth > element.clientWidth + 1;
  return scrolls || box.right > Math.min(holder.right, innerWidth) + 1;
}).map(element => element.outerHTML.slice(0, 120))"""


@contextlib.contextmanager
def opened(browser, path, width=1200, **options):
    """The page must ask for nothing but files, complain of nothing, and fit the window."""
    complaints, requests = [], []
    with browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options) as page:
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or requests.append(request.url))
        page.goto(path.as_uri())
        for chart in page.locator(".chart").all():
            chart.locator(".scatterlayer .trace").first.wait_for(state="attached")
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (complaints, requests) == ([], [])


def report(tmp_path, lines, **options):
    """Returns the page's path."""
    call(hpa_report.MODULE, run_dir=str(keep(tmp_path / "run", lines)), **options)
    return tmp_path / "run/report.html"


def text(page, selector):
    return " ".join(" ".join(page.locator(selector).all_inner_texts()).split())


def cut_off(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => { each.open = true; })")
    return page.evaluate(_CUT)
