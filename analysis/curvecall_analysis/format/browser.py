"""browser.json: what only a real stack can tell of a stream. It lies beside the receiver's logs."""

from pydantic import BaseModel, JsonValue


class BrowserStream(BaseModel, frozen=True):
    packets_relayed: int  # all the RTP that entered the link, with repairs and padding
    repaired: list[int]  # the packets that the link lost, and whose frames opened all the same
    retransmitted: int
    requests: int
    other_bytes: int  # of repairs and padding
    source_frames: int  # that the device gave in the call's length
    end_to_end_ms: float | None = None  # from mouth to ear, or from capture to screen
    jitter_buffer_ms: float | None
    concealed_pct: float | None
    target_kbps: float | None  # as the call ends
    frames_shown: int | None = None
    freezes: int | None = None
    frozen_ms: float | None = None
    picture_height: float | None = None
    sender_statistics: list[dict[str, JsonValue]]  # getStats, once the link is empty
    receiver_statistics: list[dict[str, JsonValue]]
