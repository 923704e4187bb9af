"""Merges results folders into one list of arms and one list of trials."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._text import counted
from ..format.files import trial_folder
from ..format.folder import Folder
from ..format.manifest import Attempt, Trial
from .setup import ArmSetup, check_same, joint_setup, setup_of
from .shards import in_other_shards


@dataclass(frozen=True)
class TrialSource:
    """A finished trial, and where the logs of its two ends are."""

    name: str
    record: Trial  # in the client's manifest
    server_logs: Path
    client_logs: Path
    shared_clock: bool
    block: tuple[object, ...] | None  # the same for trials that pair; None in a call by hand


@dataclass(frozen=True)
class LeftOut:
    """A trial that started but is in no figure."""

    name: str
    arm: str
    reason: str
    interrupted: bool = False  # rather than failed or damaged


@dataclass
class Merged:
    setups: dict[str, ArmSetup] = field(default_factory=dict)  # by label, in the order listed
    finished: list[TrialSource] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    rerun: list[LeftOut] = field(default_factory=list)  # earlier tries of trials
    never_ran: Counter[str] = field(default_factory=Counter)  # by label
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Entry:
    """A trial as one folder lists it."""

    folder: Folder
    trial: Trial
    name: str

    @property
    def logs(self) -> Path:
        return trial_folder(self.folder.path, self.trial.id)

    @property
    def setup(self) -> ArmSetup:
        arm = next(arm for arm in self.folder.manifest.arms if arm.label == self.trial.arm)
        return setup_of(self.folder, arm)

    @property
    def run(self) -> tuple[object, ...]:
        """Identifies the run, so it is the same for a folder and its copy."""
        manifest = self.folder.manifest
        clock = manifest.client_host and manifest.client_host.clock_id
        return manifest.written_by, manifest.created, manifest.seed, clock


def merge(folders: Sequence[Folder], *, with_other_shards: bool) -> Merged:
    """`with_other_shards` says whether the plan is that of the whole run, or only of these."""
    merged = Merged()
    for folder in folders:
        if folder.manifest.written_by == "run":
            for arm in folder.manifest.arms:
                _add_setup(merged, setup_of(folder, arm), folder)

    listed = _distinct_trials(folders, merged.notes)
    merged.rerun = [
        LeftOut(entry.name, entry.trial.arm, _why_unfinished(attempt) or "")
        for entry in listed
        for attempt in entry.trial.earlier_attempts
    ]
    merged.never_ran.update(entry.trial.arm for entry in listed if entry.trial.state == "pending")
    merged.never_ran += in_other_shards(folders) if with_other_shards else Counter()
    entries = [entry for entry in listed if entry.trial.state != "pending"]
    lone_halves = []
    for server, client in _pair(entries):
        if server and client:
            _add_trial(merged, server, client)
        elif half := server or client:
            lone_halves.append(half)
    # A lone `serve` or `call` knows only part of its arm's setup, so it is added last, unchecked.
    for half in lone_halves:
        merged.setups.setdefault(half.trial.arm, half.setup)
        merged.left_out.append(LeftOut(half.name, half.trial.arm, _why_alone(half)))
    return merged


def _add_setup(merged: Merged, setup: ArmSetup, folder: Folder) -> None:
    check_same(merged.setups.setdefault(setup.arm.label, setup), setup, folder)


def _distinct_trials(folders: Sequence[Folder], notes: list[str]) -> list[_Entry]:
    listed = [
        _Entry(folder, trial, f"{trial.id} in {folder.path}" if len(folders) > 1 else trial.id)
        for folder in folders
        for trial in folder.manifest.trials
    ]
    distinct: dict[tuple[object, ...], _Entry] = {}
    for entry in listed:
        trial = entry.trial
        distinct.setdefault((entry.run, trial.id, trial.arm, trial.call_id), entry)
    if repeats := len(listed) - len(distinct):
        notes.append(f"Ignored {counted(repeats, 'trial')} given twice: each counts once.")
    if pending := sum(entry.trial.state == "pending" for entry in distinct.values()):
        notes.append(f"{counted(pending, 'planned trial')} never ran.")
    return list(distinct.values())


def _pair(entries: Sequence[_Entry]) -> Iterator[tuple[_Entry | None, _Entry | None]]:
    """Yields each call's server and client. In a folder from `run`, one entry is both."""
    served = [entry for entry in entries if entry.folder.manifest.written_by == "serve"]
    unclaimed = {entry.trial.call_id: entry for entry in served if entry.trial.call_id}
    for entry in entries:
        if entry.folder.manifest.written_by == "run":
            yield entry, entry
        elif entry.folder.manifest.written_by == "call":
            yield unclaimed.pop(entry.trial.call_id or "", None), entry
    for entry in served:
        if not entry.trial.call_id or entry.trial.call_id in unclaimed:
            yield entry, None


def _add_trial(merged: Merged, server: _Entry, client: _Entry) -> None:
    if server is not client:
        if unlike := _unlike_media(server.setup, client.setup):
            merged.left_out.append(LeftOut(client.name, client.trial.arm, unlike, False))
            return
        _add_setup(merged, joint_setup(server.setup, client.setup), client.folder)
    if reason := _why_unfinished(client.trial) or _why_unfinished(server.trial):
        interrupted = "failed" not in (client.trial.state, server.trial.state)
        merged.left_out.append(LeftOut(client.name, client.trial.arm, reason, interrupted))
        return
    server_host = server.folder.manifest.server_host
    client_host = client.folder.manifest.client_host
    shared_clock = bool(
        server_host and client_host and server_host.clock_id == client_host.clock_id
    )
    block = (client.run, client.trial.block) if server is client else None
    merged.finished.append(
        TrialSource(client.name, client.trial, server.logs, client.logs, shared_clock, block)
    )


def _unlike_media(server: ArmSetup, client: ArmSetup) -> str | None:
    """An arm has one medium, so both ends of a two-way call by hand must have sent the same."""
    if not client.topology.speaking_parties:
        return None
    for name, servers, callers in (
        ("file", server.media.sha256, client.media.sha256),
        ("format", server.media.format, client.media.format),
        ("MTU", server.settings["mtu"], client.settings["mtu"]),
    ):
        if servers != callers:
            return f"its two ends sent media that differ in their {name}: {servers} and {callers}"
    return None


def _why_unfinished(trial: Trial | Attempt) -> str | None:
    if trial.state == "done":
        return None
    if trial.state in ("stalled", "overlapped"):
        return trial.error or f"it was {trial.state}"
    # A run that is killed leaves its trial as running.
    what = "it failed" if trial.state == "failed" else "it was interrupted"
    return f"{what}: {trial.error}" if trial.error else what


def _why_alone(half: _Entry) -> str:
    side = "server" if half.folder.manifest.written_by == "serve" else "client"
    return _why_unfinished(half.trial) or (
        f"only the {side}'s half is here; pass both folders, from `serve` and from `call`, "
        "to `curvecall analyze`"
    )
