"""RED (RFC 2198), which puts a packet's payload behind copies of earlier ones."""

_MORE, _TYPE = 0x80, 0x7F


def primary(payload: bytes) -> tuple[int, bytes] | None:
    """The payload type and the bytes of the newest block. None if this is not RED."""
    at = redundant = 0
    while at < len(payload) and payload[at] & _MORE:
        redundant += int.from_bytes(payload[at + 2 : at + 4]) & 0x3FF
        at += 4
    if at + redundant >= len(payload):
        return None
    return payload[at] & _TYPE, payload[at + 1 + redundant :]
