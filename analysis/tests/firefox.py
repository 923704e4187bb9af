"""Opens files in the system's Firefox, by WebDriver BiDi, with no network.

Playwright drives only a Firefox that it has patched and downloaded itself.
"""

import base64
import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from browser import LAYOUT
from product import unavailable, wait_for

_NO_NETWORK = {
    "network.dns.disabled": True,
    "network.connectivity-service.enabled": False,
    "network.captive-portal-service.enabled": False,
}
_ESCAPE = "\ue00c"


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers = socket, count()
        self._ask("session.new", capabilities={})
        self._context = self._ask("browsingContext.getTree")["contexts"][0]["context"]

    def open(self, file):
        self._here("browsingContext.navigate", url=file.as_uri(), wait="complete")

    def emulate(self, width):
        self._here("browsingContext.setViewport", viewport={"width": width, "height": 768})

    def evaluate(self, expression):
        code, target = f"JSON.stringify({expression})", {"context": self._context}
        found = self._ask("script.evaluate", expression=code, target=target, awaitPromise=False)
        assert found["type"] == "success", found
        return json.loads(found["result"].get("value", "null"))

    def layout(self):
        return self.evaluate(LAYOUT)

    def press_escape(self):
        keys = [{"type": kind, "value": _ESCAPE} for kind in ("keyDown", "keyUp")]
        self._here("input.performActions", actions=[{"type": "key", "id": "k", "actions": keys}])

    def screenshot(self):
        return base64.b64decode(self._here("browsingContext.captureScreenshot")["data"])

    def pdf(self):
        a4_cm = {"width": 21, "height": 29.7}
        return base64.b64decode(self._here("browsingContext.print", page=a4_cm)["data"])

    def _here(self, method, **params):
        return self._ask(method, context=self._context, **params)

    def _ask(self, method, **params):
        self._socket.send(
            json.dumps({"id": next(self._numbers), "method": method, "params": params})
        )
        answer = json.loads(self._socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox(profile, theme="light"):
    from websockets.sync.client import connect

    names = "firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"
    program = next(filter(None, map(shutil.which, names)), None)
    program = program or unavailable("Firefox is not installed")
    preferences = _NO_NETWORK | {
        "layout.css.prefers-color-scheme.content-override": ("dark", "light").index(theme)
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            found = profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_for(lambda: found.exists() and found.read_text()))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
