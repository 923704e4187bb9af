"""Two WebRTC peers in headless Chromium, as the endpoints of a run's calls."""

import json
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from curvecall_analysis.format import files
from curvecall_analysis.format.topology import SERVER

from ..._common.address import LOOPBACK
from ..._common.errors import Failure
from ..._experiment.arm_plan import ArmPlan
from ..._experiment.browser.arms import layers_in_browser
from ..._jvm.running import INHERITED_LOCKS
from ..agents.carrier import Carrier
from ..browser.devices import capture_file
from ..browser.handshakes import check_group
from ..browser.keys import cipher_specs
from ..browser.logs import write_logs
from ..browser.messages import LONGEST_DRAIN_S, PeerOrder, PeersOrder, PeersReport
from ..browser.webassembly import engine_file
from ..programs.journal import datagrams_in, read_journal, write_capture
from ..replays import LinkRequests
from .interface import Call, Collected

PATIENCE_S = 10  # for a handshake, beyond two of the link's round trips

_PEERS = "curvecall._execution.browser.peers"
_LOG = "driver.log"
_PAGE = Path(__file__).parents[1] / "browser" / "page"
_LINGER_S = 0.05  # beyond the link's longest round trip
_QUIET_S, _QUIET_BYTES = 0.25, 3000  # other packets may be queued between two of media
_SPARE_S, _STOP_S = 120 + LONGEST_DRAIN_S, 5
_START_S = 120
_BUFFER_BYTES = 4 << 20


@dataclass
class BrowserLauncher:
    links: LinkRequests
    scratch: Path
    _files: dict[str, Path] = field(default_factory=dict)

    def __call__(self, arms: Sequence[ArmPlan]) -> "BrowserEndpoints":
        return BrowserEndpoints(self)

    def file_of(self, plan: ArmPlan) -> Path:
        if (key := plan.arm.media_key) not in self._files:
            self._files[key] = capture_file(plan.medium, plan.settings.duration, self.scratch)
        return self._files[key]


