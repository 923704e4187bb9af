"""The JSON that `irtt client -o` writes. Its client is ours too, so `receive` is the way down."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError

from .._errors import LinkError
from .series import Floats, Recording, delays_of, halved


class _Delay(BaseModel):
    send: int | None = None
    receive: int | None = None
    rtt: int | None = None


class _Params(BaseModel):
    interval: int


class _Config(BaseModel):
    params: _Params


class _Moment(BaseModel):
    wall: int | None = None
    monotonic: int | None = None


class _End(BaseModel):
    send: _Moment = _Moment()


class _Timestamps(BaseModel):
    client: _End = _End()


class _RoundTrip(BaseModel):
    seqno: int
    lost: str | bool
    delay: _Delay = _Delay()
    timestamps: _Timestamps = _Timestamps()


class _Result(BaseModel):
    round_trips: list[_RoundTrip]
    config: _Config | None = None


def read_irtt(text: str) -> Recording:
    try:
        result = _Result.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise LinkError(
            f"it is not irtt's JSON: {place} {problem['msg']}".replace("  ", " ")
        ) from None
    trips, times_ms = result.round_trips, _times_ms(result)
    places, lost = [trip.seqno for trip in trips], [str(trip.lost).lower() for trip in trips]
    up, down, rtt = (
        np.array([getattr(trip.delay, way) for trip in trips], dtype=np.float64) / 1e6
        for way in ("send", "receive", "rtt")
    )
    return both_ways(times_ms, places, lost, (up, down, rtt))


def both_ways(
    times_ms: Sequence[float],
    places: ArrayLike,
    lost: Sequence[str],
    delays_ms: tuple[Floats, Floats, Floats],
) -> Recording:
    """The delays are up, down and there and back. `lost` has the JSON's words."""
    up, down, rtt = delays_ms
    if np.isnan(up).all() or np.isnan(down).all():
        return halved(delays_of(times_ms, rtt / 2, places, "seqno"), "irtt")
    notes = ["Its one-way delays include any offset between the two hosts' clocks."]
    if min(np.nanmin(up), np.nanmin(down)) < 0:
        offset_ms = float(np.nanmin(up) - np.nanmin(down)) / 2
        up, down = np.maximum(up - offset_ms, 0), np.maximum(down + offset_ms, 0)
        notes = [
            f"It has negative delays, so its clocks are taken to differ by {abs(offset_ms):,.3f} "
            "ms, which makes the least delay the same both ways."
        ]
    if "true" in lost:
        notes.append("Where it does not say which way a packet was lost, both ways lose it.")
    series = []
    for own_ms, way in ((down, "true_down"), (up, "true_up")):
        # A packet that was lost the other way measured nothing, so the delay before it holds.
        known = np.flatnonzero(~np.isnan(own_ms))
        held = own_ms[known[np.maximum(np.searchsorted(known, range(len(lost)), "right") - 1, 0)]]
        held[np.isin(lost, ("true", way))] = np.nan
        series.append(delays_of(times_ms, held, places, "seqno"))
    return Recording("irtt", series[0], series[1], tuple(notes))


def _times_ms(result: _Result) -> list[float]:
    """The times of sending, as irtt skips a turn when its timer is late."""
    moments = [trip.timestamps.client.send for trip in result.round_trips]
    for times_ns in ([m.monotonic for m in moments], [m.wall for m in moments]):
        if len(known := [ns for ns in times_ns if ns is not None]) == len(moments):
            return [(ns - known[0]) / 1e6 for ns in known]
    if not result.config:
        raise LinkError("it has neither the times of sending nor config.params.interval")
    return [trip.seqno * result.config.params.interval / 1e6 for trip in result.round_trips]
