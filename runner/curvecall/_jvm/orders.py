"""What each Java process is told. Java reads the same fields into records, and refuses others."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, PlainSerializer

_Uri = Annotated[Path, PlainSerializer(lambda path: path.resolve().as_uri())]


class Order(BaseModel, frozen=True, extra="forbid", ser_json_bytes="base64"):
    pass


class MediaFormat(Order, frozen=True):
    """A stream is `ticks` long. A packet of audio or a frame of video lasts `ticks_per_unit`."""

    codec: str = Field(pattern=r"^[A-Z0-9]{1,16}$")
    clock_rate: int = Field(gt=0, lt=2**31)
    channels: int = Field(ge=1, le=255)
    ticks_per_unit: float = Field(ge=1, lt=2**31)
    ticks: int = Field(ge=1, lt=2**32)

    @property
    def unit_ms(self) -> float:
        return 1000 * self.ticks_per_unit / self.clock_rate