class BrowserEndpoints:
    """Each call has two browsers of its own."""

    server_calls = None

    _call: Call
    _order: PeersOrder
    _carrier: Carrier
    _peers: "subprocess.Popen[str]"

    def __init__(self, launcher: BrowserLauncher) -> None:
        self._launcher = launcher
        self._running = ExitStack()

    def prepare(self, call: Call) -> None:
        plan, seed, enter = call.plan, call.trial.link_seed, self._running.enter_context
        scratch = Path(enter(TemporaryDirectory(ignore_cleanup_errors=True)))
        sockets = enter(_relay_socket()).fileno(), enter(_relay_socket()).fileno()
        self._call, self._order = call, self._order_for(plan, sockets, scratch)
        self._carrier = Carrier(
            sockets,
            plan.link,
            self._launcher.links.replays(plan.link, seed, plan.settings.duration),
            seed,
            scratch / "journal",
            keeps_payloads=plan.settings.pcap,
            are_sockets=True,
        )
        enter(self._carrier)
        self._peers = subprocess.Popen(
            [sys.executable, "-P", "-m", _PEERS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=enter((scratch / _LOG).open("w")),
            text=True,
            env=os.environ | {"TMPDIR": enter(_short_path(scratch)), "HOME": str(scratch)},
            pass_fds=(*sockets, *INHERITED_LOCKS),
            process_group=0,
        )
        self._running.callback(_end, self._peers)
        self._tell(self._order.model_dump_json())

    def _order_for(self, plan: ArmPlan, sockets: tuple[int, int], scratch: Path) -> PeersOrder:
        settings, record, topology = plan.settings, plan.medium.record, plan.topology
        inner, group = layers_in_browser(plan.protection.suite)
        is_two_way = SERVER in topology.listeners
        down, up = (
            cipher_specs(inner, plan.protection.curve, settings.warmup)
            if inner and is_used
            else (None, None)
            for is_used in (True, is_two_way)
        )
        round_trip_s = plan.link.longest_round_trip_ms / 1000
        is_stereo = plan.medium.format.channels == 2
        return PeersOrder(
            server=PeerOrder(
                relay_socket=sockets[0],
                direction="sendrecv" if is_two_way else "sendonly",
                sealer=down[0],
                opener=up[1],
            ),
            client=PeerOrder(
                relay_socket=sockets[1],
                direction="sendrecv" if is_two_way else "recvonly",
                sealer=up[0],
                opener=down[1],
            ),
            group=group,
            kind=record.kind,
            codec=f"{record.kind}/{record.codec}",
            opus_options=f"useinbandfec={record.fec:d};usedtx={record.dtx:d};stereo={is_stereo:d}"
            if record.codec == "opus"
            else "",
            ptime_ms=record.ptime_ms,
            max_bitrate=plan.medium.bit_rate,
            media_file=self._launcher.file_of(plan) if topology.plays else None,
            page_files=page_files(plan),
            calls=topology.calls,
            duration_s=settings.duration,
            patience_s=PATIENCE_S + 2 * round_trip_s,
            linger_s=_LINGER_S + round_trip_s,
            quiet_s=_QUIET_S + round_trip_s + plan.link.longest_down_ms(_QUIET_BYTES) / 1000,
            report_file=scratch / "report.json",
        )

    def _tell(self, line: str) -> None:
        with suppress(BrokenPipeError):  # what it has said tells why
            print(line, file=self._peers.stdin, flush=True)

    def _check_news(self) -> None:
        assert self._peers.stdout
        news = json.loads(self._peers.stdout.readline() or "{}")
        if "error" in news:
            raise Failure(f"Chromium: {news['error']}")
        if not news and self._peers.wait():
            said = self._order.report_file.with_name(_LOG).read_text().strip().splitlines()
            cause = said[-1] if said else f"status {self._peers.returncode}"
            raise Failure(f"the browsers' driver ended: {cause}")

    def await_ready(self) -> None:
        self._carrier.await_ready()
        assert self._peers.stdout
        if not select.select([self._peers.stdout], [], [], _START_S)[0]:
            raise Failure(f"Chromium: its pages were not ready in {_START_S} s")
        self._check_news()

    def dial(self) -> None:
        self._tell("go")

    def play(self) -> None:
        pass

    def wait(self) -> None:
        order = self._order
        most_s = _SPARE_S + 2 * order.duration_s + order.calls * (order.patience_s + order.linger_s)
        try:
            self._peers.wait(most_s)
        except subprocess.TimeoutExpired:
            raise Failure(f"the browsers did not end the call in {most_s:.0f} s") from None
        self._check_news()

    def collect(self) -> Collected:
        plan, folder, order = self._call.plan, self._call.folder, self._order
        counts = self._carrier.finish()
        (folder / files.LINK).write_text(counts.model_dump_json(indent=2) + "\n")
        packets = read_journal(order.report_file.with_name("journal"))
        if plan.settings.pcap:
            write_capture(packets, time.time_ns() - time.monotonic_ns(), folder / files.CAPTURE)
        datagrams = datagrams_in(packets)
        report = PeersReport.model_validate_json(order.report_file.read_bytes())
        if any(each.has_ended for each in report.handshakes):
            check_group(order.group, datagrams)
        elif plan.topology.plays:
            raise Failure(f"the browsers did not connect in {order.patience_s:.0f} s", "no_answer")
        call_id = write_logs(plan, report, datagrams, order.media_file, folder)
        server_ms, client_ms = [peer.cpu_ms for peer in report.peers] or [report.client_cpu_ms] * 2
        options = {"relay": self._carrier.options}
        self.stop()
        return Collected(call_id, client_ms, server_ms, java_options=options)

    def stop(self) -> None:
        self._running.close()


def page_files(plan: ArmPlan) -> dict[str, Path]:
    found = {file.name: file for file in _PAGE.iterdir()}
    if layers_in_browser(plan.protection.suite)[0] == "ecies":
        found["engine.wasm"] = engine_file(plan.protection.curve)
    return found


@contextmanager
def _short_path(folder: Path) -> Iterator[str]:
    """Chromium makes a Unix socket under it, whose whole path must fit in 108 bytes."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/{os.getpid()}/fd/{descriptor}"
    finally:
        os.close(descriptor)


def _relay_socket() -> socket.socket:
    """Until it is connected to a peer it is connected to itself, so it never hears a stranger."""
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
    udp.bind((LOOPBACK, 0))
    udp.connect(udp.getsockname())
    return udp


def _end(peers: "subprocess.Popen[str]") -> None:
    """Playwright's driver shares its output, and closes that only once the browsers are gone."""
    with suppress(subprocess.TimeoutExpired):
        peers.communicate(timeout=_STOP_S)
    peers.kill()
    peers.wait()
