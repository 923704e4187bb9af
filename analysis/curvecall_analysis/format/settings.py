"""Every setting of an experiment, declared once.

A setting's flag, environment variable, key in an experiment file, field in the manifest, rule for
merging and place in the repeat command all follow from its declaration here.
"""

import math
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, PlainValidator

from .listening import WORST_SCORES
from .named_arm import NamedArm

MAX_MTU = 65_507  # the longest UDP payload over IPv4
MOST_REPEATS = 1000
MOST_SLOWDOWN = 1000
FIXED_REPEATS = 5  # what `auto` means for a shard, and with nothing to compare

MOST_ADAPTIVE_MS = 2000  # that an adaptive playout buffer grows to

WATCH_PORT = 7358
HANDSHAKES_PER_S = 20
_LEAST_VIDEO_BPS, _MOST_VIDEO_BPS = 20_000, 100_000_000
_SECONDS_IN = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}

Shaper = Literal["auto", "netem", "relay"]
Buffer = float | Literal["adaptive"]  # a playout buffer, by its milliseconds if it is fixed


class Merge(Enum):
    """What `analyze` does when two folders with the same arm differ in a setting."""

    REFUSE = auto()
    BY_RECORD = auto()  # it shows in the record of the arm, media or link, which is compared
    ALLOW = auto()


class Topic(Enum):
    """The headings of the help and the manual, in their order."""

    FIRST = "To start with"
    ARMS = "What is compared"
    MEDIA = "Sound and video"
    CALL = "The call and its link"
    JUDGING = "Judging the calls"
    PRECISION = "Precision"
    RUNNING = "Running and output"


@dataclass(frozen=True)
class Setting:
    help: str
    metavar: str | None = None  # None for a switch
    commands: tuple[str, ...] = ()  # those that take it besides `run`
    default_in_help: str | None = None  # where the default's own value would say too little
    merge: Merge = Merge.REFUSE
    same_in_shards: bool = True
    recorded: bool = True  # in the manifest
    repeated: bool = True  # in the report's command that repeats the run
    is_path: bool = False  # an experiment file gives it from its own folder
    if_unrecorded: Literal[False, "none"] | None = None  # in an older folder, if not its default
    only_once: bool = False  # a second flag is refused, where users would expect both to count
    topic: Topic = Topic.RUNNING  # a field of Settings gives it beside this


def _not_a_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("input should be a number")
    return value


def _as_shard(value: str | None) -> str | None:
    if value is None:
        return None
    found = re.fullmatch(r"([0-9]{1,9}) */ *([0-9]{1,9})", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError("input should be a share, from 1/4 to 4/4 if there are four")
    return f"{int(found[1])}/{int(found[2])}"


def _as_repeats(value: object) -> int | Literal["auto"]:
    text = str(value).strip().lower()
    if text == "auto":
        return "auto"
    found = re.fullmatch(r"\+?([0-9]{1,9})(\.0*)?", text)
    if not found or not 1 <= int(found[1]) <= MOST_REPEATS:
        raise ValueError(f"input should be auto, or a whole number from 1 to {MOST_REPEATS}")
    return int(found[1])


def _as_time_limit(value: object) -> str | None:
    if value is None:
        return None
    seconds_in(text := str(value).replace(" ", "").lower())
    return text


def _as_percentage(value: object) -> str | None:
    if value is None:
        return None
    found = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{0,6})?|\.[0-9]{1,6}) ?(%?)", str(value).strip())
    # Without the sign, 0.1 could be a tenth or a thousandth.
    if not found or float(found[1]) > 100 or (float(found[1]) and not found[2]):
        raise ValueError("input should be a share with its sign, from 0% to 100%")
    return f"{float(found[1]):f}".rstrip("0").rstrip(".") + "%" if float(found[1]) else None


def _as_bit_rate(value: object) -> str | None:
    return None if value is None else f"{bits_in(str(value)) / 1000:.12g}kbit"


def as_buffer(value: object) -> Buffer:
    if (text := str(value).strip().lower()) == "adaptive":
        return "adaptive"
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ValueError("input should be adaptive, or a number of milliseconds from 0 up")


def _as_list(value: object) -> object:
    """For a setting that had a single value in release 0.3.0."""
    return [value] if isinstance(value, str) else value


def _as_endpoint(value: str) -> str:
    if value.lower() not in ("java", "browser"):
        raise ValueError("input should be java or browser")
    return value.lower()


def _as_score(value: str) -> str:
    if value.lower() not in WORST_SCORES:
        raise ValueError(f"input should be {' or '.join(WORST_SCORES)}")
    return value.lower()


