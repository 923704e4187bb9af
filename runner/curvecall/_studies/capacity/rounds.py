"""One server process and one client process, which make round after round of calls."""

import os
import secrets
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from curvecall_analysis.concurrent_calls import measure_crowd

from ..._common.address import Endpoint
from ..._common.call_key import KEY_BYTES
from ..._common.errors import Failure
from ..._execution.agents.server import MAX_CALLS, server_settings
from ..._execution.driver import CLIENT_PATIENCE_MS, LINGER_MS, SERVER_PATIENCE_MS, client_settings
from ..._execution.testbed import LOOPBACK
from ..._experiment.loading import Experiment
from ..._jvm.catalogue import Protection
from ..._jvm.process import MANY_CALLS_FLAGS, JavaProcess
from ..._media.prepared import Prepared
from .search import Round

RAMP_S = 2  # the calls start over this time, and so last this much longer than what is measured

_SLOWEST_ROUND = 10
# Near full load, the backlog of one collection takes long to clear, so they must be rare.
_FLAGS = (*MANY_CALLS_FLAGS, "-Xms512m", "-Xmn400m")


class Rounds:
    """The stream is the experiment's duration and the ramp."""

    def __init__(
        self, experiment: Experiment, protection: Protection, stream: Prepared, scratch: Path
    ) -> None:
        self._experiment, self._protection, self._stream = experiment, protection, stream
        self._served, self._callers = scratch / "served", scratch / "callers"
        self._running = ExitStack()
        self._ends: tuple[JavaProcess, JavaProcess, Endpoint] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.close()

    def try_calls(self, calls: int) -> Round:
        server, client, address = self._ends = self._ends or self._start()
        for folder in (self._served, self._callers):
            shutil.rmtree(folder, ignore_errors=True)
        order = {"server": address.for_java(), "calls": calls, "ramp_ms": 1000 * RAMP_S}
        client.send(order | {"folder": self._callers.as_uri()})
        try:
            client.expect("done", _SLOWEST_ROUND * (self._experiment.duration + RAMP_S))
            if not all([server.expect("call")["completed"] for _ in range(calls)]):  # noqa: C419
                return Round(calls, None, "the server gave up a call")
        except Failure as error:
            self._running.close()
            self._ends = None
            return Round(calls, None, str(error))
        crowd = measure_crowd(self._callers, self._served)
        if crowd.seconds < self._experiment.duration / 2:
            return Round(calls, None, "the calls were too slow to start")
        note = f"{crowd.lost} of {crowd.packets} packets lost in {crowd.seconds:.1f} s"
        return Round(calls, crowd.delay_p99_ms, note)

    def _start(self) -> tuple[JavaProcess, JavaProcess, Endpoint]:
        key, listen = secrets.token_bytes(KEY_BYTES), Endpoint(host=LOOPBACK, port=0)
        serving = server_settings(
            listen,
            key,
            [self._protection],
            [("audio", self._stream.file, self._stream.format, ())],
            self._experiment.mtu,
            SERVER_PATIENCE_MS,
            self._served,
            precompute=False,
            warmup=self._experiment.warmup,
            max_calls=2 * MAX_CALLS,  # the last round's threads may still be ending
        )
        calling = client_settings(
            key,
            self._protection,
            "audio",
            self._callers,
            pcap=False,
            keylog=False,
            warmup=self._experiment.warmup,
            patience_ms=CLIENT_PATIENCE_MS,
            linger_ms=LINGER_MS,
        )
        # Both ends inherit this: a thread that wakes then lets the running one finish its packet.
        if sys.platform == "linux":
            with suppress(OSError):  # a sandbox may forbid it
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        start = self._running.enter_context
        server = start(JavaProcess("server", serving, flags=_FLAGS))
        client = start(
            JavaProcess("client", calling, main_class="curvecall.client.Crowd", flags=_FLAGS)
        )
        address = listen.model_copy(update=server.await_ready())
        client.await_ready()
        return server, client, address
