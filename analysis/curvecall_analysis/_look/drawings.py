"""A plot as a page holds it: laid out once for a phone, and once for a desk or for paper."""

import base64
import re
from dataclasses import dataclass

WIDTH_IN = 7.0  # of a plot, by default
PHONE_IN = 3.0  # stretched over a phone's screen, its type is near the size of the page's


@dataclass(frozen=True)
class Drawing:
    svg: bytes

    @property
    def uri(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"

    @property
    def aspect_ratio(self) -> float:
        found = re.search(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"', self.svg)
        assert found
        return round(float(found[1]) / float(found[2]), 4)


@dataclass(frozen=True)
class Drawings:
    narrow: Drawing
    wide: Drawing | None  # None if the narrow one serves at every width

    @property
    def page_bytes(self) -> int:
        return sum(len(each.uri) for each in (self.narrow, self.wide) if each)
