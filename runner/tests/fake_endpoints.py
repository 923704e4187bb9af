"""Endpoints that write a call's logs without making it, to test the schedule around them."""

import json
from contextlib import contextmanager
from unittest.mock import Mock, patch

from synthetic_calls import make_call, shaper_counts

from curvecall._execution import run
from curvecall._execution.agents.core import LocalCoreAgent
from curvecall._execution.endpoints.interface import Collected
from curvecall._host.watch import WatchReport


class FakeEndpoints:
    """They make one-way audio calls, which take their link's delay."""

    server_calls = None

    def __init__(self, script):
        self.script, self.stopped = script, False

    def _step(self, name):
        assert not self.stopped
        self.script.steps.append((name, self.call.trial.id))
        self.script.on_step(name, self.call)

    def prepare(self, call):
        self.call = call
        if call.plan.link.shapes:
            counts = shaper_counts(self.script.link_drops) | {"up": None}
            (call.folder / "link.json").write_text(json.dumps(counts))
        self._step("prepare")

    def await_ready(self):
        self._step("await_ready")

    def dial(self):
        self._step("dial")

    def play(self):
        plan = self.call.plan
        self.logs = make_call(
            round(50 * plan.settings.duration),
            network_ms=plan.link.down.delay_ms,
            seal_ms=self.script.seal_ms(self.call),
        )
        self.logs.write_client(self.call.folder)
        self._step("play")

    def wait(self):
        self._step("wait")

    def collect(self):
        self._step("collect")
        self.logs.write_server(self.call.folder)
        return Collected(self.logs.client["call_id"], 1, 1)

    def stop(self):
        self.stopped = True


class Script:
    """What the fakes do, and what they were asked. `on_step` may raise, as a step would."""

    def __init__(self, on_step=lambda step, call: None, seal_ms=lambda call: 1, link_drops=0):
        self.on_step, self.seal_ms, self.link_drops = on_step, seal_ms, link_drops
        self.launched, self.steps = [], []

    def launch(self, arms):
        self.launched.append(FakeEndpoints(self))
        return self.launched[-1]


@contextmanager
def fake_endpoints(**behaviour):
    """For commands that run in this process. No witness is started either."""
    script, watch = Script(**behaviour), Mock()
    watch.stop.return_value = WatchReport(stalls=[], cpu_ms=0)
    with (
        patch.object(run, "JvmLauncher", return_value=script.launch),
        patch.object(LocalCoreAgent, "watch", return_value=watch),
    ):
        yield script
    assert all(each.stopped for each in script.launched)


def failing(error, step="wait", when=lambda call: True):
    """An `on_step` that raises the error."""

    def on_step(name, call):
        if name == step and when(call):
            raise error

    return on_step
