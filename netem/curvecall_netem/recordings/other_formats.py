"""Files that users give as a link, and that hold no series of delays that we can read."""

import re

from .._errors import LinkError

_RECORD = "To record a link, use `ping -D` or `irtt client -o`"
_CAPTURE_MAGIC = re.compile(
    rb"\xd4\xc3\xb2\xa1|\x4d\x3c\xb2\xa1|\xa1\xb2\xc3\xd4|\xa1\xb2\x3c\x4d|\n\r\r\n....(\x1a\+|M<)",
    re.DOTALL,
)
_BY_TEXT = {
    r"\A#!rtpplay": f"it is rtpdump's record of packets, which --media replays. {_RECORD}",
    r'Loss%.*Snt|"mtr": ?\{|<MTR |\A(?:[xhpd] \d+ \S+.*\s+){3}': (
        f"it is mtr's account of a route's hops, and not a series of one path's delays. {_RECORD}"
    ),
    r'"(?:x_values|raw_values|FLENT_VERSION)"': (
        "it is a data file of Flent. `flent -i FILE -f csv -o link.csv` makes a table of it, whose "
        "columns you then name with time= and rtt="
    ),
    r"\A\S+ +: (?:[\d.]+ |- ){2}": (
        "it is the list of `fping -C`, which has no times. `fping -D -c 600 -p 200 HOST > FILE` "
        "makes a file that we can read"
    ),
}


def refuse_capture(data: bytes) -> None:
    if _CAPTURE_MAGIC.match(data):
        raise LinkError(f"it is a capture of packets, which --media replays. {_RECORD}")


def refuse_other_formats(start: str) -> None:
    for pattern, problem in _BY_TEXT.items():
        if re.search(pattern, start):
            raise LinkError(problem)