def bits_in(rate: str, least: int = _LEAST_VIDEO_BPS, most: int = _MOST_VIDEO_BPS) -> int:
    """A second's worth. It takes FFmpeg's spelling and netem's."""
    found = re.fullmatch(
        r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([km]?)(bit|bps|bit/s|b/s)?", rate.strip().lower()
    )
    bits = round(float(found[1]) * 1000 ** ["", "k", "m"].index(found[2])) if found else 0
    if not least <= bits <= most:
        ends = (f"{n // 10**6}mbit" if n >= 10**6 else f"{n // 1000}kbit" for n in (least, most))
        raise ValueError(f"input should be a rate with its unit, from {' to '.join(ends)}")
    return bits


def seconds_in(time: str) -> float:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([a-z]*)", time)
    if not found or found[2] not in _SECONDS_IN or not float(found[1]):
        raise ValueError("input should be a time above zero, such as 90s, 5m or 1h")
    return float(found[1]) * _SECONDS_IN[found[2]]


def spelled_time(seconds: float) -> str:
    """Rounded up, and as --time-limit takes it."""
    unit = "h" if seconds >= 7200 else "min" if seconds >= 120 else "s"
    return f"{math.ceil(seconds / _SECONDS_IN[unit])} {unit}"


def _names(text: str, *commands: str, default: str | None = None) -> Setting:
    """A list whose entries may be paths, which can differ between the hosts of shards."""
    return Setting(text, "A,B", commands, default, Merge.BY_RECORD, same_in_shards=False)


def _method(text: str) -> Setting:
    """A way to measure more precisely, which older folders ran without."""
    return Setting(text, merge=Merge.ALLOW, same_in_shards=False, if_unrecorded=False)


def _path(text: str, metavar: str, *commands: str, default: str) -> Setting:
    return Setting(text, metavar, commands, default, Merge.ALLOW, recorded=False, is_path=True)


_NUMBER = BeforeValidator(_not_a_truth_value)
_Ms = Annotated[float, Field(ge=0, allow_inf_nan=False), _NUMBER]
_Slowdown = Annotated[float, Field(ge=1, le=MOST_SLOWDOWN, allow_inf_nan=False), _NUMBER]
_SENDERS = ("serve", "capacity")
_CUTTERS = (*_SENDERS, "call", "list_media")
_FILMERS = ("serve", "call", "list_media")
_READERS = ("analyze", "compare")
_ENDS = (*_SENDERS, "call")


