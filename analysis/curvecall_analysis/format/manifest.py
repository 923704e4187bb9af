"""The format of manifest.json, which the runner writes and the analysis reads."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from .._text import counted, listed, plain
from .settings import SETTINGS, settings_of, unrecorded_value
from .sweep import SweepPoint, key_at

FORMAT_VERSION = 1

_OLDER_SILENCES = r"packets sent was received|no answer to the|fell silent|handshake did not end"
_OLDER_HOP_BY_HOP = ("srtp", "dtlssrtp", "aesgcm", "chacha20")
_BUSY_CORES = 0.5
_BUSY_SHARE = 0.25

# In a clone, installed, or in the image.
Command = Literal["./curvecall", "curvecall", "docker compose run --rm curvecall"]
IN_THE_IMAGE: Command = "docker compose run --rm curvecall"
ShaperUsed = Literal["netem", "relay", "none"]
Readers = Literal["the parties", "the parties and the server", "anyone"]
Process = Literal["server", "client", "relay"]


class CurveParameters(BaseModel, frozen=True):
    """Saved on its own, this is a curve file."""

    p: str
    a: str
    b: str
    n: str
    h: str
    gx: str
    gy: str
    field: str
    montgomery_a: str | None = None  # of X25519 or X448


class Algorithms(BaseModel, frozen=True):
    """What a suite runs with its options, defaults included, in words for a paper."""

    key_agreement: str
    kdf: str
    cipher: str
    mac: str  # or whatever else authenticates a packet


class CurveFacts(BaseModel, frozen=True):
    """What sets a curve's cost, and what that buys."""

    security_bits: int
    prime: str  # its form, such as "2^255 - 19" or "general"; or "binary"
    model: str  # the equation that the arm's engine computes on
    key_bytes: int  # of a public key in the curve's standard form
    has_fast_code: bool  # the native engine fits it, whether or not this arm used that
    seals_packets: bool  # if not, the suite uses it only in the handshake


class Commands(BaseModel, frozen=True):
    """The user's own programs, which make an arm's calls. Only the link sees what they do."""

    server: tuple[str, ...] = Field(min_length=1)
    client: tuple[str, ...] = Field(min_length=1)
    sha256: str  # of the files that their words name


class PluginRecord(BaseModel, frozen=True):
    """The user's own shared library, as an arm's cipher or engine."""

    role: Literal["cipher", "engine"]
    name: str  # as in the arm's suite or engine
    sha256: str
    encrypts: bool | None = None  # False if our check of a cipher saw its payloads in the clear
    authenticates: bool | None = None  # whether a cipher rejected all that our check altered

    @property
    def warnings(self) -> list[str]:
        flaws = {
            "does not encrypt: its packets show their payloads": self.encrypts,
            "does not authenticate: it opened altered packets": self.authenticates,
        }
        return [f"{self.name} {flaw}" for flaw, passed in flaws.items() if passed is False]


