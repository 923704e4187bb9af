"""A plot as a page holds it: laid out for a phone, for a desk or paper, or for both."""

import re
from dataclasses import dataclass

WIDTH_IN = 7.0  # of a plot, by default
PHONE_IN = 3.0  # stretched over a phone's screen, its type is near the size of the page's


@dataclass(frozen=True)
class Drawings:
    """In SVG."""

    narrow: bytes | None
    wide: bytes | None = None  # where there is only one, it serves at every width

    @property
    def page_bytes(self) -> int:
        return len((self.narrow or b"") + (self.wide or b"")) * 4 // 3


def aspect_ratio(svg: bytes) -> float:
    found = re.search(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)
    assert found
    return round(float(found[1]) / float(found[2]), 4)
