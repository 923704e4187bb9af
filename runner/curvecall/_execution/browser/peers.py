"""The process that drives two browsers through one trial.

It reads a PeersOrder, says when it is ready, and makes the calls after one more line. It ends when
its input closes, and Playwright's driver then ends the browsers. In the runner's own process, a
Ctrl-C would leave Playwright unable to close them.
"""

import json
import os
import re
import socket
import sys
import threading
import time
from contextlib import ExitStack
from typing import Any

from playwright.sync_api import Browser, Error, Playwright, Route, sync_playwright

from .chromium import can_have_sandbox, chromium_path, flags_for
from .devices import LEAD_MS
from .messages import LONGEST_DRAIN_S, Handshake, PeerOrder, PeerReport, PeersOrder, PeersReport

_ADDRESS = "http://127.0.0.1:7359/"  # nothing listens there: we answer its requests ourselves
_ISOLATED = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
# Playwright passes a text much faster than a large object.
_CALL = """async ([name, value]) =>
    JSON.stringify((await (await import("./peer.js"))[name](value)) ?? null)"""
_OVERRUN_S = 0.7  # so that the call's last frames are repaired and played like any others


def _launch(playwright: Playwright, order: PeersOrder) -> Browser:
    try:
        return playwright.chromium.launch(
            executable_path=chromium_path(),
            args=flags_for(order.kind, order.media_file, order.group),
            chromium_sandbox=can_have_sandbox(),
        )
    except Error as error:
        said = re.findall(r"\[err\] (.+)", error.message)
        raise Error(f"it did not start: {said[0] if said else 'it gave no reason'}") from None


class _Peer:
    def __init__(self, browser: Browser, order: PeersOrder, own: PeerOrder) -> None:
        self.own, self._order = own, order
        self._relay = socket.socket(fileno=own.relay_socket)
        context = browser.new_context()
        context.route("**", self._serve)
        self._page = context.new_page()
        self._page.goto(f"{_ADDRESS}index.html")
        devtools = context.new_cdp_session(self._page)
        devtools.send("Performance.enable")
        metrics = {
            m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]
        }
        self.origin_ns = round(metrics["NavigationStart"] * 1e9)  # on the monotonic clock
        self._system = browser.new_browser_cdp_session()
        terms = own.model_dump(include={"direction", "sealer", "opener"})
        terms |= order.model_dump(include={"kind", "codec", "max_bitrate"})
        self.ask("setUp", terms | {"encrypts": bool(order.group)})

    def _serve(self, route: Route) -> None:
        if file := self._order.page_files.get(route.request.url.removeprefix(_ADDRESS)):
            route.fulfill(path=file, headers=_ISOLATED)
        else:
            route.abort()

    def wait(self, seconds: float) -> None:
        """Unlike a sleep, it ends if the page crashes."""
        self.ask("wait", 1000 * seconds)

    def ask(self, function: str, value: object = None) -> Any:
        return json.loads(self._page.evaluate(_CALL, [function, value]))

    def describe(self, offer: str | None) -> str:
        """Without its candidates, so that its peer can reach it only through the relay."""
        description = self.ask("describe", offer)
        if not description["port"]:
            raise Error("it ignores --allow-loopback-in-peer-connection")
        self._relay.connect(("127.0.0.1", description["port"]))
        sdp = re.sub(r"a=(candidate:.*|end-of-candidates\r)\n", "", description["sdp"])
        return self._with_codec_options(sdp)

    def _with_codec_options(self, sdp: str) -> str:
        """A description says what its writer wants to receive."""
        if options := self._order.opus_options:
            sdp = re.sub(r"(a=fmtp:\d+ minptime=\d+).*", rf"\1;{options}\r", sdp)
        return sdp + (f"a=ptime:{self._order.ptime_ms:g}\r\n" if self._order.ptime_ms else "")

    def dial(self) -> None:
        self.ask("dial", self._relay.getsockname()[1])

    def keys_ns(self, deadline_s: float) -> int | None:
        ms = self.ask("awaitKeys", 1000 * max(deadline_s - time.monotonic(), 0))
        return None if ms is None else self.origin_ns + round(ms * 1e6)

    def cpu_ms(self) -> float:
        processes = self._system.send("SystemInfo.getProcessInfo")["processInfo"]
        return 1000 * float(sum(each["cpuTime"] for each in processes))


