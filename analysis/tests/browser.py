"""Drives headless Chromium or Chrome by the DevTools protocol, over a pipe and with no network."""

import base64
import json
import subprocess
from contextlib import contextmanager
from itertools import count

from product import ROOT, unavailable

_FLAGS = (
    "--headless",
    "--no-sandbox",  # which root and most containers cannot have
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
)

A4_TEXT_PX = 688  # between the page's margins
# Whatever a reader cannot see without scrolling sideways, and the sizes of type in pixels.
_LAYOUT = """(() => {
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
        plots: shown(".plot img").map(plotType),
    };
})()"""


class Tab:
    def __init__(self, process):
        self._process, self._ids, self._unread, self._session = process, count(1), b"", {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._read()).get("id") != request["id"]:
            pass
        assert "result" in message, message
        return message["result"]

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._read()

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def emulate(self, width, theme="light", media="screen"):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=768,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call("Emulation.setScrollbarsHidden", hidden=width <= A4_TEXT_PX)
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)

    def layout(self):
        return self.evaluate(_LAYOUT)

    def tap(self, selector):
        x, y = self.evaluate(f"""(() => {{
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def print_on_a4(self, file):
        printed = self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        file.write_bytes(base64.b64decode(printed["data"]))

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def _read(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1(2**20)
            assert chunk, "Chromium ended"
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message


def find_browser():
    """The one that the set-up found or installed."""
    script = ["bash", "-c", "source scripts/programs.sh && find_browser"]
    found = subprocess.run(script, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    return found or unavailable("neither Chromium nor Chrome is installed")


@contextmanager
def chromium(profile):
    # It reads descriptor 3 and writes 4.
    shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    command = [*shell, find_browser(), *_FLAGS, f"--user-data-dir={profile}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()
