"""What the link saw of two browsers' DTLS handshakes."""

import struct
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..._common.errors import Failure
from ..programs.journal import Datagram
from .messages import Handshake

SETUP_COLUMNS = (
    *("hello_ns", "handshake_ns", "client_keys_ns", "server_keys_ns"),
    *("flights", "datagrams", "bytes", "sync_ns", "status"),
)

_DTLS = range(20, 64)  # in the first byte: RFC 7983
_UNKNOWN = -1
# A record's type, then its message's type and fragment offset: RFC 9147, sections 4 and 5.2.
_HEADERS = struct.Struct(">B12xB5x3s3x")
_HANDSHAKE, _SERVER_HELLO = 22, 2
_VERSION_AND_RANDOM_BYTES, _SUITE_TO_EXTENSIONS_BYTES = 34, 5
_EXTENSION = struct.Struct(">HHH")  # its type, its length, and in a key share its group
_KEY_SHARE = 51
_GROUPS = {0x001D: "x25519", 0x11EC: "x25519-mlkem768"}  # IANA's TLS Supported Groups


def setup_rows(
    handshakes: Sequence[Handshake], datagrams: Sequence[Datagram]
) -> Iterator[tuple[object, ...]]:
    """For setups.csv. ICE's checks take the place of our cookie."""
    for each in handshakes:
        if each.server_keys_ns is None or each.client_keys_ns is None:
            yield each.began_ns, *[_UNKNOWN] * 7, "failed"
            continue
        ended_ns = max(each.server_keys_ns, each.client_keys_ns)
        own = [d for d in datagrams if each.began_ns <= d.entered_ns <= ended_ns]
        dtls = list(filter(_is_dtls, own))
        start_ns = dtls[0].entered_ns if dtls else ended_ns
        arrived = (d.is_up for d in dtls if d.left_ns and d.left_ns[0] <= ended_ns)
        counts = len(list(groupby(arrived))), len(dtls), sum(d.payload_bytes for d in dtls)
        times = own[0].entered_ns, start_ns, each.client_keys_ns, each.server_keys_ns
        yield *times, *counts, _UNKNOWN, "ok"


def check_group(wanted: str | None, datagrams: Sequence[Datagram]) -> None:
    """Only the wire tells, as a browser may ignore a flag and its statistics name no group."""
    dtls = list(filter(_is_dtls, datagrams))
    agreed = {group for each in dtls if (group := _group_in(each.payload))}
    if not wanted and dtls:
        raise Failure("this Chromium ignores --disable-webrtc-encryption, so it cannot run none")
    if wanted and agreed != {wanted}:
        found = " and ".join(sorted(agreed)) or "no group of DTLS 1.3"
        raise Failure(f"this Chromium agreed {found}, and the arm says {wanted}")


def _is_dtls(datagram: Datagram) -> bool:
    return bool(datagram.payload) and datagram.payload[0] in _DTLS


def _group_in(payload: bytes) -> str | None:
    """If it begins with the start of a ServerHello that has a key share."""
    try:
        if _HEADERS.unpack_from(payload) != (_HANDSHAKE, _SERVER_HELLO, bytes(3)):
            return None
        at = _HEADERS.size + _VERSION_AND_RANDOM_BYTES
        at += 1 + payload[at] + _SUITE_TO_EXTENSIONS_BYTES  # past the session's id
        while True:
            kind, length, group = _EXTENSION.unpack_from(payload, at)
            if kind == _KEY_SHARE:
                return _GROUPS.get(group, f"the group {group:#06x}")
            at += 4 + length
    except (struct.error, IndexError):
        return None
