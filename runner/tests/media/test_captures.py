"""Captures: reading the files, finding the streams, and what a replay sends."""

import gzip
import json
import lzma
import random
import struct
import subprocess

import numpy as np
import pytest
from media import made_captures as made
from media.fuzz_media import TARGETS
from media.made_captures import ip, pcap, rtp, timed, udp, voice, write
from media.prepared_media import (
    ecies,
    gstreamer,
    likeness,
    played,
    prepare,
    prepare_labelled,
    said,
    sent,
    types_sent,
)
from product import SPEECH, ffmpeg, frame_hashes, in_process, need, refusal, samples, shared

from curvecall._common.errors import BadInput
from curvecall._experiment.loading import load_experiment
from curvecall._jvm.catalogue import Protection
from curvecall._media.capture.numbering import Numbering

MS = 10**6
V6 = {"source": "2001:db8::1", "destination": "2001:db8::2"}


def listed(entry):
    return json.loads(in_process("media", "list", entry, "--json").stdout)


def saved(folder, content, name="call.pcap"):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.fixture
def replayed(tmp_path):
    def only_medium(file, duration=0.2, **settings):
        (medium,) = prepare(tmp_path, file, duration=duration, **settings)
        return medium

    return only_medium


def assert_is_the_voice(medium, count=10):
    assert [(p.due_ns, p.tick, p.payload) for p in sent(medium)] == [
        (20 * MS * n, 160 * n, bytes([n % count]) * 160) for n in range(10)
    ]


def by_tshark(file):
    """For each SSRC, its packets in order and each once: timestamp, type, marker and size."""
    fields = ("ssrc", "seq", "timestamp", "p_type", "marker", "payload")
    command = [need("tshark"), "-r", file, "-o", "rtp.heuristic_rtp:TRUE", "-Y", "rtp.ssrc"]
    command += ["-Tfields", *(f"-ertp.{field}" for field in fields)]
    streams = {}
    for line in subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).splitlines():
        ssrc, seq, timestamp, payload_type, marker, payload = line.split("\t")
        size = len(payload.replace(":", "")) // 2
        packet = int(timestamp), int(payload_type), marker in ("1", "True"), size
        streams.setdefault(int(ssrc, 16), {})[int(seq)] = packet
    return streams


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "codecs"),
    [
        ("sip-rtp-g711.pcap", "", {"pcmu", "pcma"}),
        ("sip-dtmf2.pcap", "", {"pcma"}),
        ("vp8.pcap", "", {"vp8"}),
        ("h264.pcap", ":clock=90000", {"h264"}),
        ("amr-linux-cooked.pcap", "", {"amr"}),
        ("g722-srtp.pcap", "", {"g722"}),
    ],
)
def test_streams_sizes_and_schedule_agree_with_tshark(tmp_path, name, options, codecs):
    file = shared(f"media/captures/{name}")
    expected = by_tshark(file)
    media = prepare(tmp_path, f"{file}{options}", duration=30, mtu=1500)
    assert {medium.record.capture.ssrc for medium in media} == expected.keys()
    assert {medium.record.codec for medium in media} == codecs
    for medium in media:
        record, rate = medium.record.capture, medium.format.clock_rate
        packets = [packet for _, packet in sorted(expected[record.ssrc].items())]
        seqs = expected[record.ssrc].keys()
        assert (record.packets, record.srtp) == (len(packets), "srtp" in name)
        assert record.missing == max(seqs) - min(seqs) + 1 - len(seqs)
        main, start = medium.format.replay.payload_type, packets[0][0]
        ours = zip(sent(medium)[: len(packets)], types_sent(medium), strict=False)
        for (packet, (own_type, _)), (timestamp, *rest) in zip(ours, packets, strict=True):
            payload_type = main if own_type < 0 else own_type
            assert [payload_type, packet.marker, len(packet.payload)] == rest
            assert packet.tick == timestamp - start
            if payload_type == main:
                assert packet.due_ns == packet.tick * 10**9 // rate


@pytest.mark.parametrize("addresses", [{}, V6], ids=["IPv4", "IPv6"])
@pytest.mark.parametrize("link", made.LINKS)
def test_every_link_gives_the_same_stream(tmp_path, replayed, link, addresses):
    assert_is_the_voice(replayed(saved(tmp_path, pcap(timed(voice(), **addresses), link))))


