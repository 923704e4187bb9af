"""Gives the processes of some jars a core on this host, and watches it during their calls."""

from contextlib import ExitStack
from dataclasses import dataclass, field

from ..._host import cores
from ..._host.watch import Watch, obstacle_to_idle_priority
from ..._jvm.running import running_pids
from .interface import Core, CoreRequest, WatchRequest


@dataclass
class LocalCoreAgent:
    jars: list[str]
    _core: Core | None = None
    _claims: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self._claims.close()

    def claim(self, request: CoreRequest) -> Core:
        self.close()
        if obstacle := cores.obstacle_to_pinning():
            self._core = Core(number=None, obstacle=obstacle)
        else:
            number = cores.claim_core(request.taken, self._claims)
            self._core = Core(
                number=number,
                is_sibling=number is not None and cores.is_sibling(number, request.taken),
                obstacle=cores.obstacle_to_spinning() or obstacle_to_idle_priority(),
            )
        return self._core

    def watch(self, request: WatchRequest) -> Watch:
        core = self._core
        if not request.pinned or not core or core.number is None:
            return Watch(None, running_pids())
        for pid in running_pids(*self.jars):
            cores.pin_process(pid, core.number)
        if "netem" in self.jars:
            # Or else, on a core that it shares, it would see a frame's packets only after the last.
            for pid in running_pids("netem"):
                cores.shorten_time_slices(pid)
        return Watch(core.number, running_pids(), awake=request.awake and not core.obstacle)
