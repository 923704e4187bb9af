"""Opens a recording, and tells which kind it is."""

import gzip
import hashlib
import unicodedata
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from .._errors import LinkError
from .columns import milliseconds, read_columns
from .irtt import read_irtt
from .irtt_text import is_irtt_text, read_irtt_text
from .mahimahi import read_mahimahi
from .other_formats import refuse_capture, refuse_other_formats
from .ping import is_ping, read_ping
from .series import Recording
from .table import Table, read_table

OPTIONS = ("format", "time", "delay", "rtt", "step")
MOST_BYTES = 128 << 20

_TAKES = {"mahimahi": (), "ping": ("step",), "irtt": ("step",), "table": OPTIONS[1:]}
_SNIFFED = 8192  # characters


Decode = Callable[[bytes], str]


def read_recording(path: Path, options: Mapping[str, str], decode: Decode) -> Recording:
    try:
        text, sha256 = _read_text(path, decode)
        recording = _parse(text, options)
    except LinkError as error:
        raise LinkError(f"recording {path}: {error}") from None
    recording = replace(recording, name=path.name, sha256=sha256)
    if recording.format != "mahimahi":
        return recording
    if ".up" in path.suffixes:
        return replace(recording, notes=("By itself, it is replayed as the way down.",))
    twin = path.with_name(
        path.name.replace(".down", ".up") if ".down" in path.name else f"{path.stem}.up"
    )
    if not twin.exists():
        return replace(
            recording, notes=("With no .up file beside it, only the way down is replayed.",)
        )
    try:
        text, sha256 = _read_text(twin, decode)
        up = read_mahimahi(read_table(text))
    except LinkError as error:
        raise LinkError(f"recording {twin}: {error}") from None
    return replace(recording, up=up, up_sha256=sha256, notes=(f"{twin.name} is the way up.",))


def _read_text(path: Path, decode: Decode) -> tuple[str, str]:
    """Also gives the file's digest."""
    too_large = LinkError(f"it is over the limit of {MOST_BYTES >> 20} MB")
    try:
        if not path.is_file():
            raise LinkError("it is not a regular file")
        if path.stat().st_size > MOST_BYTES:
            raise too_large
        data = path.read_bytes()
        sha256 = hashlib.sha256(data).hexdigest()
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as packed:
                data = packed.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LinkError(f"cannot read it: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MOST_BYTES:
        raise too_large
    refuse_capture(data)
    return unicodedata.normalize("NFKC", decode(data)), sha256


def _parse(text: str, options: Mapping[str, str]) -> Recording:
    start, table = text[:_SNIFFED], None
    if not (kind := options.get("format", "").lower()):
        kind = _format_of(start)
        table = read_table(text) if kind == "table" else None
        if table and table.width == 1 and not options:
            return _one_column(table)
    if kind not in _TAKES:
        raise LinkError(f"format= takes {', '.join(_TAKES)}, not {kind!r}")
    if unused := [name for name in options if name not in ("format", *_TAKES[kind])]:
        raise LinkError(f"{unused[0]}= does not apply to the format {kind}")
    step_ms = milliseconds("step", options["step"]) if "step" in options else None
    if kind == "irtt":
        return read_irtt(text) if _is_json(start) else read_irtt_text(text, step_ms)
    if kind == "ping":
        return read_ping(text, step_ms)
    table = table or read_table(text)
    if kind == "mahimahi":
        return Recording(kind, read_mahimahi(table), None, ())
    if table.width == 1 and "step" not in options:
        raise LinkError(
            "it has only delays, so write after its name how long each lasts: step=10ms"
        )
    return read_columns(table, options)


def _format_of(start: str) -> str:
    refuse_other_formats(start)
    if _is_json(start) or is_irtt_text(start):
        return "irtt"
    return "ping" if is_ping(start) else "table"


def _is_json(start: str) -> bool:
    return start.lstrip().startswith("{")


def _one_column(table: Table) -> Recording:
    """Delays that never fall are too unlikely to be worth a question, unless a heading says so."""
    as_delays = "If each line is a one-way delay in ms, write after its name how long each lasts"
    try:
        chances = read_mahimahi(table)
    except LinkError as error:
        raise LinkError(
            f"it could be a Mahimahi trace or a table of delays. As Mahimahi's it is wrong, as "
            f"{error}. {as_delays}, as in step=10ms"
        ) from None
    is_level = len(chances.times_ms) > 2 and chances.times_ms[0] == chances.times_ms[-1] > 1
    if is_level or any(
        word in " ".join(table.header).lower() for word in ("delay", "rtt", "laten")
    ):
        raise LinkError(
            f"it could be a Mahimahi trace or a table of delays. {as_delays}, as in step=10ms; "
            "otherwise write format=mahimahi"
        )
    return Recording("mahimahi", chances, None, ())
