"""streams.json: the index of a trial's streams, and where their files are."""

from pydantic import BaseModel, Field

from .topology import Route

_IN_THE_TRIAL = r"^([\w-]+/)*[\w-]+\.json$"


class IndexedStream(BaseModel, frozen=True):
    """Each end's logs lie beside its summary. Paths are from the trial's folder."""

    sender: int  # the number of an endpoint of the topology
    receiver: int
    sender_summary: str = Field(pattern=_IN_THE_TRIAL)
    receiver_summary: str = Field(pattern=_IN_THE_TRIAL)

    @property
    def route(self) -> Route:
        return Route(self.sender, self.receiver)


class StreamIndex(BaseModel, frozen=True):
    streams: list[IndexedStream]
