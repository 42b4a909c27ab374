import shutil

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, and later tests must be able to start their own."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as started:
        yield started