class Settings(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    """The defaults are the experiment of the EW256357 paper's section 7.3."""

    curve: Annotated[
        list[str], _names("Curves (see `curve list`) or curve files.", *_ENDS), Topic.FIRST
    ] = [
        "EW256357",
        "P-256",
    ]
    suite: Annotated[
        list[str], _names("Ways to protect a packet (see `suite list`).", *_ENDS), Topic.FIRST
    ] = ["ecies"]
    engine: Annotated[
        list[str],
        _names(
            "The code for the arithmetic; best gives each curve its fastest.",
            *_ENDS,
            default="tuned if all the curves have it, else native",
        ),
        Topic.ARMS,
    ] = []
    arm: Annotated[
        list[NamedArm],
        Setting(
            "Run exactly these arms, with the first as the baseline.",
            "SUITE@CURVE[@ENGINE]",
            merge=Merge.BY_RECORD,
            same_in_shards=False,
        ),
        Topic.ARMS,
    ] = []
    endpoint: Annotated[
        list[Annotated[str, AfterValidator(_as_endpoint)]],
        Setting("java, or browser for WebRTC in Chromium.", "A,B", merge=Merge.BY_RECORD),
        Topic.ARMS,
    ] = ["java"]
    media: Annotated[
        list[str], _names("The samples, or your own files and captures.", "serve"), Topic.FIRST
    ] = [
        "audio",
        "video",
    ]
    codec: Annotated[
        list[str],
        BeforeValidator(_as_list),
        Setting(
            "For audio: pcmu, pcma, l16 or opus, as in opus:bitrate=24kbit:fec=on:dtx=on.",
            "A,B",
            _CUTTERS,
            merge=Merge.BY_RECORD,
        ),
        Topic.MEDIA,
    ] = ["pcmu"]
    ptime: Annotated[
        float | None,
        _NUMBER,
        Setting(
            "Milliseconds of audio in a packet.",
            "MS",
            _CUTTERS,
            "20; for l16, what fits",
            Merge.BY_RECORD,
        ),
        Topic.MEDIA,
    ] = None
    video_codec: Annotated[
        str,
        Setting(
            "jpeg, h264, vp8, or copy for the file's own.", "NAME", _FILMERS, merge=Merge.BY_RECORD
        ),
        Topic.MEDIA,
    ] = "jpeg"
    video_bitrate: Annotated[
        str | None,
        PlainValidator(_as_bit_rate),
        Setting(
            "For h264 and vp8, such as 2.5mbit.",
            "RATE",
            _FILMERS,
            "0.1 bit for each pixel",
            Merge.BY_RECORD,
        ),
        Topic.MEDIA,
    ] = None
    keyframe_interval: Annotated[
        float,
        Field(gt=0, le=3600, allow_inf_nan=False),
        _NUMBER,
        Setting(
            "Seconds between key frames of h264 and vp8.",
            "SECONDS",
            _FILMERS,
            merge=Merge.BY_RECORD,
        ),
        Topic.MEDIA,
    ] = 2
    repair: Annotated[
        Literal["auto", "nack", "none"],
        Setting(
            "nack asks for lost packets again, and none does not.",
            "NAME",
            ("serve",),
            "nack for H.264 and VP8, else none",
            Merge.BY_RECORD,
            if_unrecorded="none",
        ),
        Topic.CALL,
    ] = "auto"
    link: Annotated[
        list[str],
        Setting(
            "Profiles (see `link list`), netem strings or recordings.", "A,B", merge=Merge.BY_RECORD
        ),
        Topic.FIRST,
    ] = ["wifi"]
    shaper: Annotated[
        Shaper,
        Setting("netem, relay, or auto for netem if it can run.", "NAME", merge=Merge.BY_RECORD),
        Topic.CALL,
    ] = "auto"
    tamper: Annotated[
        str | None,
        PlainValidator(_as_percentage),
        Setting("The relay flips a payload bit in this share of the media packets.", "P%"),
        Topic.CALL,
    ] = None
    two_way: Annotated[
        bool, Setting("Both ends send and receive.", None, ("serve", "call")), Topic.CALL
    ] = False
    parties: Annotated[
        int | None,
        _NUMBER,
        Setting("A conference of so many, who all speak. The media default to audio.", "N"),
        Topic.CALL,
    ] = None
    setup_only: Annotated[
        bool,
        Setting(f"No media: {HANDSHAKES_PER_S} handshakes for each second of --duration."),
        Topic.CALL,
    ] = False
    client_slowdown: Annotated[
        _Slowdown,
        Setting("Model a client whose cryptography is so many times slower.", "K", ("call",)),
        Topic.CALL,
    ] = 1
    server_slowdown: Annotated[
        _Slowdown,
        Setting("Model a server whose cryptography is so many times slower.", "K", ("serve",)),
        Topic.CALL,
    ] = 1
    sweep: Annotated[
        str | None,
        Setting(
            "Vary one thing, as in rate=100,400kbit or loss=0..10:2%.",
            "NAME=VALUES",
            only_once=True,
            merge=Merge.BY_RECORD,
        ),
        Topic.ARMS,
    ] = None
    budget: Annotated[
        list[str],
        Setting(
            "Exit 1 unless every arm keeps it, as in 'typical_added_delay_ms<1.2'.",
            "LIMIT",
            ("analyze",),
            merge=Merge.ALLOW,
        ),
        Topic.JUDGING,
    ] = []
    duration: Annotated[
        float,
        Field(ge=0.001, le=4 * 3600, allow_inf_nan=False),
        _NUMBER,
        Setting("Seconds that each call lasts.", "SECONDS", _CUTTERS),
        Topic.FIRST,
    ] = 5
    repeats: Annotated[
        int | Literal["auto"],
        PlainValidator(_as_repeats),
        Setting(
            "Trials of each arm; auto goes on until there is an answer.", "N", merge=Merge.ALLOW
        ),
        Topic.FIRST,
    ] = "auto"
    time_limit: Annotated[
        str | None,
        PlainValidator(_as_time_limit),
        Setting(
            "When --repeats auto gives up, such as 90s or 1h.",
            "TIME",
            default_in_help=f"10m, or {FIXED_REPEATS} repeats if they take longer",
            merge=Merge.ALLOW,
        ),
        Topic.PRECISION,
    ] = None
    seed: Annotated[
        int,
        Field(ge=0, default_factory=lambda: secrets.randbelow(10**9)),
        _NUMBER,
        Setting(
            "Fixes the trials' order and the link's draws, but no key.",
            "N",
            (),
            "random",
            Merge.ALLOW,
        ),
        Topic.PRECISION,
    ]
    mtu: Annotated[
        int,
        Field(le=MAX_MTU),
        _NUMBER,
        Setting("The longest UDP payload.", "BYTES", _ENDS),
        Topic.CALL,
    ] = 1200
    control: Annotated[
        bool,
        Setting("Run the first arm twice, to show the noise floor.", merge=Merge.BY_RECORD),
        Topic.ARMS,
    ] = False
    margin: Annotated[
        _Ms,
        Setting("Times within this many ms are equivalent.", "MS", _READERS, merge=Merge.ALLOW),
        Topic.JUDGING,
    ] = 0.1
    playout: Annotated[
        Buffer,
        PlainValidator(as_buffer),
        Setting(
            "The listener's buffer in ms; adaptive follows the link.",
            "MS",
            (*_READERS, "serve"),
            merge=Merge.ALLOW,
        ),
        Topic.JUDGING,
    ] = 60.0
    score: Annotated[
        list[Annotated[str, AfterValidator(_as_score)]],
        Setting(
            "Also score the sound by visqol, which takes seconds for each call.",
            "NAME",
            ("analyze",),
            "stoi alone",
            Merge.ALLOW,
        ),
        Topic.JUDGING,
    ] = []
    pcap: Annotated[
        bool, Setting("Also write wire.pcap for each trial.", None, ("call",), merge=Merge.ALLOW)
    ] = False
    keylog: Annotated[
        bool,
        Setting(
            "Also write each trial's secret keys, and the client's capture.",
            None,
            ("serve", "call"),
            merge=Merge.ALLOW,
        ),
    ] = False
    precompute: Annotated[
        bool,
        Setting("Prepare ephemeral keys while the sender is idle.", None, ("serve", "call")),
        Topic.ARMS,
    ] = False
    warmup: Annotated[
        bool,
        Setting("Let the JVMs compile their code before a call.", None, _ENDS),
        Topic.PRECISION,
    ] = True
    awake: Annotated[
        bool,
        _method("Pin the two ends to cores, and keep those cores from sleeping."),
        Topic.PRECISION,
    ] = True
    together: Annotated[
        bool,
        _method("Run a block's calls at the same time, where they do not delay each other."),
        Topic.PRECISION,
    ] = True
    rerun: Annotated[
        bool,
        _method("Run a block again if a long stall of the host or the relay disturbed it."),
        Topic.PRECISION,
    ] = True
    plots: Annotated[
        bool,
        Setting(
            "Draw the report's plots.",
            commands=("analyze",),
            merge=Merge.ALLOW,
            same_in_shards=False,
            repeated=False,
        ),
    ] = True
    watch: Annotated[
        bool,
        Setting(
            "Serve a page on this host that draws the calls as they go.",
            merge=Merge.ALLOW,
            same_in_shards=False,
            if_unrecorded=False,
        ),
        Topic.FIRST,
    ] = False
    watch_port: Annotated[
        int,
        Field(ge=0, le=65535),
        _NUMBER,
        Setting(
            "The live page's port; 0 takes a free one.", "PORT", merge=Merge.ALLOW, recorded=False
        ),
    ] = WATCH_PORT
    allow_weak: Annotated[
        bool,
        Setting("Accept a valid but insecure curve or suite.", None, _ENDS, merge=Merge.BY_RECORD),
        Topic.ARMS,
    ] = False
    shard: Annotated[
        str | None,
        AfterValidator(_as_shard),
        Setting(
            "Run one share of the blocks, from 1/N to N/N.",
            "I/N",
            merge=Merge.ALLOW,
            same_in_shards=False,
            repeated=False,
        ),
    ] = None
    out: Annotated[
        str | None,
        _path(
            "The results folder.", "DIR", *_ENDS, "analyze", default="a new folder under results/"
        ),
        Topic.FIRST,
    ] = None
    server: Annotated[
        str | None,
        Setting(
            "Where `agent` runs. The link then defaults to the real path.",
            "HOST",
            merge=Merge.ALLOW,
            same_in_shards=False,
        ),
    ] = None
    key_file: Annotated[
        str | None,
        _path("Holds the call key, in hex.", "FILE", "serve", "call", default="$CALL_KEY"),
    ] = None
    links: dict[str, Any] = {}  # the profiles that an experiment file defines; not a setting

    @property
    def allows_side_by_side(self) -> bool:
        """The logs show neither the compiler's work nor that on keys made in advance."""
        return self.together and self.warmup and not self.precompute

    @property
    def tampered_share(self) -> float:
        return float((self.tamper or "0").removesuffix("%")) / 100


SETTINGS = {
    name: replace(each, topic=next((t for t in field.metadata if isinstance(t, Topic)), each.topic))
    for name, field in Settings.model_fields.items()
    for each in field.metadata
    if isinstance(each, Setting)
}


def settings_of(command: str) -> list[str]:
    return [name for name, each in SETTINGS.items() if command in ("run", *each.commands)]


def default_of(name: str) -> Any:
    return Settings.model_fields[name].default


def unrecorded_value(name: str) -> Any:
    """What a folder ran with that is older than the setting."""
    value = SETTINGS[name].if_unrecorded
    return default_of(name) if value is None else value


def is_list(name: str) -> bool:
    return isinstance(default_of(name), list)


def flag_of(name: str, *, negated: bool = False) -> str:
    return ("--no-" if negated else "--") + name.replace("_", "-")
