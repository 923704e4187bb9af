"""From the carrier's journal to streams and scores, without a call."""

import random
import struct
from dataclasses import replace

import dpkt
import numpy as np
import pytest
from product import SPEECH
from scipy.io import wavfile

from curvecall._execution.programs.journal import Packet, datagrams_in
from curvecall._execution.programs.streams import find_streams
from curvecall._scoring.recorded import in_step

MS = 1_000_000


def packet(payload, ms, *, up=False, lost=False):
    udp = dpkt.udp.UDP(sport=1, dport=2, ulen=8 + len(payload), data=payload)
    whole = bytes(dpkt.ip.IP(p=17, id=ms % 2**16, data=udp))
    return Packet(up, ms * MS, whole, [] if lost else [(ms + 40) * MS])


def rtp(seq, ticks, size=172, ssrc=7, payload_type=96):
    return struct.pack(">BBHII", 0x80, payload_type, seq % 2**16, ticks % 2**32, ssrc).ljust(size)


def test_what_comes_before_the_media_is_the_set_up():
    rtcp = b"\x80\xc8" + bytes(26)
    packets = [packet(b"INVITE", 1000, up=True, lost=True), packet(b"INVITE", 1500, up=True)]
    packets.append(packet(rtcp, 1540))
    packets += (packet(rtp(65_530 + n, 960 * n - 5000), 1560 + 20 * n) for n in range(100))
    [(record, own, _)] = find_streams(datagrams_in(packets), duration_s=1)
    assert (record.first_media_ms, record.first_media_bytes) == (560, 6 + 6 + 28)
    assert (record.sender, record.clock_rate, len(own)) == (0, 48_000, 50)


def test_a_new_ssrc_goes_on_with_the_stream_that_it_takes_over():
    packets = [packet(rtp(n % 20, 160 * n, ssrc=n // 20), 20 * n) for n in range(100)]
    [found] = find_streams(datagrams_in(packets), duration_s=2)
    assert (found.record.packets, found.record.clock_rate, found.ended_s) == (100, None, 1.98)


def test_random_datagrams_are_no_stream():
    chance = random.Random(1)
    packets = [packet(chance.randbytes(chance.randrange(60)), ms) for ms in range(3000)]
    assert not find_streams(datagrams_in(packets), duration_s=5)


def test_each_source_is_a_stream_and_the_largest_comes_first():
    packets = [
        each
        for n in range(10)
        for each in (
            packet(rtp(n, 160 * n, 50, ssrc=1, payload_type=0), 20 * n),
            packet(rtp(n, 7 * n, 900, ssrc=2), 20 * n + 1, lost=n == 4),
            packet(rtp(n, 160 * n, 100, ssrc=1), 20 * n + 2, up=True),
        )
    ]
    found = [each.record for each in find_streams(datagrams_in(packets), duration_s=5)]
    assert [(r.sender, r.ssrc, r.clock_rate, r.arrivals) for r in found] == [
        (0, 2, None, 9),
        (1, 1, 8000, 10),
        (0, 1, 8000, 10),
    ]


@pytest.mark.parametrize(("second_left_ns", "left_ns"), [([50 * MS], [50 * MS]), ([], [])])
def test_a_datagram_in_fragments_needs_them_all(second_left_ns, left_ns):
    whole = packet(rtp(1, 1, size=2000), 0)
    udp = whole.kept[20:]
    first, second = (
        bytes(dpkt.ip.IP(p=17, id=5, mf=more, offset=start // 8, data=udp[start : start + 1480]))
        for more, start in ((1, 0), (0, 1480))
    )
    fragments = [replace(whole, kept=first[:80]), Packet(False, 1, second[:80], second_left_ns)]
    [datagram] = datagrams_in(fragments)
    assert (datagram.payload_bytes, datagram.left_ns) == (2000, left_ns)


@pytest.fixture(scope="module")
def spoken():
    rate, samples = wavfile.read(SPEECH)
    assert rate == 16_000
    return samples[: 3 * rate] / 2**15


@pytest.mark.parametrize("lag", [0, 777, 40_000, -4000])
def test_a_recording_is_found_wherever_it_begins(spoken, lag):
    recorded = np.concatenate([np.zeros(max(lag, 0)), spoken[max(-lag, 0) :], spoken[:8000]]) / 2
    heard = in_step(spoken, recorded)
    assert not heard[: max(-lag, 0)].any()
    assert np.abs(2 * heard - spoken)[max(-lag, 0) :].max() < 0.01


def test_a_skipped_packet_spoils_only_its_own_moment(spoken):
    heard = in_step(spoken, np.delete(spoken, np.s_[8000:8320]))
    assert (np.abs(heard - spoken) > 0.01).mean() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_losses_score_alike_whether_a_player_skips_them_or_not(spoken, seed):
    from pystoi import stoi

    is_kept = np.repeat(np.random.default_rng(seed).random(150) > 0.05, 320)
    with_gaps = spoken * is_kept
    assert np.array_equal(in_step(spoken, with_gaps), with_gaps)
    skipped = stoi(spoken, in_step(spoken, spoken[is_kept]), 16_000)
    assert skipped == pytest.approx(stoi(spoken, with_gaps, 16_000), abs=0.05)


def test_other_sound_is_not_made_to_look_alike(spoken):
    from pystoi import stoi

    assert stoi(spoken, in_step(spoken, spoken[::-1]), 16_000) < 0.5
    assert not in_step(spoken, np.zeros(0)).any()
