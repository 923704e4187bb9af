"""H.264 by RFC 6184, in packetization mode 1. A frame is an access unit in Annex B's form."""

import binascii
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from curvecall_analysis.format.records import FrameType, Replay, Stream

from .coded import CodedVideo
from .encoding import Encoder

SLICE, IDR, SEI, SPS, PPS, DELIMITER = 1, 5, 6, 7, 8, 9
STAP_A, FU_A = 24, 28
USUAL_TYPES = {SLICE, IDR, SEI, SPS, PPS, DELIMITER, STAP_A, FU_A}
TYPE = 0x1F  # of a NAL unit's header
_FORBIDDEN, _NRI = 0x80, 0x60
_START, _END = 0x80, 0x40  # of a fragment's header
_FIRST_MACROBLOCK = 0x80  # a slice's first bit: first_mb_in_slice is 0
_RECOVERY_POINT = 6  # the type of an SEI message
_START_CODE = b"\0\0\0\1"


class H264(CodedVideo):
    def packetize(self, frame: bytes, max_payload: int) -> Iterator[bytes]:
        small: list[bytes] = []
        for unit in nal_units(frame):
            if small and 1 + sum(2 + len(each) for each in (*small, unit)) > max_payload:
                yield _aggregate(small)
                small = []
            if len(unit) <= max_payload:
                small.append(unit)
            else:
                yield from _fragments(unit, max_payload)
        if small:
            yield _aggregate(small)

    def depacketize(self, payloads: Sequence[bytes]) -> bytes:
        units: list[bytes] = []
        parts: list[bytes] = []
        for payload in payloads:
            if len(payload) < 2 or payload[0] & TYPE != FU_A:
                units += whole_units(payload)
            elif payload[1] & _START or parts:
                parts = [_begun(payload)] if payload[1] & _START else [*parts, payload[2:]]
                if payload[1] & _END:
                    units.append(b"".join(parts))
                    parts = []
        return _annex_b(units)

    def frame_type(self, payloads: Sequence[bytes]) -> FrameType:
        units = _units(payloads)
        headers = [unit[0] for unit in units]
        if any(header & TYPE == IDR for header in headers):
            return FrameType.KEY
        if (count := _recovery_count(units)) is not None:
            return FrameType.REFRESH if count else FrameType.KEY
        return FrameType.DELTA if any(h & _NRI for h in headers) else FrameType.DISPOSABLE

    def refresh_frames(self, payloads: Sequence[bytes]) -> int:
        return _recovery_count(_units(payloads)) or 0

    def starts_frame(self, payload: bytes) -> bool:
        if len(payload) < 2 or (payload[0] & TYPE == FU_A and not payload[1] & _START):
            return False
        unit = next(iter(_units_or_part(payload)), b"\0")
        if unit[0] & TYPE in (SLICE, IDR):
            return len(unit) > 1 and bool(unit[1] & _FIRST_MACROBLOCK)
        return unit[0] & TYPE in (SEI, SPS, PPS, DELIMITER)

    def with_headers(self, frames: Iterable[bytes], replay: Replay | None) -> Iterator[bytes]:
        known: dict[int, list[bytes]] = {}
        with suppress(binascii.Error):
            announced = replay.parameter("sprop-parameter-sets").split(",") if replay else []
            known = _parameter_sets(filter(None, map(b64decode, announced)))
        for frame in frames:
            units = nal_units(frame)
            own = _parameter_sets(units)
            known |= own
            is_start = any(u[0] & TYPE == IDR for u in units) or _recovery_count(units) is not None
            if len(own) < len(known) and is_start:
                at = int(units[0][0] & TYPE == DELIMITER)
                rest = [unit for unit in units[at:] if unit[0] & TYPE not in own]
                frame = _annex_b([*units[:at], *known.get(SPS, ()), *known.get(PPS, ()), *rest])
            yield frame if len(known) == 2 else b""

    def sdp_attributes(self, stream: Stream) -> list[str]:
        sets = stream.replay.parameter("sprop-parameter-sets") if stream.replay else ""
        fmtp = f"fmtp:{stream.payload_type} packetization-mode=1"
        return [
            *super().sdp_attributes(stream),
            fmtp + f";sprop-parameter-sets={sets}" * bool(sets),
        ]


