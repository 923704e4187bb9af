"""Two probing processes, one at each end of the testbed's link."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from curvecall_netem import Link
from curvecall_netem.reference_model import Trace

from ..._common.address import Endpoint
from ..._common.console import say
from ..._common.errors import Failure
from ..._common.files import scratch_folder
from ..._execution.agents.interface import RunningLink
from ..._execution.replays import LinkRequests
from ..._execution.requests import LINGER_MS
from ..._execution.testbed import Testbed
from ..._jvm.events import Collected, Greeted, Sent
from ..._jvm.orders import ProbeOrder, ProberOrder
from ..._jvm.process import JavaProcess
from .trains import Train

Direction = Literal["down", "up"]

_TRIES = 3
_STALL_MS = 2


@dataclass(frozen=True)
class Probers:
    links: LinkRequests
    client: JavaProcess
    server: JavaProcess
    server_address: Endpoint
    overflowed: Counter[Direction] = field(default_factory=Counter)

    @contextmanager
    def through(self, link: Link, seed: int, seconds: float = 0) -> Iterator[None]:
        running = self.links.testbed.link.start(self.links.request(link, seed, seconds))
        try:
            self.client.send(ProbeOrder(greet=running.connect(self.server_address)[0]))
            if not self.client.expect(Greeted).answered:
                raise Failure("nothing got there and back in 40 s")
            yield
        finally:
            self._stop(running)

    def _stop(self, link: RunningLink) -> None:
        report = link.stop()
        if report.warning:
            say(f"warning: {report.warning}")
        counts = report.counts
        if counts and (dropped := counts.overflowed + counts.overflowed_up + counts.refused):
            raise Failure(f"the relay could not keep up, and dropped {dropped} probes")

    def trace(
        self, direction: Direction, train: Train, longest_delay_ms: float, tries: int = _TRIES
    ) -> Trace:
        sender, receiver = (
            (self.server, self.client) if direction == "down" else (self.client, self.server)
        )
        trace = None
        for _ in range(tries):
            sender.send(ProbeOrder(send=train.order()))
            sent_ns = np.array(sender.expect(Sent, timeout_s=None).sent_ns, dtype=np.int64)
            wait_ms = round(LINGER_MS + longest_delay_ms + 1000 / train.pps)
            receiver.send(ProbeOrder(collect=wait_ms))
            collected = receiver.expect(Collected, timeout_s=None)
            # Probes that the receiver's own socket dropped would pass for the link's loss.
            before, self.overflowed[direction] = self.overflowed[direction], collected.overflowed
            if collected.overflowed == before:
                seq, arrival_ns = np.array(collected.arrivals, dtype=np.int64).reshape(-1, 2).T
                trace = Trace((sent_ns - sent_ns[0]) / 1e6, seq, (arrival_ns - sent_ns[0]) / 1e6)
                if not train.timed or _kept_time(trace, train):
                    break
        if trace is None:
            raise Failure(f"this host is too busy to read {train.pps:.0f} probes a second")
        return trace


def _kept_time(trace: Trace, train: Train) -> bool:
    """Judges the host by the sender's own timer, and never by what the link did."""
    lateness_ms = trace.sent_ms - np.arange(len(trace.sent_ms)) * 1000 / train.pps
    return bool(np.percentile(lateness_ms, 95) - lateness_ms.min() < _STALL_MS)


@contextmanager
def probers(testbed: Testbed) -> Iterator[Probers]:
    ends, key = testbed.ends, testbed.server.call_key
    with (
        scratch_folder() as scratch,
        _prober(ends.client, ends.enter_client, key) as client,
        _prober(ends.server, ends.enter_server, key) as server,
    ):
        client.await_ready()
        address = Endpoint(host=ends.server, port=server.await_ready().port)
        yield Probers(LinkRequests(testbed, scratch), client, server, address)


def _prober(host: str, enter: tuple[str, ...], call_key: bytes) -> JavaProcess:
    order = ProberOrder(listen_host=host, call_key=call_key)
    return JavaProcess("netem", order, enter, "curvecall.netem.Prober")