def _connect(server: _Peer, client: _Peer, order: PeersOrder) -> Handshake:
    """The side that answers is DTLS's client."""
    server.ask("takeAnswer", client.describe(server.describe(None)))
    began_ns, deadline_s = time.monotonic_ns(), time.monotonic() + order.patience_s
    server.dial()
    client.dial()
    server_ns, client_ns = server.keys_ns(deadline_s), client.keys_ns(deadline_s)
    return Handshake(began_ns=began_ns, server_keys_ns=server_ns, client_keys_ns=client_ns)


def _talk(peers: list[_Peer], order: PeersOrder) -> list[PeerReport]:
    cpu_before_ms = [peer.cpu_ms() for peer in peers]
    speakers = [peer for peer in peers if peer.own.direction != "recvonly"]
    for peer in (each for each in peers if each.own.direction != "sendonly"):
        peer.ask("listen")
    for peer in speakers:
        peer.ask("speak")
    peers[0].wait(LEAD_MS / 1000 + order.duration_s)
    at_the_end = [peer.ask("statistics") for peer in peers]
    cpu_ms = [peer.cpu_ms() - ms for peer, ms in zip(peers, cpu_before_ms, strict=True)]
    time.sleep(_OVERRUN_S)
    for peer in speakers:
        peer.ask("fallSilent")
    _drain(peers, order)
    for peer in speakers:
        peer.ask("stopProbing")
    time.sleep(order.linger_s)
    return [
        PeerReport(
            origin_ns=peer.origin_ns,
            cpu_ms=ms,
            statistics=statistics,
            last_statistics=peer.ask("statistics"),
            **peer.ask("report"),
        )
        for peer, ms, statistics in zip(peers, cpu_ms, at_the_end, strict=True)
    ]


def _drain(peers: list[_Peer], order: PeersOrder) -> None:
    """Until no more media moves, as the pacer's queue and the link's may each hold seconds."""
    deadline_s, before = time.monotonic() + LONGEST_DRAIN_S, None
    while (moved := [peer.ask("mediaBytes") for peer in peers]) != before:
        if time.monotonic() > deadline_s:
            raise Error(f"its media was still queued {LONGEST_DRAIN_S} s after the call")
        before = moved
        time.sleep(order.quiet_s)


def _make_calls(peers: list[_Peer], order: PeersOrder) -> PeersReport:
    server, client = peers
    handshakes, reports = [], []
    cpu_before_ms = client.cpu_ms()
    for _ in range(order.calls):
        handshakes.append(handshake := _connect(server, client, order))
        if order.media_file and handshake.has_ended:
            reports = _talk(peers, order)
        for peer in peers:
            peer.ask("hangUp")
        time.sleep(order.linger_s)  # so that nothing of this call reaches the next
    return PeersReport(
        handshakes=handshakes,
        peers=reports,
        client_cpu_ms=client.cpu_ms() - cpu_before_ms,
    )


def _end_with_the_runner() -> None:
    sys.stdin.read()
    os._exit(1)


def main() -> None:
    order = PeersOrder.model_validate_json(sys.stdin.readline())
    try:
        with sync_playwright() as playwright, ExitStack() as browsers:
            peers = [
                _Peer(browsers.enter_context(_launch(playwright, order)), order, own)
                for own in (order.server, order.client)
            ]
            print(json.dumps({"ready": True}), flush=True)
            if sys.stdin.readline():
                threading.Thread(target=_end_with_the_runner, daemon=True).start()
                order.report_file.write_text(_make_calls(peers, order).model_dump_json())
    except Error as error:
        cause = re.sub(r"^\w+\.\w+: (Error: )?", "", error.message.splitlines()[0])
        cause = "a page crashed" if "crashed" in cause else cause
        print(json.dumps({"error": cause}), flush=True)


if __name__ == "__main__":
    main()
