"""Merges results folders into one list of arms and one list of calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import JsonValue

from curvecall_analysis._errors import ResultsError
from curvecall_analysis._text import counted
from curvecall_analysis.format.folder import Folder
from curvecall_analysis.format.manifest import (
    Arm,
    Attempt,
    HostLoad,
    LinkRecord,
    MediaRecord,
    Trial,
)

_EXPERIMENT_KEYS_THAT_MUST_AGREE = ("mtu", "duration", "precompute")


@dataclass(frozen=True)
class Setup:
    """Everything that makes an arm what it is."""

    arm: Arm
    media: MediaRecord
    link: LinkRecord
    client_engine: str  # differs from arm.engine only between `serve` and `call`
    experiment: dict[str, JsonValue]
    processor: str | None

    def settings(self) -> dict[str, object]:
        return {
            **self.arm.model_dump(),
            **{f"media {key}": value for key, value in self.media.model_dump().items()},
            **{f"link {key}": value for key, value in self.link.model_dump().items()},
            "client engine": self.client_engine,
            **self.experiment,
        }


@dataclass(frozen=True)
class Call:
    """A finished trial, and where the logs of its two ends are."""

    name: str
    arm: str
    link_seed: int
    server_logs: Path
    client_logs: Path
    shared_clock: bool
    block: tuple[object, ...] | None  # the same for trials that pair; None in a call by hand
    load: HostLoad | None
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class LeftOut:
    """A trial that started but is in no figure."""

    name: str
    arm: str
    reason: str


@dataclass
class Merged:
    setups: dict[str, Setup] = field(default_factory=dict)  # by label, in the order listed
    calls: list[Call] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    rerun: list[LeftOut] = field(default_factory=list)  # earlier tries of trials
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Entry:
    """A trial as one folder lists it."""

    folder: Folder
    trial: Trial
    name: str

    @property
    def logs(self) -> Path:
        return self.folder.path / "trials" / self.trial.id

    @property
    def setup(self) -> Setup:
        arm = next(arm for arm in self.folder.manifest.arms if arm.label == self.trial.arm)
        return _setup_of(self.folder, arm)

    @property
    def run(self) -> tuple[object, ...]:
        """The same for a folder and its copy."""
        manifest = self.folder.manifest
        clock = manifest.client_host and manifest.client_host.clock_id
        return manifest.written_by, manifest.created, manifest.seed, clock

    @property
    def identity(self) -> tuple[object, ...]:
        return self.run, self.trial.id, self.trial.arm, self.trial.call_id


def merge(folders: Sequence[Folder]) -> Merged:
    merged = Merged()
    for folder in folders:
        if folder.manifest.written_by == "run":
            for arm in folder.manifest.arms:
                _add_setup(merged, _setup_of(folder, arm), folder)

    listed = _distinct_trials(folders, merged.notes)
    merged.rerun = [
        LeftOut(entry.name, entry.trial.arm, _why_unfinished(attempt) or "")
        for entry in listed
        for attempt in entry.trial.earlier_attempts
    ]
    entries = [entry for entry in listed if entry.trial.state != "pending"]
    lone_halves = []
    for server, client in _pair(entries):
        if server and client:
            _add_call(merged, server, client)
        elif half := server or client:
            lone_halves.append(half)
    # Last, and unchecked: a half knows too little of its arm to contradict a whole call.
    for half in lone_halves:
        merged.setups.setdefault(half.trial.arm, half.setup)
        merged.left_out.append(LeftOut(half.name, half.trial.arm, _why_alone(half)))
    return merged


def _setup_of(folder: Folder, arm: Arm) -> Setup:
    manifest = folder.manifest
    experiment = {
        key: manifest.experiment[key]
        for key in _EXPERIMENT_KEYS_THAT_MUST_AGREE
        if key in manifest.experiment
    }
    experiment["warmup"] = manifest.experiment.get("warmup", True)
    experiment["real_path"] = manifest.real_path
    for end, host in (("server", manifest.server_host), ("client", manifest.client_host)):
        if host:
            experiment[f"{end} CPU"] = host.cpu
    return Setup(
        arm,
        manifest.media[arm.media],
        manifest.links[arm.link],
        arm.engine,
        experiment,
        folder.processor,
    )


def _add_setup(merged: Merged, setup: Setup, folder: Folder) -> None:
    label = setup.arm.label
    known = merged.setups.get(label, setup)
    known_settings = known.settings()
    for key, value in setup.settings().items():
        if known_settings.get(key, value) != value:
            raise ResultsError(
                f"cannot merge the arm {label!r}: its {key} is {value!r} in {folder.path} "
                f"but {known_settings[key]!r} elsewhere; analyse the folders apart"
            )
    merged.setups[label] = replace(known, experiment=known.experiment | setup.experiment)


def _distinct_trials(folders: Sequence[Folder], notes: list[str]) -> list[_Entry]:
    listed = [
        _Entry(folder, trial, f"{trial.id} in {folder.path}" if len(folders) > 1 else trial.id)
        for folder in folders
        for trial in folder.manifest.trials
    ]
    distinct: dict[tuple[object, ...], _Entry] = {}
    for entry in listed:
        distinct.setdefault(entry.identity, entry)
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


def _add_call(merged: Merged, server: _Entry, client: _Entry) -> None:
    label = client.trial.arm
    if server is not client:
        _add_setup(merged, _joint_setup(server.setup, client.setup), client.folder)
    if reason := _why_unfinished(client.trial) or _why_unfinished(server.trial):
        merged.left_out.append(LeftOut(client.name, label, reason))
        return
    server_host = server.folder.manifest.server_host
    client_host = client.folder.manifest.client_host
    shared_clock = bool(
        server_host and client_host and server_host.clock_id == client_host.clock_id
    )
    trial = client.trial
    block = (client.run, trial.block) if server is client else None
    merged.calls.append(
        Call(
            client.name,
            label,
            trial.link_seed,
            server.logs,
            client.logs,
            shared_clock,
            block,
            trial.load,
            tuple(trial.warnings),
        )
    )


def _joint_setup(server: Setup, client: Setup) -> Setup:
    return replace(
        client,
        arm=client.arm.model_copy(
            update={
                "engine": server.arm.engine,
                "constant_time": server.arm.constant_time and client.arm.constant_time,
            }
        ),
        media=server.media,
        experiment={
            **server.experiment,
            **client.experiment,
            "warmup": server.experiment["warmup"] and client.experiment["warmup"],
        },
    )


def _why_unfinished(trial: Trial | Attempt) -> str | None:
    if trial.state == "done":
        return None
    what = "it failed" if trial.state == "failed" else "it was interrupted"
    return f"{what}: {trial.error}" if trial.error else what


def _why_alone(half: _Entry) -> str:
    side = "server" if half.folder.manifest.written_by == "serve" else "client"
    return _why_unfinished(half.trial) or (
        f"only the {side}'s half is here; pass both folders, from `serve` and from `call`, "
        "to `curvecall analyze`"
    )
