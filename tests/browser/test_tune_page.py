from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.tune_files import write_answer
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.pages import MARKUP, cut_off, opened, text
from tests.support.tuning import PROVEN, answer, tuning


def test_the_first_screen_says_what_to_change_what_it_saves_and_how_sure_that_is(browser, tmp_path):
    write_answer(answer(PROVEN, tuning() | {"assumptions": [MARKUP]}), tmp_path, Task())
    with opened(browser, tmp_path / "tune.html") as page:
        assert text(page, "h1") == "Change 2 settings to save 35%"
        assert page.locator("#answer strong").all_inner_texts() == [
            "2 settings",
            "350.00 EUR a month",
            "2 of 2 real runs",
        ]
        box = page.locator("#answer").bounding_box()
        assert box["y"] + box["height"] < 600
        assert "700.00 EUR 630 to 770 640.00 EUR · 660.00 EUR" in text(page, "#proof")
        assert MARKUP in text(page, "#proof")
        assert page.locator("#runs a").first.get_attribute("href") == "t-990/report.html"
    with opened(browser, tmp_path / "tune.html", width=390) as page:
        assert cut_off(page) == []
