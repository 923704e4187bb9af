"""Each kind of recording gives the right series, however it was saved, or one clear refusal."""

import gzip
import json
import math
import random

import numpy as np
import pytest
from product import shared

from curvecall._common.files import text_of
from curvecall_netem import LinkError
from curvecall_netem.recordings import Chances, read_recording, reading

NAN = math.nan
LINUX = """PING example.test (192.0.2.1) 56(84) bytes of data.
64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=20.0 ms
64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=99.0 ms (DUP!)
From 192.0.2.9 icmp_seq=3 Destination Host Unreachable
64 bytes from 192.0.2.1: icmp_seq=5 ttl=57 time=1 ms
64 bytes from 192.0.2.1: icmp_seq=4 ttl=57 time=1300 ms

--- example.test ping statistics ---
6 packets transmitted, 3 received, +1 duplicates, 50% packet loss, time 5000ms
rtt min/avg/max/mdev = 1.0/440.3/1300.0/600.0 ms
"""
MACOS = """PING example.test (192.0.2.1): 56 data bytes
Request timeout for icmp_seq 0
64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=20.000 ms
Request timeout for icmp_seq 2
Request timeout for icmp_seq 3
64 bytes from 192.0.2.1: icmp_seq=3 ttl=57 time=1300.000 ms
64 bytes from 192.0.2.1: icmp_seq=4 ttl=57 time=1.000 ms

--- example.test ping statistics ---
6 packets transmitted, 3 packets received, 50.0% packet loss
round-trip min/avg/max/stddev = 1.000/440.333/1300.000/600.000 ms
"""
WINDOWS = """
Pinging example.test [192.0.2.1] with 32 bytes of data:
Request timed out.
Reply from 192.0.2.1: bytes=32 time=20ms TTL=57
Reply from 192.0.2.9: Destination host unreachable.
Reply from 192.0.2.1: bytes=32 time=1300ms TTL=57
Reply from 192.0.2.1: bytes=32 time=1ms TTL=57
Request timed out.

Ping statistics for 192.0.2.1:
    Packets: Sent = 6, Received = 4, Lost = 2 (33% loss),
Approximate round trip times in milli-seconds:
    Minimum = 1ms, Maximum = 1300ms, Average = 440ms
"""
TABLE = "time_s,delay_ms\n10,12.5\n10.5,\n11,30\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="link.txt", **options):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_recording(file, options, text_of)

    return read


def assert_series(series, times_ms, delays_ms):
    np.testing.assert_allclose(series.times_ms, times_ms)
    np.testing.assert_allclose(series.delays_ms, delays_ms)


def saved(text):
    yield text
    yield text.replace("\n", "\r\n").encode("utf-16")
    yield text.replace("\n", "\r").encode("utf-8-sig")
    yield text.replace("\n", " \n\n").replace(" ", "\N{NO-BREAK SPACE}")
    yield f"Mesuré à Paris, 3 mai\n\n{text}".encode("cp1252")


@pytest.mark.parametrize("text", [LINUX, MACOS, WINDOWS], ids=["Linux", "macOS", "Windows"])
def test_ping_is_halved_and_keeps_its_losses(read, text):
    for content in saved(text):
        recording = read(content, **{"step": "1s"} if text == MACOS else {})
        assert_series(recording.down, np.arange(6) * 1000, [NAN, 10, NAN, 650, 0.5, NAN])
        assert "each way gets half" in recording.notes[0]


def test_ping_in_another_language_and_past_65536_packets(read):
    reply = "Antwort von 192.0.2.1: Bytes=32 Zeit{}ms TTL=57\n"
    german = reply.format("=8") + "Zeitüberschreitung der Anforderung.\n" + reply.format("<1")
    assert_series(read(german.encode("cp850")).down, [0, 1000, 2000], [4, NAN, 0.25])
    stamped = "[{}] 64 bytes from ::1: icmp_seq={} ttl=64 time=2 ms\n".format
    assert_series(read(stamped(7.0, 65535) + stamped(7.4, 1)).down, [0, 200, 400], [1, NAN, 1])


def test_a_table_reads_the_same_however_it_is_saved(read):
    others = [
        'time,delay\nms,ms\n10000,12.5\n"10,500.0",\n"11,000.0",30\n',
        "time_s;delay_ms;\n;;\n10;12,5;\n10,5;lost;\n11;30;\n",
        '"Time (s)"\t"Delay [ms]"\n"10"\t"12.5"\n"10.5"\t"NaN"\n"11"\t"30"',
        "# time (ms)  delay (us)\n10000   12500\n10500   -1\n11000   3e4\n",
        "host,Timestamp,OwdMs\na,2026-01-01 00:00:10,12.5\nb,2026-01-01 00:00:10.5,\n"
        "c,2026-01-01 00:00:11,30\n",
    ]
    for content in (*saved(TABLE), *others):
        assert_series(read(content).down, [0, 500, 1000], [12.5, NAN, 30])
    bare = read("0 25\n0.5 60\n", time="1:s", rtt="2:ms")
    assert_series(bare.down, [0, 500], [12.5, 30])


