"""One server process and one client process, which make round after round of calls."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from curvecall_analysis import ResultsError
from curvecall_analysis.concurrent_calls import measure_concurrent_calls, stalled_ms
from curvecall_analysis.format.records import Stall
from curvecall_analysis.format.topology import ONE_WAY

from ..._common.address import LOOPBACK, Endpoint
from ..._common.call_key import new_key
from ..._common.errors import Failure
from ..._execution.agents.server import LocalServerAgent
from ..._execution.driver import TrialProcesses
from ..._execution.requests import call_terms, client_order, server_request, store_offers
from ..._execution.testbed import Testbed
from ..._experiment.loading import Experiment
from ..._host.cores import allowed_cores, obstacle_to_pinning
from ..._host.watch import Watch
from ..._jvm.catalogue import Protection
from ..._jvm.endings import PluginFault
from ..._jvm.events import CallEnded
from ..._jvm.launch import MANY_CALLS_FLAGS
from ..._jvm.orders import MAX_CALLS
from ..._jvm.running import running_pids
from ..._media.prepared import Prepared
from .search import SHORTEST_STALL_MS, Round

_RAMP_S = 2  # the calls start over this time
_SETTLE_S = 0.5  # for the packets that queued behind the last handshakes
UNCOUNTED_S = _RAMP_S + _SETTLE_S

_SLOWEST_ROUND = 10
_MOST_WITNESSES = 4
_BACKLOG_NS = 500_000_000
# Near full load, the packets that queue during a garbage collection take long to clear.
# A large young generation makes collections rare, and what a call keeps is copied only once.
_FLAGS = (
    *MANY_CALLS_FLAGS,
    "-Xms512m",
    "-Xmn400m",
    "-XX:SurvivorRatio=30",
    "-XX:MaxTenuringThreshold=0",
)


class Rounds:
    """The audio must last for the experiment's duration and UNCOUNTED_S."""

    def __init__(
        self, experiment: Experiment, protection: Protection, audio: Prepared, scratch: Path
    ) -> None:
        self._duration_s, self._logs = experiment.duration, scratch / "round"
        self._served = self._logs / "served"
        listen = Endpoint(host=LOOPBACK, port=0)
        agent = LocalServerAgent(new_key(), listen, flags=_FLAGS, calls_folder=self._served)
        self._testbed = Testbed(agent, client_flags=_FLAGS)
        offer = store_offers(self._testbed, "audio", audio)[protection]
        # Twice the limit, as the last round's calls may still be ending.
        self._server = server_request(experiment, ONE_WAY, [offer], max_calls=2 * MAX_CALLS)
        self._client = client_order(experiment, ONE_WAY, self._testbed, protection)
        self._terms = call_terms(experiment, ONE_WAY, self._testbed, "audio")
        self._processes: TrialProcesses | None = None

    def close(self) -> None:
        processes, self._processes = self._processes, None
        try:
            if processes:
                processes.stop()
        except PluginFault:
            raise
        except Failure:
            pass  # the round that it spoiled has said so

    def try_calls(self, count: int) -> Round:
        processes = self._processes or self._prepare()
        shutil.rmtree(self._logs, ignore_errors=True)
        folders = [self._logs / str(number) for number in range(count)]
        stalls: list[Stall] = []
        try:
            processes.set_offset(None)  # which also has the server collect the last round's garbage
            with _witnessed(stalls):
                processes.start(folders, self._terms, _RAMP_S).wait(
                    _SLOWEST_ROUND * (self._duration_s + UNCOUNTED_S)
                )
            ended = [processes.local_server.expect(CallEnded) for _ in folders]
            if not all(call.summary.completed for call in ended):
                return Round(count, None, "the server gave up a call", stalled_ms(stalls))
            calls = measure_concurrent_calls(folders, self._served, _SETTLE_S)
        except PluginFault:  # it says nothing of how many calls the host can carry
            raise
        except (Failure, ResultsError) as error:
            self.close()
            return Round(count, None, str(error), stalled_ms(stalls))
        if calls.seconds < self._duration_s / 2:
            return Round(count, None, "the calls were too slow to start", stalled_ms(stalls))
        note = f"{calls.lost} of {calls.packets} packets lost in {calls.seconds:.1f} s"
        # A stall just before the counted time leaves a backlog in it.
        during = [s for s in stalls if calls.start_ns - _BACKLOG_NS < s.end_ns]
        return Round(count, calls.delay_p99_ms, note, stalled_ms(during), calls.cpu_ms_per_packet)

    def _prepare(self) -> TrialProcesses:
        # Both ends inherit this: a thread that wakes then lets the running one finish its packet.
        if sys.platform == "linux":
            with suppress(OSError):  # a sandbox may forbid it
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        self._processes = TrialProcesses(self._testbed, self._logs)
        self._processes.prepare(self._server, client=self._client)
        return self._processes


@contextmanager
def _witnessed(stalls: list[Stall]) -> Iterator[None]:
    """Adds those that the witnesses saw. The calls use every core, so nothing spins."""
    cores = [None] if obstacle_to_pinning() else sorted(allowed_cores())[-_MOST_WITNESSES:]

    def stop(watch: Watch) -> None:
        seen = watch.stop().stalls
        stalls.extend(s for s in seen if s.end_ns - s.start_ns >= SHORTEST_STALL_MS * 1e6)

    with ExitStack() as running:
        for core in cores:
            running.callback(stop, Watch(core, running_pids()))
        yield
