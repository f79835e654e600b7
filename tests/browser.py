import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = "</script><img src=x onerror=window.broken=1>"
WIDE, NARROW = 1280, 375

needs_browser = pytest.mark.skipif(
    not shutil.which("chromium"), reason="chromium is not on the PATH"
)


@contextmanager
def opened(file):
    """The page, which must run no text of a user, fetch nothing, log nothing and fit a phone."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDE, "height": 800})
        problems, requests = [], []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        yield page
        assert page.evaluate("window.broken") is None
        for width in (WIDE, NARROW):
            page.set_viewport_size({"width": width, "height": 800})
            page.reload()
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (problems, set(requests)) == ([], {file.as_uri()})
