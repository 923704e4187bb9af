"""Keeps a run's calls undisturbed: pins the ends, keeps their cores awake, and notes stalls."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from curvecall_analysis.format.manifest import Process, Quiet
from curvecall_analysis.format.records import WitnessRecord

from .._host.watch import WatchReport
from .agents.core import LocalCoreAgent
from .agents.host import this_host
from .agents.interface import CoreAgent, CoreRequest, RunningWatch, WatchRequest
from .testbed import Testbed

_NO_CORE_FOR_RELAY = "the relay has no core of its own, and would wait for a spinning container"
_ENDS_ARE_SIBLINGS = "the two ends have hyper-threads of one core, where spinning would slow both"


@dataclass
class Watched:
    """What the witnesses saw. It is filled in when the watch ends."""

    reports: dict[Process, WatchReport] = field(default_factory=dict)
    cpu_ms: float = 0  # that they and the spinners took on the client's host

    @property
    def record(self) -> WitnessRecord:
        client = self.reports["client"]
        return WitnessRecord(server=self.reports.get("server", client).stalls, client=client.stalls)


class QuietHost:
    """Claims cores for as long as a run lasts. They spin only while `watching`."""

    def __init__(self, testbed: Testbed, *, awake: bool) -> None:
        self._local: dict[Process, LocalCoreAgent] = {
            "client": LocalCoreAgent(["client"]),
            "server": LocalCoreAgent(["server"]),
            "relay": LocalCoreAgent(["netem"]),
        }
        self._remote = testbed.remote_cores
        self.one_host = testbed.server.host().clock_id == this_host().clock_id
        self._watched: list[Process] = ["client"]
        if "server" in self._remote:
            self._watched.append("server")
        self.record = self._claim(testbed.choice.shaper == "relay") if awake else Quiet()

    @property
    def cores_here(self) -> set[int]:
        """Those of this host that the call is pinned to. Empty if an end here may use any."""
        ends = {"client", "server"} if self.one_host else {"client"}
        if not ends <= self.record.cores.keys():
            return set()
        return {core for each, core in self.record.cores.items() if each in {*ends, "relay"}}

    def close(self) -> None:
        for agent in self._local.values():
            agent.close()

    @contextmanager
    def watching(self) -> Iterator[Watched]:
        watched = Watched()

        def stop(process: Process, watch: RunningWatch) -> None:
            watched.reports[process] = report = watch.stop()
            watched.cpu_ms += report.cpu_ms * (process != "server" or self.one_host)

        with ExitStack() as running:
            for process in self._watched:
                pinned, awake = process in self.record.cores, process in self.record.awake
                watch = self._agent(process).watch(WatchRequest(pinned=pinned, awake=awake))
                running.callback(stop, process, watch)
            yield watched

    def _agent(self, process: Process) -> CoreAgent:
        return self._remote.get(process) or self._local[process]

    def _claim(self, relay: bool) -> Quiet:
        cores: dict[Process, int] = {}
        awake: list[Process] = []
        obstacles = []
        for process in ("client", "server", "relay") if relay else ("client", "server"):
            taken = [n for p, n in cores.items() if self.one_host or "server" not in (p, process)]
            core = self._agent(process).claim(CoreRequest(taken=taken))
            if core.obstacle:
                obstacles.append(core.obstacle)
            if core.number is None or (core.is_sibling and process == "relay"):
                continue
            cores[process] = core.number
            if core.is_sibling:
                # Idle priority yields only on its own hyper-thread.
                awake, obstacles = [], [*obstacles, _ENDS_ARE_SIBLINGS]
            elif not core.obstacle:
                awake.append(process)
        self._watched = list(dict.fromkeys([*self._watched, *cores]))
        if relay and "relay" not in cores and "client" in cores:
            if "relay" in self._remote:
                # Idle priority yields only within one container.
                awake, obstacles = [], [*obstacles, _NO_CORE_FOR_RELAY]
            else:
                # The relay's timer spins just when the receiver has work, and the sender has none.
                self._local["server"].jars.append("netem")
                cores["relay"] = cores["server"]
        return Quiet(cores=cores, awake=awake, obstacle=obstacles[0] if obstacles else None)
