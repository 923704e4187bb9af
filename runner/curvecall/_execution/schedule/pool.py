"""The endpoints that serve some trials, each started when its first call needs it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from ..._common.errors import Failure, began_with_ctrl_c
from ..._experiment.arm_plan import ArmPlan
from ..._experiment.sharing import processes_of
from ..endpoints.interface import Call, Endpoints, Launcher


class Pool:
    def __init__(self, launch: Launcher, arms: Sequence[ArmPlan], running: ExitStack) -> None:
        self._launch, self._arms, self._running = launch, arms, running
        self._started: dict[object, tuple[str, Endpoints]] = {}  # with their first trial's id

    def endpoints_for(self, call: Call) -> Endpoints:
        """Also notes in the trial whose processes it shares."""
        key = processes_of(call.plan.arm)
        if key not in self._started:
            endpoints = self._launch([each for each in self._arms if processes_of(each.arm) == key])
            self._running.callback(endpoints.stop)
            self._started[key] = call.trial.id, endpoints
        call.trial.processes, endpoints = self._started[key]
        return endpoints

    def discard(self, call: Call) -> None:
        """After a failure. It raises their own error, if any, which is the cause of the call's."""
        if started := self._started.pop(processes_of(call.plan.arm), None):
            started[1].stop()


@contextmanager
def open_pool(launch: Launcher, arms: Sequence[ArmPlan]) -> Iterator[Pool]:
    with ExitStack() as running:
        yield Pool(launch, arms, running)
        try:
            running.close()
        except Failure as error:  # all logs are in, so only Ctrl-C still matters
            if began_with_ctrl_c(error):
                raise