class Arm(BaseModel, frozen=True):
    label: str
    curve: str  # "none", like the engine, for a suite that has none
    suite: str
    engine: str
    media: str
    link: str
    constant_time: bool | None = None  # the engine's curve arithmetic; None without an engine
    curve_parameters: CurveParameters | None = None  # of a curve from a file
    weak: bool = False  # it ran only because of --allow-weak
    warnings: tuple[str, ...] = ()  # on its security
    control: bool = False  # the first arm again, to show the noise floor
    library: str | None = None  # set if the suite brings its own curve and engine
    title: str | None = None  # the user's own name for it
    point: SweepPoint | None = None
    in_band: bool = False  # its keys come from a handshake on the media's path, as in DTLS
    readers: Readers | None = None  # who can read the media, if the call is a conference
    hop_by_hop: bool  # a media server on the path would hold its keys
    algorithms: Algorithms | None = None  # None without encryption, and in an older folder
    curve_facts: CurveFacts | None = None  # None without a chosen curve, and in an older folder
    commands: Commands | None = None
    endpoint: Literal["java", "browser"] = "java"  # of an arm without commands
    plugins: tuple[PluginRecord, ...] = ()

    def suite_and_engine(self, by_digest: Mapping[str, str]) -> tuple[str, str]:
        """With other words for the libraries, such as their paths."""
        words = {own.name: by_digest.get(own.sha256, own.name) for own in self.plugins}
        suite = "+".join(words.get(layer, layer) for layer in self.suite.split("+"))
        return suite, words.get(self.engine, self.engine)

    @property
    def in_browser(self) -> bool:
        return self.endpoint == "browser"

    @property
    def is_cipher_timed(self) -> bool:
        """A browser's own SRTP cannot be, but a layer inside it can."""
        return self.in_java or (self.in_browser and "+" in self.suite)

    @property
    def in_java(self) -> bool:
        """Whether our own ends make its calls."""
        return not self.commands and not self.in_browser

    @property
    def media_key(self) -> str:
        """In Manifest.media."""
        return key_at(self.media, self.point, "packets")

    @property
    def link_key(self) -> str:
        """In Manifest.links."""
        return key_at(self.link, self.point, "link")

    @property
    def conditions(self) -> tuple[object, ...]:
        """Arms that share these are compared, and their trials form blocks."""
        return self.media, self.link, self.point

    @property
    def chosen_curve(self) -> bool:
        """Whether --curve and --engine apply to the arm."""
        return self.curve != "none" and not self.library

    @property
    def encrypts(self) -> bool:
        """Every suite that does has a curve or a library."""
        in_clear = {own.name for own in self.plugins if own.encrypts is False}
        is_bare = in_clear.issuperset(self.suite.split("+"))
        return (self.curve != "none" or bool(self.library)) and not is_bare

    @property
    def library_in_words(self) -> str:
        """DTLS has its group in its name, and that may be more than a curve."""
        is_curveless = self.curve == "none" or self.in_band
        return f"in {self.library}" if is_curveless else f"{self.curve}, in {self.library}"

    @model_validator(mode="before")
    @classmethod
    def _hop_by_hop_in_an_older_folder(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        suite = re.sub(r"[-_\s]", "", str(fields.get("suite"))).lower()
        return {"hop_by_hop": suite.startswith(_OLDER_HOP_BY_HOP)} | fields

    @model_validator(mode="before")
    @classmethod
    def _library_of_an_older_folder(cls, fields: object) -> object:
        """Release 0.2.0 wrote "none" for the curve and engine of these two suites."""
        if not isinstance(fields, dict) or fields.get("engine") != "none":
            return fields
        suite = re.sub(r"[-_\s]", "", str(fields.get("suite"))).lower()
        if suite.startswith("rsaaes"):
            return fields | {"engine": "jdk", "library": "the JDK"}
        if suite.startswith("hpke"):
            curve = "P-256" if "p256" in suite else "none" if "mlkem" in suite else "X25519"
            return fields | {"curve": curve, "engine": "bouncy-castle", "library": "Bouncy Castle"}
        return fields


class CaptureRecord(BaseModel, frozen=True):
    """A stream of a capture. The counts are of all of it, however much of it a call sends."""

    ssrc: int
    packets: int  # each counted once
    missing: int
    reordered: int
    duplicates: int
    srtp: bool  # so it is replayed by its sizes
    changes_codec: bool = False  # within the part that a call sends

    @property
    def flaws_in_words(self) -> str:
        """Empty if it has none."""
        flaws = {
            f"puts {counted(self.reordered, 'packet')} back in order": self.reordered,
            f"leaves out {counted(self.duplicates, 'duplicate')}": self.duplicates,
            f"skips {counted(self.missing, 'packet')} that the capture lacks": self.missing,
        }
        found = [words for words, count in flaws.items() if count]
        return f"the replay {listed(found)}" if found else ""


class MediaRecord(BaseModel, frozen=True):
    kind: Literal["audio", "video"]
    codec: str
    clock_rate: int
    format: str  # in words, such as "8000 Hz mono, 20 ms packets"
    source: str | None = None  # unknown to `call`, which asks for media by name
    sha256: str | None = None
    conversion: tuple[str, ...] = ()  # empty: sent as it is in the file
    ptime_ms: float | None = None  # of audio in a packet, to three figures
    capture: CaptureRecord | None = None
    fec: bool = False  # each packet may hold a copy of the one before
    dtx: bool = False  # few packets are sent in a pause
    repair_ms: int = 0  # for how long a missed packet is asked for; 0 without repair

    @model_validator(mode="before")
    @classmethod
    def _ptime_of_an_older_folder(cls, fields: object) -> object:
        """Older folders have it only in `format`'s words, and must still merge with newer ones."""
        if isinstance(fields, dict) and (
            found := re.search(r", ([\d.]+) ms packets$", str(fields.get("format")))
        ):
            return {"ptime_ms": found[1]} | fields
        return fields


class RecordingRecord(BaseModel, frozen=True):
    source: str
    sha256: str
    up_sha256: str | None = None  # of a Mahimahi trace's twin
    format: str
    seconds: float
    step_ms: float | None = None  # the usual time between its delays; None in an older folder
    notes: tuple[str, ...] = ()  # how it was read

    def hides_jitter(self, packet_ms: float) -> bool:
        """Whether each delay holds for several packets, which then arrive evenly."""
        return self.format == "ping" if self.step_ms is None else self.step_ms > 1.5 * packet_ms

    @property
    def in_words(self) -> str:
        kind = {"mahimahi": "a Mahimahi trace", "table": "a table of delays"}.get(self.format)
        what = f"{self.source} ({kind or f'from {self.format}'}, {plain(self.seconds)} s)"
        return " ".join([f"the recording {what}.", *self.notes])


class LinkRecord(BaseModel, frozen=True):
    down: str  # server to client, in netem's words; empty: unshaped
    up: str
    in_order: bool
    rate_bps: int | None = None  # from server to client
    shaper: ShaperUsed
    recording: RecordingRecord | None = None  # which packets meet before `down` and `up`
    down_jitters: bool = False  # each packet draws a delay of its own
    up_jitters: bool = False

    @model_validator(mode="before")
    @classmethod
    def _jitter_of_an_older_folder(cls, fields: object) -> object:
        """Releases up to 0.3.0 have it only in netem's words, as a second time after the delay."""
        if not isinstance(fields, dict):
            return fields
        return {
            f"{way}_jitters": bool(re.search(r"delay \S+ [\d.]", str(fields.get(way))))
            for way in ("down", "up")
        } | fields

    @property
    def up_rate_bps(self) -> int | None:
        found = re.search(r"\brate (\d+)([kmg]?)bit", self.up)
        return found and int(found[1]) * 1000 ** ["", "k", "m", "g"].index(found[2])


class HostLoad(BaseModel, frozen=True):
    """Of the cores that a call could use on the client's host. In an older folder, of all cores."""

    wall_ms: float
    cpu_ms: float  # of every process, and what a hypervisor took
    own_ms: float = 0  # of that, what our witnesses, spinners and calls beside this one took
    unpinned_cores: int = 0  # among which the call could move; 0 if it was pinned
    throttled_ms: float = 0  # for which a spent CPU quota kept work waiting

    def others_cores(self, call_ms: float) -> float:
        """How many cores other work kept busy, if the call itself took this much CPU time."""
        return max(self.cpu_ms - self.own_ms - call_ms, 0) / self.wall_ms

    def is_busy(self, call_ms: float) -> bool:
        """A call that is not pinned can move out of the way, until many cores are taken."""
        return self.others_cores(call_ms) >= max(_BUSY_CORES, _BUSY_SHARE * self.unpinned_cores)


class Quiet(BaseModel, frozen=True):
    """What was done to keep a call undisturbed."""

    cores: dict[Process, int] = {}  # to which each was pinned, on its own host
    awake: list[Process] = []  # those whose core was kept from sleeping
    obstacle: str | None = None  # why less was done than was asked for

    @property
    def what_was_lost(self) -> str:
        pinned = {"server", "client"} <= self.cores.keys()
        lost = "not all cores were kept awake" if self.awake else "no core was kept awake"
        if not pinned:
            lost += f", and {'not every' if self.cores else 'no'} end was pinned"
        return f"{lost}, as {self.obstacle}. Times scatter more, so an answer takes more repeats."


TrialState = Literal["pending", "running", "done", "failed", "interrupted"]
AttemptState = TrialState | Literal["stalled", "overlapped"]
FOR_ANOTHERS_STALL = "in a call that it is compared with, "  # begins the error of such an attempt


class Attempt(BaseModel, frozen=True):
    """An earlier try of a trial that was run again, by --resume or by the run itself."""

    state: AttemptState
    error: str | None
    logs: str | None  # from the results folder


class Trial(BaseModel):
    id: str  # the folder under trials/
    arm: str
    block: int
    repeat: int
    link_seed: int
    state: TrialState = "pending"
    error: str | None = None
    cut_off: str | None = None  # why, if the link's silence ended the call. It is done, and counts
    call_id: str | None = None  # pairs the halves that `serve` and `call` write
    load: HostLoad | None = None  # None off Linux, and in a call by hand
    warnings: list[str] = []  # trouble after the call, which leaves its timings whole
    earlier_attempts: list[Attempt] = []
    processes: str | None = None  # the id of the first trial that its server and client ran
    beside: list[str] = []  # the ids of the trials that ran at the same time
    phase_ms: float | None = None  # then, its offset: when in each period its packets were due
    quiet: Quiet | None = None  # None in a call by hand


class Stopping(BaseModel):
    """Where `--repeats auto` stands."""

    limit_s: float
    spent_s: float = 0
    ended: Literal["settled", "time_limit", "most_repeats"] | None = None


class Host(BaseModel, frozen=True):
    cpu: str
    cores: int  # that the run may use
    system: str
    versions: dict[str, str]
    clock_id: str  # two hosts with the same id read the same monotonic clock
    java_options: list[str] | None = None  # from the environment; None in an older folder
    native_path: str | None = None  # that the engine `native` takes; None if it cannot run

    def conditions(self) -> dict[str, str]:
        """What times depend on, by name."""
        found = {"CPU": self.cpu, "core count": str(self.cores), "system": self.system}
        if self.java_options is not None:
            found["Java options"] = " ".join(self.java_options) or "none"
        if self.native_path:
            found["native path"] = self.native_path
        return found | self.versions


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    written_by: Literal["run", "serve", "call"] = "run"
    command: Command = "./curvecall"
    created: str
    experiment: dict[str, JsonValue]
    seed: int
    versions: dict[str, str]  # these two describe the host that wrote the folder
    cpu: str
    client_host: Host | None  # None in a folder from `serve`
    server_host: Host | None  # None in a folder from `call`
    real_path: bool = False  # the calls crossed a network that we did not make
    shaper: ShaperUsed
    shaper_note: str  # why that shaper, in a sentence
    media: dict[str, MediaRecord]
    links: dict[str, LinkRecord]
    arms: list[Arm]
    trials: list[Trial]
    java_options: dict[str, list[str]] = {}  # as the client, server and relay reported them
    stopping: Stopping | None = None  # None if the count of repeats was fixed
    in_compose: bool = False
    watch_port: int | None = Field(default=None, ge=1, le=65535)  # that the live page last had
    plugin_files: dict[str, str] = {}  # by digest, as the user wrote them; only --resume opens one

    @model_validator(mode="after")
    def _cut_off_in_an_older_folder(self) -> Self:
        """Releases up to 0.3.0 took a call that the link had ruined for a failed one."""
        if self.written_by != "run":
            return self
        links = {key for key, link in self.links.items() if link.shaper != "none"}
        shaped = {arm.label for arm in self.arms if arm.link_key in links}
        for trial in self.trials:
            is_older = "cut_off" not in trial.model_fields_set
            fell_silent = trial.state == "failed" and re.search(_OLDER_SILENCES, trial.error or "")
            if is_older and fell_silent and trial.arm in shaped:
                trial.state, trial.error, trial.cut_off = "done", None, trial.error
        return self

    def resume_command(self, folder: Path, time_limit: str | None = None) -> str:
        if self.in_compose:
            limit = f" TIME_LIMIT={time_limit}" if time_limit else ""
            page = f" WATCH=true WATCH_PORT={self.watch_port}" if self.watch_port else ""
            return f"RESUME={shlex.quote(str(folder))}{limit}{page} docker compose up"
        flags = ["--time-limit", time_limit] if time_limit else []
        if self.plugin_files or any(arm.commands for arm in self.arms):
            flags.append("--allow-code")
        return f"{self.run_command} {shlex.join(['--resume', str(folder), *flags])}"

    @property
    def run_command(self) -> str:
        """Under Compose, browsers and an arm's own commands each need a service of their own."""
        if self.command == IN_THE_IMAGE and any(not arm.in_java for arm in self.arms):
            service = "browser" if any(arm.in_browser for arm in self.arms) else "commands"
            return f"{IN_THE_IMAGE.removesuffix('curvecall')}{service} run"
        return f"{self.command} run"

    def settings(self) -> dict[str, JsonValue]:
        """`experiment`, with the value of each setting that is newer than the folder."""
        missing = {
            name: unrecorded_value(name)
            for name in settings_of(self.written_by)
            if SETTINGS[name].recorded and name not in self.experiment
        }
        if isinstance(codec := self.experiment.get("codec"), str):  # as in release 0.3.0
            missing["codec"] = [codec]
        return self.experiment | missing | ({"seed": self.seed} if "seed" in missing else {})
