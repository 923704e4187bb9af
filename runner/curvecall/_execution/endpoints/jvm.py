"""Our own Java server and client, as the endpoints of a run's calls."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from curvecall_analysis.format import files
from curvecall_analysis.format.records import Health

from ..._experiment.arm_plan import ArmPlan
from ..._jvm.catalogue import Protection
from ..._jvm.orders import CallTerms
from ..agents.interface import StoredOffer
from ..driver import Calls, TrialProcesses
from ..replays import LinkRequests
from ..requests import call_terms, client_order, server_request, store_offers
from ..testbed import Testbed
from .interface import Call, Collected

# A saturated arm may take many times its duration, and is still worth measuring.
_SLOWEST_CALL = 50
_SPARE_S = 120
_PATIENCES_OF_A_CONNECTION = 3  # for its hello, its handshake and its end


class JvmLauncher:
    """Gives the server's agent every medium once, and then starts processes as they are needed."""

    def __init__(self, testbed: Testbed, links: LinkRequests, arms: Iterable[ArmPlan]) -> None:
        self.testbed, self.links = testbed, links
        self._offers: dict[str, dict[Protection, StoredOffer]] = {}
        offered: Counter[tuple[object, str]] = Counter()
        for key, plan in {plan.arm.media_key: plan for plan in arms}.items():
            point, kind = plan.arm.point, plan.medium.record.kind
            # Media that are cut differently go to different processes, and so may share a name.
            cut = point if point and point.varies == "packets" else None
            offered[cut, kind] += 1
            name = kind if offered[cut, kind] == 1 else f"{kind} {offered[cut, kind]}"
            self._offers[key] = store_offers(testbed, name, plan.medium)

    def __call__(self, arms: Sequence[ArmPlan]) -> "JvmEndpoints":
        return JvmEndpoints(self, arms)

    def offer_of(self, plan: ArmPlan) -> StoredOffer:
        return self._offers[plan.arm.media_key][plan.protection]


class _Summary(BaseModel):
    call_id: str
    health: Health


class JvmEndpoints:
    _call: Call
    _calls: Calls

    def __init__(self, launcher: JvmLauncher, arms: Sequence[ArmPlan]) -> None:
        self._launcher, self._arms = launcher, arms
        self._testbed = launcher.testbed
        self._processes: TrialProcesses | None = None

    def prepare(self, call: Call) -> None:
        self._call, plan = call, call.plan
        processes = self._processes or self._launch()
        processes.folder = call.folder
        settings, topology = plan.settings, plan.topology
        request = self._launcher.links.request(
            plan.link, call.trial.link_seed, settings.duration, settings.warmup, topology
        )
        processes.use_link(request)

    def _launch(self) -> TrialProcesses:
        plan, offer_of = self._call.plan, self._launcher.offer_of
        offers = dict.fromkeys(map(offer_of, self._arms))
        links = [each.link for each in self._arms]
        media = {offer_of(each).media: each.medium for each in self._arms}
        server = server_request(
            plan.settings, plan.topology, offers, links, max_calls=plan.topology.connections
        )
        client = client_order(plan.settings, plan.topology, self._testbed, plan.protection, media)
        self._processes = TrialProcesses(self._testbed, self._call.folder)
        self._processes.launch(server, client)
        return self._processes

    @property
    def _running(self) -> TrialProcesses:
        assert self._processes
        return self._processes

    def await_ready(self) -> None:
        self._running.await_ready(self._terms() if self._call.plan.settings.warmup else None)
        if self._call.trial.phase_ms is not None:
            self._running.set_offset(self._call.trial.phase_ms)

    @property
    def server_calls(self) -> Path | None:
        return self._running.server_calls

    def _terms(self) -> CallTerms:
        plan, seed = self._call.plan, self._call.trial.link_seed
        media = self._launcher.offer_of(plan).media
        return call_terms(plan.settings, plan.topology, self._testbed, media, plan.link, seed)

    def dial(self) -> None:
        call, topology = self._call, self._call.plan.topology
        self._calls = self._running.start(
            [call.folder] * topology.calls,
            self._terms(),
            ramp_s=call.plan.settings.duration,
            in_turn=self._testbed.has_one_link,
            held=bool(call.trial.beside),
            # Where a failure leaves other connections to measure, or is what is measured.
            tolerant=topology.connections > 1 or not topology.plays,
        )
        if call.trial.beside:
            self._calls.await_answer()

    def play(self) -> None:
        if self._call.trial.beside:
            self._calls.play()

    def wait(self) -> None:
        plan = self._call.plan
        patience_s = _PATIENCES_OF_A_CONNECTION * self._terms().patience_ms / 1000
        self._calls.wait(
            _SPARE_S
            + _SLOWEST_CALL * plan.settings.duration
            + plan.topology.connections * patience_s
        )

    def collect(self) -> Collected:
        processes = self._running
        processes.collect()
        client = self._read(files.CLIENTS, files.CLIENT)
        server_cpu_ms = 0.0
        with suppress(OSError, ValueError):  # the analysis says what is wrong with the file
            server_cpu_ms = self._read(files.FORWARDER, files.SERVER).health.cpu_ms
        return Collected(
            client.call_id,
            client.health.cpu_ms,
            server_cpu_ms,
            processes.warnings,
            processes.java_options,
        )

    def _read(self, preferred: str, other: str) -> _Summary:
        folder = self._call.folder
        file = folder / (preferred if (folder / preferred).exists() else other)
        return _Summary.model_validate_json(file.read_bytes())

    def stop(self) -> None:
        if self._processes:
            self._processes.stop()
