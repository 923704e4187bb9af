"""Opens a capture's file, and tells it from other media without loading dpkt."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, FileIO
from pathlib import Path
from typing import TypeAlias

File: TypeAlias = "BufferedReader[FileIO] | gzip.GzipFile"

SECTION = b"\n\r\r\n"  # the type of pcapng's first block, in either byte order
RTPDUMP = b"#!rt"
BROKEN_GZIP = (gzip.BadGzipFile, zlib.error)
_PCAP = (b"\xa1\xb2\xc3\xd4", b"\xa1\xb2\x3c\x4d", b"\xa1\xb2\xcd\x34")  # or the other way round
_GZIP = b"\x1f\x8b"
_BUFFER_BYTES = 1 << 20


def is_capture(path: Path) -> bool:
    with suppress(EOFError, *BROKEN_GZIP), opened(path) as file:
        magic = file.read(4)
        return magic in (SECTION, RTPDUMP, *_PCAP) or magic[::-1] in _PCAP
    return False


@contextmanager
def opened(path: Path) -> Iterator[File]:
    with BufferedReader(FileIO(path), _BUFFER_BYTES) as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
