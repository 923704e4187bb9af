"""Opens pages in the system's Chromium or Chrome, by Playwright, with no network but loopback."""

import subprocess
from contextlib import closing, contextmanager

from product import ROOT, unavailable

_FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

A4_TEXT_PX = 688  # between the page's margins
# Whatever a reader cannot see without scrolling sideways, and the sizes of type in pixels.
LAYOUT = """(() => {
    const shown = selector => [...document.querySelectorAll(selector)].filter(
        each => each.checkVisibility() && each.getBoundingClientRect().width);
    const hasText = each => [...each.childNodes].some(n => n.nodeType == 3 && n.data.trim());
    const plotType = image => {
        const svg = atob(image.src.split(",")[1]);
        const sizes = [...svg.matchAll(/font(?:-size)?: (?:\\d+ )?([\\d.]+)px/g)].map(m => +m[1]);
        const [, width, height] = svg.match(/viewBox="0 0 ([\\d.]+) ([\\d.]+)"/);
        return Math.min(...sizes) * Math.min(image.width / width, image.height / height);
    };
    return {
        hidden: shown("html, .scroll, pre").filter(each => each.scrollWidth > each.clientWidth + 1)
            .map(each => each.innerText.slice(0, 80)),
        body: parseFloat(getComputedStyle(document.body).fontSize),
        smallest: Math.min(...shown("body *").filter(hasText)
            .map(each => parseFloat(getComputedStyle(each).fontSize))),
        plots: shown("dialog img, .plot img").map(plotType),
    };
})()"""


class Tab:
    """A page, with what it asked for and complained of since it was opened."""

    def __init__(self, page):
        self.page, self.evaluate = page, page.evaluate
        self.requests, self.complaints = [], []
        self._devtools = page.context.new_cdp_session(page)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.message))

    def open(self, address):
        self.requests.clear()
        self.complaints.clear()
        self.page.goto(address if isinstance(address, str) else address.as_uri())

    def emulate(self, width, theme="light", media="screen"):
        # At a desk, a scroll bar takes some of the width.
        self._devtools.send("Emulation.setScrollbarsHidden", {"hidden": width <= A4_TEXT_PX})
        self.page.set_viewport_size({"width": width, "height": 768})
        self.page.emulate_media(media=media, color_scheme=theme)

    def layout(self):
        return self.evaluate(LAYOUT)


def find_browser():
    """The one that the set-up found or installed."""
    script = ["bash", "-c", "source scripts/programs.sh && find_browser"]
    found = subprocess.run(script, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    return found or unavailable("neither Chromium nor Chrome is installed")


@contextmanager
def chromium(profile):
    from playwright.sync_api import sync_playwright  # late, as most who import this need none

    options = {"args": _FLAGS, "ignore_default_args": ["--hide-scrollbars"]}
    program = find_browser()
    with sync_playwright() as playwright:
        launch = playwright.chromium.launch_persistent_context
        with closing(launch(profile, executable_path=program, **options)) as context:
            yield Tab(context.pages[0])
