"""A call's rates are those of its medium, wherever in a packet or frame the call ends."""

import pytest
from synthetic_calls import make_call
from synthetic_results import AUDIO, VIDEO, row_for

ADDED_BYTES = 12 + 145  # to each synthetic packet


def rates_of(call, media, **stream):
    call.client["stream"] |= stream
    call.sent["wire_bytes"] = call.sent["plain_bytes"] + ADDED_BYTES
    row = row_for(call, media_record=media.model_copy(update={"codec": stream["codec"]}))
    return row["packets_per_s"], row["payload_kbps"], row["wire_kbps"]


def steady(packets_per_s, payload_kbps):
    wire_kbps = payload_kbps + packets_per_s * ADDED_BYTES * 8 / 1000
    return pytest.approx((packets_per_s, payload_kbps, wire_kbps))


def sound(packets, ticks_per_packet, payload_bytes):
    call = make_call(packets)
    call.sent["rtp_timestamp"] = 5000 + call.sent.index * ticks_per_packet
    call.sent["plain_bytes"] = payload_bytes
    return call


@pytest.mark.parametrize(("seconds", "packets"), [(1, 17), (1.2, 20), (0.01, 1)])
def test_opus_whose_last_packet_is_whole(seconds, packets):
    stream = {"clock_rate": 48_000, "ticks": round(48_000 * seconds), "ticks_per_unit": 2880}
    found = rates_of(sound(packets, 2880, 240), AUDIO, codec="opus", **stream)
    assert found == steady(1000 / 60, 32)


@pytest.mark.parametrize("codec", ["pcmu", "pcma", "l16"])
@pytest.mark.parametrize("payloads", [[480] * 16 + [320], [480] * 20, [80]])
def test_samples_whose_last_packet_is_cut_short(codec, payloads):
    call = sound(len(payloads), 480, payloads)
    found = rates_of(call, AUDIO, codec=codec, ticks=sum(payloads), ticks_per_unit=480)
    assert found == steady(1000 / 60, 64)


@pytest.mark.parametrize("codec", ["jpeg", "h264"])
def test_video_that_ends_early_in_a_frame(codec):
    call = make_call(3, video_packets=4)
    found = rates_of(call, VIDEO, codec=codec, ticks=8100, ticks_per_unit=3600)
    assert found == steady(100, 800)


@pytest.mark.parametrize(("seconds", "packets_per_s"), [(0.99, 50), (2, 25)])
def test_a_capture_is_never_cut_short_and_its_closing_silence_counts(seconds, packets_per_s):
    replay = {"payload_type": 0, "video": False}
    stream = {"ticks": round(8000 * seconds), "ticks_per_unit": 160, "replay": replay}
    found = rates_of(make_call(50), AUDIO, codec="pcmu", **stream)
    assert found == steady(packets_per_s, packets_per_s * 1.28)
