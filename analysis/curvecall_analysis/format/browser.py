"""browser.json: what only a real stack can tell of a stream. It lies beside the receiver's logs."""

from pydantic import BaseModel, JsonValue


class Viewing(BaseModel, frozen=True):
    """Of video. A frame's number counts the camera's pictures from 0, whether sent or not."""

    pictures: int  # that the medium has in the call's length
    shown: dict[int, float]  # in their order, with the ms since the first
    film_start: int  # the first frame in received.webm, which a shown one may only depend on
    height: float | None  # the mean over those that were shown
    ssim: float


class BrowserStream(BaseModel, frozen=True):
    packets_relayed: int  # all the RTP that entered the link, with repairs and padding
    packets_sent: int  # the same by the sender's own count, once the link is empty
    packets_received: int  # and by the receiver's
    repaired: list[int]  # the packets that the link lost, and whose frames opened all the same
    retransmitted: int
    requests: int
    repair_bytes: int
    padding_kbps: float  # with which congestion control probes the link
    end_to_end_ms: float | None = None  # from mouth to ear, or from capture to screen
    jitter_buffer_ms: float | None
    concealed_pct: float | None
    target_kbps: float | None  # as the call ends
    viewing: Viewing | None = None
    sender_statistics: list[dict[str, JsonValue]]  # getStats, as the call ends
    receiver_statistics: list[dict[str, JsonValue]]
