import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

HOSTILE = "</script><img src=x onerror=window.broken=1>"
WIDE, NARROW, PAPER = 1280, 375, 718
"""In pixels. The last is A4 within its margins."""
_CLIPPED = """[...document.querySelectorAll('main *')]
    .filter(each => ['auto', 'scroll'].includes(getComputedStyle(each).overflowY))
    .filter(each => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""

needs_browser = pytest.mark.skipif(
    not shutil.which("chromium"), reason="chromium is not on the PATH"
)


def serious_faults(page):
    """What axe-core finds in the page as it stands."""
    return [
        (fault["id"], fault["nodes"][0]["html"])
        for fault in Axe().run(page).response["violations"]
        if fault["impact"] in ("serious", "critical")
    ]


@contextmanager
def opened(file):
    """The page, which must run no text of a user, fetch nothing and log nothing.

    It must also print whole, and be accessible in both themes, on a desk and on a phone.
    """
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

        backgrounds = []
        for width, media, theme in (
            (WIDE, "screen", "light"),
            (NARROW, "screen", "dark"),
            (PAPER, "print", "dark"),
        ):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media, color_scheme=theme)
            page.reload()
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert not page.locator("details:not([open])").count()
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert (page.evaluate(_CLIPPED) if media == "print" else serious_faults(page)) == []
            backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        light, dark, paper = backgrounds
        assert dark != light and paper == "rgb(255, 255, 255)"
        assert (problems, set(requests)) == ([], {file.as_uri()})
