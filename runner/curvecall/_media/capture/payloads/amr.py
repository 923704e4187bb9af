"""The two payload layouts of AMR and AMR-WB (RFC 4867, sections 4.3 and 4.4)."""

from typing import NamedTuple

_NO_DATA = 15
# The bits in a frame of each type (3GPP TS 26.101 and 26.201). The last describes silence.
_FRAME_BITS = {
    "AMR": (95, 103, 118, 134, 148, 159, 204, 244, 39),
    "AMR-WB": (132, 177, 253, 285, 317, 365, 397, 461, 477, 40),
}
CODECS = tuple(_FRAME_BITS)


class AmrFrame(NamedTuple):
    entry: int  # of the table of contents: its type, and a bit for its quality
    data: bytes
    is_speech: bool


def frames_in(payload: bytes, codec: str, *, octet_aligned: bool) -> list[AmrFrame] | None:
    """None unless the payload is exactly as long as its table of contents says."""
    sizes = dict(enumerate(_FRAME_BITS[codec])) | {_NO_DATA: 0}
    bits, left = int.from_bytes(payload), 8 * len(payload)

    def take(count: int) -> int:
        nonlocal left
        left -= count
        value = bits >> max(left, 0) & (1 << count) - 1
        left -= left % 8 * octet_aligned
        return value

    take(4)  # the mode that the sender would like to receive
    entries = [take(6)]
    while entries[-1] >> 5 and left > 0:
        entries.append(take(6))
    frames = []
    for entry in entries:
        if (size := sizes.get(kind := entry >> 1 & 0xF)) is None:
            return None
        data = (take(size) << -size % 8).to_bytes((size + 7) // 8)
        frames.append(AmrFrame(entry & 0x1F, data, kind < len(_FRAME_BITS[codec]) - 1))
    return frames if 0 <= left < 8 else None


def octet_aligned(frames: list[AmrFrame]) -> bytes:
    table = (0x80 * (n < len(frames)) | each.entry << 2 for n, each in enumerate(frames, 1))
    return bytes([_NO_DATA << 4, *table]) + b"".join(each.data for each in frames)