@pytest.mark.parametrize(
    "moments",
    [
        ("2/12/2026 11:59:59 PM", "2/13/2026 12:00:00 AM", "2/13/2026 12:00:01 AM"),
        ("12.02.2026 23:59:59", "13.02.2026 00:00:00", "13.02.2026 00:00:01"),
        ("3/2/2026 9:00:00", "3/2/2026 9:00:01", "3/2/2026 9:00:02"),
        ("23:59:59", "00:00:00", "00:00:01"),
        ("2 Mar 2026 09:00:00", "2 Mar 2026 09:00:01", "2 Mar 2026 09:00:02"),
        ("2026-03-29T01:59:59+01:00", "2026-03-29T03:00:00+02:00", "2026-03-29T03:00:01+02:00"),
    ],
)
def test_dates_and_clock_times_are_read_as_people_write_them(read, moments):
    text = "time,rtt_ms\n" + "".join(f"{moment},8\n" for moment in moments)
    assert_series(read(text).down, [0, 1000, 2000], [4, 4, 4])


def test_rows_that_share_a_second_are_spread_over_it(read):
    text = "time,rtt_ms\n" + "".join(f"09:00:{n // 4:02},8\n" for n in range(2, 11))
    assert_series(read(text).down, np.arange(9) * 250, [4] * 9)


def irtt(*trips):
    return json.dumps(
        {
            "config": {"params": {"interval": 20_000_000}},
            "round_trips": [
                {"seqno": n, "lost": trip, "delay": {}}
                if isinstance(trip, str)
                else {"seqno": n, "lost": "false", "delay": {"send": trip[0], "receive": trip[1]}}
                for n, trip in enumerate(trips)
            ],
        }
    )


def test_irtt_gives_each_direction_its_own_delay_and_loss(read):
    text = irtt((3_000_000, 7_000_000), "true_up", "true_down", "true", (4_000_000, 9_000_000))
    recording = read(gzip.compress(text.encode()), "link.json.gz")
    assert_series(recording.up, np.arange(5) * 20, [3, NAN, 3, NAN, 4])
    assert_series(recording.down, np.arange(5) * 20, [7, 7, NAN, NAN, 9])


def test_irtts_clock_offset_is_taken_out_if_it_shows(read):
    recording = read(irtt((-95_000_000, 105_000_000), (-93_000_000, 106_000_000)))
    assert_series(recording.up, [0, 20], [5, 7])
    assert_series(recording.down, [0, 20], [5, 6])
    assert "differ by 100.000 ms" in recording.notes[0]


def test_a_mahimahi_trace_finds_its_twin(read):
    assert read("1\n", "a.up").notes == ("By itself, it is replayed as the way down.",)
    for content in saved("0\n5\n5\n12\n"):
        recording = read(content, "a.down")
        assert recording.down.times_ms.tolist() == [0, 5, 5, 12]
        assert recording.up.times_ms.tolist() == [1]