AVC = H264(
    name="h264",
    gst_decoder="rtph264depay ! decodebin",
    fourcc=b"H264",
    encoder=Encoder(
        "libx264",
        "h264",
        "H.264, constrained baseline",
        "-preset veryfast -tune zerolatency -profile:v baseline -sc_threshold 0 "
        # x264's own name and settings would make the first frame 700 bytes longer.
        f"-colorspace smpte170m -bsf:v filter_units=remove_types={SEI}",
    ),
)


def nal_units(frame: bytes) -> list[bytes]:
    """No unit ends in a zero, so any there belongs to the next start code."""
    return [unit for part in frame.split(_START_CODE[1:]) if (unit := part.rstrip(b"\0"))]


def whole_units(payload: bytes) -> list[bytes]:
    """Those of a single or an aggregation packet. Empty for any other, and for a damaged one."""
    if not payload or payload[0] & TYPE != STAP_A:
        return [payload] if payload and 0 < payload[0] & TYPE < STAP_A else []
    units, at = [], 1
    while at < len(payload):
        start, at = at + 2, at + 2 + int.from_bytes(payload[at : at + 2])
        units.append(payload[start:at])
    return units if at == len(payload) and all(units) else []


def _units(payloads: Iterable[bytes]) -> list[bytes]:
    """Each fragment counts as a unit, but only the first of an SEI unit can be read."""
    return [
        unit
        for payload in payloads
        for unit in _units_or_part(payload)
        if unit[0] & TYPE != SEI or payload[0] & TYPE != FU_A or payload[1] & _START
    ]


def _recovery_count(units: Iterable[bytes]) -> int | None:
    """H.264, section D.1.8: after how many frames a decoder that starts here has it all right."""
    for unit in (each for each in units if each[0] & TYPE == SEI):
        messages = iter(unit[1:].replace(b"\0\0\3", b"\0\0"))
        while (kind := _summed(messages)) is not None and (size := _summed(messages)) is not None:
            body = bytes(islice(messages, size))[:8]
            if kind == _RECOVERY_POINT and any(body):
                bits, width = int.from_bytes(body), 8 * len(body)
                zeros = width - bits.bit_length()  # an Exp-Golomb code
                return (bits >> max(width - 2 * zeros - 1, 0)) - 1
    return None


def _summed(data: Iterator[int]) -> int | None:
    """An SEI message's type or size, in which each 255 is followed by more."""
    total = 0
    for byte in data:
        total += byte
        if byte != 255:
            return total
    return None


def _units_or_part(payload: bytes) -> list[bytes]:
    is_fragment = len(payload) > 1 and payload[0] & TYPE == FU_A
    return [_begun(payload)] if is_fragment else whole_units(payload)


def _begun(fragment: bytes) -> bytes:
    """The fragment, behind the header of its unit."""
    return bytes([fragment[0] & ~TYPE | fragment[1] & TYPE]) + fragment[2:]


def _aggregate(units: list[bytes]) -> bytes:
    if len(units) == 1:
        return units[0]
    header = max(u[0] & _FORBIDDEN for u in units) | max(u[0] & _NRI for u in units) | STAP_A
    return bytes([header]) + b"".join(len(unit).to_bytes(2) + unit for unit in units)


def _fragments(unit: bytes, max_payload: int) -> Iterator[bytes]:
    room = max_payload - 2
    for at in range(1, len(unit), room):
        place = _START * (at == 1) | _END * (at + room >= len(unit))
        yield bytes([unit[0] & ~TYPE | FU_A, place | unit[0] & TYPE]) + unit[at : at + room]


def _parameter_sets(units: Iterable[bytes]) -> dict[int, list[bytes]]:
    sets: dict[int, list[bytes]] = {}
    for unit in units:
        if unit[0] & TYPE in (SPS, PPS):
            sets.setdefault(unit[0] & TYPE, []).append(unit)
    return sets


def _annex_b(units: Iterable[bytes]) -> bytes:
    return b"".join(_START_CODE + unit for unit in units)