@pytest.mark.parametrize("form", ["pcapng", "nsecpcap", "modpcap"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_wiresharks_forms_are_known_by_their_content(tmp_path, replayed, form, pack):
    other = tmp_path / "other"
    subprocess.run([need("editcap"), "-F", form, write(tmp_path, voice()), other], check=True)
    assert_is_the_voice(replayed(saved(tmp_path, pack(other.read_bytes()), "a: b.wav")))


@pytest.mark.parametrize("order", "<>")
def test_each_interface_of_a_pcapng_has_its_own_link_and_clock(tmp_path, order):
    packets = timed(voice(120, payload_type=99))
    (found,) = listed(saved(tmp_path, made.pcapng(packets, ["vlan", "raw"], order)))
    assert (found["packets"], found["clock_rate"], found["seconds"]) == (120, 8000, 2.4)
    assert (found["codec"], found["kbps"]) == (None, 64)


def test_other_traffic_makes_no_stream_and_spoils_none(tmp_path, replayed):
    chance = random.Random(1)
    noise = [ip(udp(chance.randbytes(60), (7000, 7001))) for _ in range(3000)]
    reports = [ip(udp(struct.pack(">BBHII", 0x80, 200, n, n, 0xABC))) for n in range(9)]
    errors = [ip(b"\3\3" + bytes(6) + packet, protocol=1) for _, packet in timed(voice())]
    file = saved(tmp_path, pcap([(1, p) for p in noise + reports + errors] + timed(voice())))
    medium = replayed(file)
    assert_is_the_voice(medium)
    assert said(medium) == ""


def test_reordering_and_duplicates_are_undone_and_gaps_keep_their_time(tmp_path, replayed):
    packets = voice()
    medium = replayed(write(tmp_path, [packets[n] for n in (1, 0, 2, 2, 4, 3, 1, 7, 8, 9)]))
    assert [(p.due_ns // MS, p.payload[0]) for p in sent(medium)] == [
        (20 * n, n) for n in (0, 1, 2, 3, 4, 7, 8, 9)
    ]
    assert said(medium) == (
        "the replay puts 2 packets back in order, leaves out 2 duplicates and skips 2 packets that "
        "the capture lacks"
    )


def test_any_mild_disorder_gives_each_packet_its_place():
    chance = random.Random(2)
    for _ in range(200):
        first = chance.randrange(2**16)
        kept = [n for n in range(300) if chance.random() > 0.1]
        arrivals = sorted(kept + chance.sample(kept, 20), key=lambda n: n + 40 * chance.random())
        numbering = Numbering((first + arrivals[0]) % 2**16, 160 * arrivals[0], 0)
        places = [
            (numbering.place((first + n) % 2**16, 160 * n, at / 50, b""), n)
            for at, n in enumerate(arrivals)
        ]
        assert [n for _, n in sorted(each for each in places if each[0] is not None)] == kept
        assert (numbering.duplicates, numbering.missing) == (20, kept[-1] - kept[0] + 1 - len(kept))


def test_a_short_stream_loops_and_a_long_one_is_cut(tmp_path, replayed):
    assert_is_the_voice(replayed(write(tmp_path, voice(4))), 4)
    assert_is_the_voice(replayed(write(tmp_path, voice(1000))))


@pytest.mark.parametrize("jump", [-800, -(2**30), 2**30])
def test_a_sender_that_restarts_its_numbers_goes_on_without_a_gap(tmp_path, replayed, jump):
    file = write(tmp_path, voice(5, 100, 0) + voice(5, 40_000, 800 + jump))
    medium = replayed(file)
    assert_is_the_voice(medium, 5)
    assert medium.warnings == ("jumps of its timestamps (1) follow the capture's clock",)
    assert listed(file)[0]["seconds"] == 0.2


def test_silence_comfort_noise_events_and_markers_keep_their_places(tmp_path, replayed):
    def event(seq, lasted):
        return rtp(seq, 1600, struct.pack(">BBH", 5, 10, lasted), 101, marker=lasted == 160)

    sound = bytes(160)
    packets = [rtp(0, 0, sound, marker=True), rtp(1, 160, sound), rtp(2, 320, b"\x40", 13)]
    packets += [rtp(3, 1440, sound, marker=True), event(4, 160), rtp(5, 1600, sound)]
    packets += [rtp(6, 1760, sound), event(7, 320), event(8, 480), rtp(9, 2080, sound)]
    medium = replayed(write(tmp_path, packets), 0.28)
    assert [p.due_ns // MS for p in sent(medium)] == [0, 20, 40, 180, 200, 200, 220, 220, 240, 260]
    assert [p.tick for p in sent(medium)][6:] == [1760, 1600, 1600, 2080]
    assert [n for n, p in enumerate(sent(medium)) if p.marker] == [0, 3, 4]
    assert [n for n, _ in types_sent(medium)] == [-1, -1, 13, -1, 101, -1, -1, 101, 101, -1]


def test_b_frames_keep_their_order_and_their_timestamps(tmp_path, replayed):
    frames = [(0, b"\x65"), (3, b"\x41"), (1, b"\x01"), (2, b"\x01"), (4, b"\x41")]
    packets = [rtp(n, 3600 * at, nal + b"\x88", 96, True) for n, (at, nal) in enumerate(frames)]
    medium = replayed(
        write(tmp_path, packets, sdp="m=video 6000 RTP/AVP 96\na=rtpmap:96 H264/90000")
    )
    assert [(p.due_ns // MS, p.tick // 3600) for p in sent(medium)] == [
        (40 * n, at) for n, (at, _) in enumerate(frames)
    ]
    assert [t for _, t in types_sent(medium)] == [
        "key",
        "delta",
        "disposable",
        "disposable",
        "delta",
    ]


def test_an_srtp_key_press_is_no_burst(tmp_path, replayed):
    chance = random.Random(6)
    packets = [rtp(n, 160 * n, chance.randbytes(170)) for n in range(30)]
    packets += [rtp(30 + n, 4800, chance.randbytes(14), 101) for n in range(5)]
    medium = replayed(write(tmp_path, packets), 0.7)
    assert [p.due_ns // MS for p in sent(medium)] == list(range(0, 700, 20))
    assert not medium.record.capture.changes_codec


def test_a_change_of_codec_is_listed_whole_and_scored_only_if_the_call_ends_before_it(
    tmp_path, replayed
):
    file = write(tmp_path, voice(150, 0, 0) + voice(350, 150, 24_000, payload_type=8))
    (found,) = listed(file)
    assert (found["codec"], found["seconds"], found["kbps"]) == ("pcma", 10, 64)
    records = [replayed(file, seconds).record for seconds in (2, 4, 9)]
    assert [(each.codec, each.capture.changes_codec) for each in records] == [
        ("pcmu", False),
        ("pcmu", True),
        ("pcma", True),
    ]


def test_frames_that_the_capture_cannot_decode_are_marked(tmp_path, replayed):
    frames = "ddkdxddkdkd"
    headers = {"k": b"\x65", "d": b"\x41", "x": b"\x01"}
    packets = [
        rtp(3 * n + part, 3600 * n, headers[each] + (b"\x88", b"\1", b"\1")[part], 96, part == 2)
        for n, each in enumerate(frames)
        for part in range(3)
    ]
    kept = [each for n, each in enumerate(packets) if n not in (3 * 4 + 1, 3 * 6, 3 * 9 + 2)]
    sdp = "m=video 6000 RTP/AVP 96\na=rtpmap:96 H264/90000"
    medium = replayed(write(tmp_path, kept, sdp=sdp), 0.44)
    types = {p.tick: t for p, (_, t) in zip(sent(medium), types_sent(medium), strict=True)}
    assert "".join(each[0] for each in types.values()) == "uukdudukduu"
    assert medium.warnings[0].startswith("frames (6) of which the capture gives no picture")


def test_a_capture_in_another_format_is_not_left_to_ffmpeg(tmp_path):
    file = saved(tmp_path, lzma.compress(pcap(timed(voice()))), "call.pcap.xz")
    assert "unpack it" in refusal("media", "list", file)


def test_vp9_arrives_as_a_film(tmp_path, replayed):
    encoder = "videotestsrc num-buffers=6 ! vp9enc deadline=1 ! rtpvp9pay mtu=999"
    packets = made.unframed(gstreamer(f"{encoder} ! rtpstreampay ! fdsink"))
    medium = replayed(f"{write(tmp_path, packets)}:codec=vp9", duration=0.19)
    played(medium, tmp_path / "trial")
    assert len(frame_hashes(tmp_path / "trial/received.mkv")) == 6


def test_extensions_sources_and_padding_are_not_payload(tmp_path, replayed):
    around = bytes(4) + b"\xbe\xde\0\1abcd", b"\0\0\3"
    packets = [rtp(n, 160 * n, (bytes([n]) * 160).join(around), flags=0xB1) for n in range(10)]
    file = write(tmp_path, packets)
    assert_is_the_voice(replayed(file))
    assert listed(file)[0]["kbps"] == 64


@pytest.mark.parametrize("carried", ["udp", "fragments", "tcp", "behind NAT"])
def test_sdp_gives_codec_and_clock_and_nothing_personal(tmp_path, replayed, carried):
    port = 1234 if carried == "behind NAT" else 6000
    message = made.invite(
        f"m=audio {port} RTP/AVP 99\na=rtpmap:99 AMR-WB/16000\na=fmtp:99 octet-align=1; user=alice"
    )
    segment = udp(message, (5060, 5060))
    signalling = {
        "fragments": [ip(segment[160:], fragment=20), ip(segment[:160], fragment=0x2000)],
        "tcp": [ip(struct.pack(">HH8xB7x", 5060, 5060, 0x50) + message, protocol=6)],
    }.get(carried, [ip(segment)])
    file = saved(tmp_path, pcap([(9, p) for p in signalling] + timed(voice(payload_type=99))))
    medium = replayed(file)
    assert (medium.record.codec, medium.format.clock_rate) == ("amr-wb", 16_000)
    assert medium.format.replay.parameters == "octet-align=1"
    told = f"{medium.record}{medium.format}{listed(file)}"
    assert not [word for word in ("alice", "bob", "Secret", made.ALICE, made.BOB) if word in told]


def test_a_clock_that_nothing_settles_is_asked_for(tmp_path, replayed):
    file = write(tmp_path, voice(payload_type=99), gap_s=0)
    assert "path, write :0x00000ABC:clock=HZ" in refusal("run", "--media", file, cwd=tmp_path)
    assert_is_the_voice(replayed(f"{file}:0xabc:clock=8000"))
    assert replayed(f"{file}:codec=opus").format.clock_rate == 48_000


@pytest.mark.parametrize(("tag", "srtp"), [(10, True), (0, False)])
def test_srtp_is_replayed_by_its_sizes(tmp_path, replayed, tag, srtp):
    chance = random.Random(3)
    packets = [rtp(n, 160 * n, chance.randbytes(20 + tag), 18) for n in range(70)]
    medium = replayed(write(tmp_path, packets))
    assert (medium.record.capture.srtp, medium.record.codec) == (srtp, "g729")
    assert [p.payload for p in sent(medium)] == [
        bytes(30) if srtp else p[12:] for p in packets[:10]
    ]


def test_streams_are_named_by_ssrc_and_picked_from_an_experiment_file(tmp_path):
    both = timed(voice()) + timed(voice(), destination="203.0.113.9") + timed(voice(ssrc=7))
    file = saved(tmp_path, pcap(both), "a,b.pcap")
    names = ["a,b.pcap:0x00000ABC", "a,b.pcap:0x00000ABC-2", "a,b.pcap:0x00000007"]
    assert list(prepare_labelled(tmp_path, file)) == names
    toml = saved(tmp_path, b'media = ["a,b.pcap:0xabc-2", "a,b.pcap:0x7"]', "e.toml")
    assert list(prepare_labelled(tmp_path, *load_experiment(toml, {}).media)) == names[1:]


@pytest.mark.parametrize("form", ["pcap", "pcapng", "gzip"])
def test_a_capture_that_is_cut_short_gives_what_is_whole(tmp_path, replayed, form):
    packets = timed(voice(11))
    whole = made.pcapng(packets, ["ethernet"]) if form == "pcapng" else pcap(packets)
    whole = gzip.compress(whole, 0) if form == "gzip" else whole
    for cut in (20, 214, 220):
        medium = replayed(saved(tmp_path, whole[:-cut]))
        assert_is_the_voice(medium)
        assert medium.record.capture.packets == 10
        assert "the file is cut short" in medium.warnings[0]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (pcap([]), "", "has no RTP stream; capture the call's UDP ports"),
        (pcap([])[:10], "", "is cut short before any RTP stream"),
        (pcap(timed(voice()), snap=96), "", "snap length of 96 bytes"),
        (pcap(timed(voice()), snap=48), "", "snap length of 48 bytes"),
        (pcap(timed(voice()), snap=36), "", "snap length of 36 bytes"),
        (pcap(timed(voice())).replace(b"\xff\0\0\1", b"\xff\0\0\x7f", 1), "", "link type 127"),
        (pcap(timed(voice())), ":0x12", "no stream 0x00000012; it has 0x00000ABC"),
        (pcap(timed(voice())), ":2748", "may come :0xSSRC"),
        (pcap(timed(voice())), ":clock=8k", "a whole number of Hz"),
        (SPEECH.read_bytes(), ":0x12", "is not a capture"),
        (pcap([p for n in range(51) for p in timed(voice(3, ssrc=n))]), "", "has 51 streams"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line(tmp_path, content, options, words):
    assert words in refusal("run", "--media", f"{saved(tmp_path, content)}{options}", cwd=tmp_path)
    assert not (tmp_path / "results").exists()


def test_a_payload_must_fit_the_mtu_unless_frames_are_cut(tmp_path, replayed):
    file = write(tmp_path, [rtp(n, 1400 * n, bytes(1400)) for n in range(3)])
    with pytest.raises(
        BadInput, match=r"up to 1400 bytes, do not fit --mtu 1200; --mtu 1549 would"
    ):
        replayed(file, protections=[ecies("P-256")])
    assert replayed(file, protections=[ecies("P-256")], mtu=1549)
    by_frame = Protection(suite="ecies:unit=frame", curve="P-256", engine="generic")
    assert replayed(file, protections=[by_frame]).packets[by_frame].max_payload == 1200 - 12 - 4


def test_a_sweep_cannot_change_a_capture(tmp_path):
    flags = ("--media", write(tmp_path, voice()), "--sweep", "ptime=10,20")
    assert "a capture goes as it is" in refusal("run", *flags, cwd=tmp_path)


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_input_is_refused_in_one_line_or_keeps_every_promise(target):
    check, seeds = TARGETS[target]
    chance, taken = random.Random(4), 0
    for seed in seeds() * (900 // len(seeds())):
        data = bytearray(seed[: len(seed) - chance.randrange(len(seed)) * (chance.random() < 0.2)])
        for _ in range(chance.randrange(5)):
            data[chance.randrange(len(data))] = chance.choice(
                [0, 1, 0x80, 255, chance.randrange(256)]
            )
        taken += check(bytes(data))
    assert taken > 300


def heard(tmp_path, medium, lose=()):
    played(medium, tmp_path / "trial", lose)
    return np.frombuffer(samples(tmp_path / "trial/received.wav"), "<i2").astype(float)


def test_g722_plays_with_silence_for_a_loss(tmp_path, replayed):
    coded = ffmpeg("-i", SPEECH, "-t", 2, "-f", "g722", "-")
    packets = [rtp(n, 160 * n, coded[160 * n : 160 * n + 160], 9) for n in range(100)]
    sound = heard(tmp_path, replayed(write(tmp_path, packets), 2), lose=range(50, 55))
    decoded = np.frombuffer(ffmpeg("-f", "g722", "-i", "-", "-f", "s16le", "-", input=coded), "<i2")
    assert np.array_equal(sound[:16_000], decoded[:16_000])
    assert not sound[16_000:17_600].any()
    assert likeness(sound[20_000:], decoded[20_000:]) > 0.99


def test_gstreamers_opus_is_recognised_without_sdp_and_plays(tmp_path, replayed):
    encoder = "wavparse ! audioresample ! audio/x-raw,rate=48000 ! opusenc ! rtpopuspay"
    stream = gstreamer(f"filesrc location={SPEECH} ! {encoder} ! rtpstreampay ! fdsink")
    medium = replayed(write(tmp_path, made.unframed(stream)), 2)
    assert (medium.record.codec, medium.format.clock_rate) == ("opus", 48_000)
    sound = heard(tmp_path, medium)[::2]
    source = np.frombuffer(ffmpeg("-i", SPEECH, "-ar", 48_000, "-f", "s16le", "-"), "<i2")
    assert len(sound) == 96_000
    assert max(likeness(sound[lag:], source[: 96_000 - lag]) for lag in range(400)) > 0.9


def test_g729_plays_as_ffmpeg_decodes_its_frames(tmp_path, replayed):
    coded = bytes(byte & 0x7F for byte in random.Random(5).randbytes(200))
    packets = [rtp(n, 160 * n, coded[20 * n : 20 * n + 20], 18) for n in range(10)]
    decoded = ffmpeg("-f", "g729", "-i", "-", "-f", "s16le", "-", input=coded)
    sound = heard(tmp_path, replayed(write(tmp_path, packets)))
    assert np.array_equal(sound, np.frombuffer(decoded, "<i2"))


def test_a_real_amr_call_plays_as_sound(tmp_path, replayed):
    medium = replayed(f"{shared('media/captures/amr-linux-cooked.pcap')}:0x71008205", 6)
    sound = heard(tmp_path, medium)
    assert (len(sound), sound.std() > 50) == (48_000, True)
    # Wrongly unpacked bits would decode to noise, and not to speech with its low pitch.
    assert likeness(sound[1:], sound[:-1]) > 0.7


def test_the_list_of_an_ordinary_file_says_what_would_be_converted():
    (found,) = listed(SPEECH)
    assert (found["codec"], found["seconds"], found["kbps"]) == ("pcm_s16le", 10.715, 256)
    shown = in_process(
        "media", "list", "video", "--video-codec", "vp8", env={"DURATION": 0.4}
    ).stdout
    assert "is sent as vp8, 320x240, 25 frames a second" in shown
