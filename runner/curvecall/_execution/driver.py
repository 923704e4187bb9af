"""One trial: fresh processes, one call, and its logs in a folder."""

import base64
import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curvecall_analysis.format.manifest import HostLoad

from .._common.errors import Failure
from .._jvm.catalogue import Protection
from .._jvm.process import JavaProcess
from .._media.opus import decode_received
from .agents.orders import LinkAgent, LinkOrder, ServerAgent, ServerOrder
from .host import host_load
from .testbed import Testbed

# How long each end bears silence, beyond two of the link's round trips.
CLIENT_PATIENCE_MS = 10_000
SERVER_PATIENCE_MS = 5_000
# How long the client waits for stragglers, beyond the link's longest delay.
LINGER_MS = 250
LINGER_ON_A_REAL_PATH_MS = 1_000

# A saturated arm may take many times its duration, and is still worth measuring.
_SLOWEST_CALL = 50
_SPARE_S = 120


def client_settings(
    call_key: bytes,
    protection: Protection,
    media_name: str,
    folder: Path,
    *,
    pcap: bool,
    keylog: bool,
    warmup: bool,
    patience_ms: float,
    linger_ms: float,
    forward: bool = False,
) -> dict[str, object]:
    return {
        "call_key": base64.b64encode(call_key).decode(),
        "protection": protection.model_dump(),
        "media": media_name,
        "patience_ms": round(patience_ms),
        "linger_ms": round(linger_ms),
        "pcap": pcap or keylog,
        "keylog": keylog,
        "warmup": warmup,
        "forward": forward,
        "folder": folder.resolve().as_uri(),
    }


def client_summary(folder: Path) -> dict[str, Any]:
    """Raises if the call brought nothing."""
    summary: dict[str, Any] = json.loads((folder / "client.json").read_bytes())
    if not summary["packets_opened"]:
        raise Failure(f"none of the {summary['packets_announced']} packets sent was received")
    return summary


@dataclass
class Outcome:
    call_id: str = ""
    load: HostLoad | None = None  # of this host, during the call
    java_options: dict[str, list[str]] = field(default_factory=dict)  # by process
    warnings: list[str] = field(default_factory=list)


def decode_or_warn(folder: Path, stream: Mapping[str, Any]) -> list[str]:
    """The timings are whole even if what arrived cannot be made playable."""
    try:
        decode_received(folder, stream)
    except (Failure, OSError) as error:
        return [f"there is no received.wav: {error}"]
    return []


def run_trial(
    testbed: Testbed,
    server: ServerOrder,
    link: LinkOrder,
    folder: Path,
    *,
    pcap: bool,
    keylog: bool,
) -> Outcome:
    folder.mkdir()
    outcome = Outcome()
    linger_ms = LINGER_ON_A_REAL_PATH_MS if testbed.real_path else LINGER_MS
    # The three warm up side by side. If several fail, the last to stop is the one heard:
    # a dead server or link explains the client's failure better than the client can.
    with ExitStack() as running:
        running.callback(_stop_server, testbed.server, folder, outcome)
        running.callback(_stop_link, testbed.link, folder, outcome)
        testbed.link.start(link)
        settings = client_settings(
            testbed.server.call_key,
            server.protection,
            server.media_name,
            folder,
            pcap=pcap,
            keylog=keylog,
            warmup=server.warmup,
            patience_ms=CLIENT_PATIENCE_MS + 2 * link.link.longest_round_trip_ms,
            linger_ms=linger_ms + link.link.down.longest_ms(server.mtu),
        )
        client = running.enter_context(JavaProcess("client", settings, testbed.ends.enter_client))
        address = testbed.server.start(server)
        if link.link.shapes:
            address = testbed.link.connect(address)
        client.await_ready()
        duration_s = server.format.ticks / server.format.clock_rate
        with host_load() as loads:
            client.send(address.for_java())
            client.expect("done", _SPARE_S + _SLOWEST_CALL * duration_s)
    summary = client_summary(folder)
    outcome.call_id, outcome.load = summary["call_id"], next(iter(loads), None)
    outcome.java_options["client"] = client.options
    outcome.warnings += decode_or_warn(folder, summary["stream"])
    return outcome


def _stop_server(server: ServerAgent, folder: Path, outcome: Outcome) -> None:
    if java_options := server.stop(folder):
        outcome.java_options["server"] = java_options


def _stop_link(link: LinkAgent, folder: Path, outcome: Outcome) -> None:
    report = link.stop()
    if report.counts:
        (folder / "link.json").write_text(report.counts.model_dump_json(indent=2) + "\n")
    if report.warning:
        outcome.warnings.append(report.warning)
    if report.java_options:
        outcome.java_options["relay"] = report.java_options