def test_the_reference_for_calibration_uses_chances_as_mahimahi_does():
    chances = Chances(np.array([4, 4, 10]))
    # With their headers, three packets of 1,000 bytes need 88 bytes of a third chance.
    sent_ms = np.array([0, 0, 0, 10, 33.5])
    assert chances.departures_ms(sent_ms, 1000).tolist() == [4, 4, 10, 14, 34]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n \n", {}, "it is empty"),
        ("0\n0\n", {"format": "mahimahi"}, "lasts no time"),
        ("5\n\n9\n7\n", {"format": "mahimahi"}, "line 4 goes back in time"),
        ("12\n16\n14\n", {}, "Mahimahi trace or a table of delays.*line 3 goes back.*step=10ms"),
        ("delay\n12\n16\n", {}, "Mahimahi trace or a table of delays.*format=mahimahi"),
        ("time_s,rtt_ms\n2,5\n1,5\n", {}, "goes backwards at line 3"),
        ("time_s,rtt_ms\n1,5\n2,5x\n", {}, "line 3 has '5x'"),
        ("time_s,delay_s\n1,5\n2,11\n", {}, "over the limit of 10 s one way at line 3"),
        ("time_s;rtt_ms\n1;1,200\n2;900\n", {}, "decimals or thousands"),
        ("time_s;rtt_ms\n1;1.200\n2;9,5\n", {}, "decimals or thousands"),
        ("time_s,rtt_ms\n1,#REF!\n2,5\n", {}, "line 2 has '#REF!'"),
        ("time,rtt_ms\n1,5\n", {}, "unit of column time is not clear.*time=time:ms"),
        ("time_s,rtt_µs\n1,5\n".encode("cp1252"), {}, "unit of column"),
        ("time_s,latency_ms\n1,5\n", {}, "delay=COLUMN for one way or rtt=COLUMN"),
        (TABLE, {"time": "when"}, "names no one column. Its columns are time_s, delay_ms"),
        (TABLE, {"format": "pcap"}, "format= takes mahimahi, ping, irtt, table"),
        (LINUX + LINUX, {}, "two runs of ping"),
        (WINDOWS + WINDOWS, {}, "several runs of ping"),
        ("Pinging a with 32 bytes of data:\nRequest timed out.\n", {}, "every packet"),
        (MACOS, {}, "does not say how often.*step=200ms"),
        (
            LINUX.replace("6 packets transmitted, 3", "6 packets transmitted, 4"),
            {},
            "totals contradict, at line 9: '6 pack.*LC_ALL=C ping",
        ),
        (
            LINUX.replace("From 192", "Moved to the kitchen\nFrom 192"),
            {},
            "not understood, at line 4: 'Moved",
        ),
        (LINUX.replace("time=1 ms", "ti"), {}, "not understood, at line 5"),
        (
            WINDOWS.replace("Reply from 192.0.2.9", "Moved to the kitchen.\nReply from 192.0.2.9"),
            {},
            "not understood, at line 5: 'Moved",
        ),
        (
            WINDOWS.replace("Reply from 192.0.2.9", "lunch\nReply from 192.0.2.9"),
            {},
            "not understood, at line 5: 'lunch",
        ),
        (WINDOWS.replace("Received = 4", "Received = 6"), {}, "totals contradict"),
        (
            "time,rtt_ms\n2/2/2026 23:59:59,5\n3/2/2026 0:00:00,6\n",
            {},
            "line 3 .*day and month could be swapped",
        ),
        ("HOST: a  Loss%  Snt  Last\n 1.|-- b  0.0%  10  0.1\n", {}, "mtr's account.*irtt client"),
        ('{"metadata": {}, "x_values": [0.0]}', {}, "Flent.*-f csv"),
        ("#!rtpplay1.0 192.0.2.1/5004\n", {}, "rtpdump.*--media"),
        (b"\xd4\xc3\xb2\xa1\2\0\4\0", {}, "a capture of packets.*--media"),
        ("Reply from a in 12.5ms\nReply from a in 13ms\n", {}, "line 2 is no row of a table"),
        ('{"round_trips": []}', {}, "no measurements"),
        ('{"end": {}}', {}, "not irtt's JSON"),
    ],
)
def test_a_refusal_names_its_cause(read, content, options, cause):
    with pytest.raises(LinkError, match=cause):
        read(content, **options)


def test_a_file_past_the_limit_is_refused_unread(read, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 1 << 20)
    for content, name in ((b"1\n" * (1 << 20), "a"), (gzip.compress(b"1\n" * (1 << 20)), "a.gz")):
        with pytest.raises(LinkError, match="over the limit of 1 MB"):
            read(content, name)


def test_damaged_files_are_read_or_refused_but_never_crash(read):
    chance = random.Random(1)
    for _ in range(1500):
        data = bytearray(
            chance.choice([LINUX, MACOS, WINDOWS, TABLE, irtt((1, 2), "true"), "1\n2\n"]), "ascii"
        )
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 30])] = chance.choice(
                [b"", *(bytes([c]) for c in b'\n\0,;"-9 e\xff')]
            )
        try:
            assert read(bytes(data)).down.period_ms > 0
        except LinkError:
            continue


def test_published_recordings():
    lte = read_recording(shared("traces/ATT-LTE-driving-2016.down"), {}, text_of)
    mbps = [len(way.times_ms) * 1500 * 8 / way.period_ms / 1000 for way in (lte.down, lte.up)]
    assert mbps == pytest.approx([4.6, 1.9], abs=0.05)
    starlink, road = (
        shared("traces/leocc-starlink-delay.txt"),
        shared("traces/cicv5g-urban-n8-v40-run01.txt"),
    )
    for file, cause in ((starlink, "Mahimahi trace or a table"), (road, "pub_time.*sub_time")):
        with pytest.raises(LinkError, match=cause):
            read_recording(file, {}, text_of)
    assert read_recording(starlink, {"step": "10ms"}, text_of).down.at(
        np.array([5, 35])
    ).tolist() == [
        12,
        16,
    ]
    delays = read_recording(road, {"time": "pub_time", "rtt": "delay"}, text_of).down
    assert (delays.times_ms[1], delays.delays_ms[1]) == (56, 11.5)
