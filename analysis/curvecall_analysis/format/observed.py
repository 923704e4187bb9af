"""commands.json and rtp.csv: what the link saw of a call between the user's own programs."""

from pydantic import BaseModel, Field, PositiveInt

# A row for each copy of a packet that left the link, or with 0 as `left_ns` for one that was lost.
RTP_COLUMNS = "stream", "packet", "seq", "rtp_timestamp", "wire_bytes", "entered_ns", "left_ns"
RECORDED = "recorded"  # stands for the codec of a stream whose receiver records its own sound


class ObservedStream(BaseModel, frozen=True):
    sender: int = Field(ge=0, le=1)  # the number of an endpoint
    ssrc: int  # its first, if the sender changed it
    payload_type: int
    clock_rate: PositiveInt | None  # None if neither its type nor its timestamps tell
    packets: PositiveInt
    arrivals: int
    first_media_ms: float  # from the call's first datagram until this stream's first was sent
    first_media_bytes: int  # the payloads of all but RTP that both sides sent in that time


class Usage(BaseModel, frozen=True):
    """Of a command, with all that it started."""

    cpu_ms: float
    peak_rss_mb: float | None  # None if it ended before it could be read


class CommandsRecord(BaseModel, frozen=True):
    call_id: str
    seconds: float = Field(ge=0.001)  # the call's length, which a stream's rates are over
    server: Usage
    client: Usage
    streams: list[ObservedStream]  # the largest comes first; rtp.csv counts them from 0
