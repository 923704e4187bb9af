"""received.wav, from payloads of G.711 and L16."""

import pytest
from media.prepared_media import played, prepare, speakers_file, store
from product import ffmpeg, samples

from curvecall._media.received import PlainPacket
from curvecall._scoring import play_out
from curvecall_analysis.format.records import Stream


def packet(tick, digits, of_another_type=False):
    return PlainPacket(tick, tick, False, of_another_type, bytes.fromhex(digits))


def wav_of(folder, codec, channels, ticks, packets):
    store(folder, Stream(codec=codec, clock_rate=8000, channels=channels, ticks=ticks), packets)
    assert play_out(folder) == []
    return (folder / "received.wav").read_bytes()


def test_samples_go_to_their_place_and_loss_is_silence(tmp_path):
    past_the_end, noise = packet(3, "05060708"), packet(1, "0909", of_another_type=True)
    packets = [packet(2, "0304"), packet(0, "0102"), past_the_end, noise]
    assert wav_of(tmp_path, "l16", 1, 4, packets)[44:].hex() == "0201000004030000"


def test_a_part_of_a_sample_shifts_no_later_one(tmp_path):
    packets = [packet(0, "01020304ffffff"), packet(1, "05060708")]
    assert wav_of(tmp_path, "l16", 2, 2, packets)[44:].hex() == "0201040306050807"


@pytest.mark.parametrize(
    ("codec", "codes", "expected"),
    [("pcmu", "00ff80", "848200007c7d"), ("pcma", "2ad5aa", "00820800007e")],
)
def test_g711_is_expanded_to_its_published_extremes(tmp_path, codec, codes, expected):
    assert wav_of(tmp_path, codec, 1, 3, [packet(0, codes)])[44:].hex() == expected


@pytest.mark.parametrize(("codec", "raw"), [("pcmu", "mulaw"), ("pcma", "alaw")])
def test_every_g711_code_decodes_as_in_ffmpeg(tmp_path, codec, raw):
    source = tmp_path / "codes.wav"
    ffmpeg("-f", raw, "-ar", 8000, "-i", "-", "-c", "copy", source, input=bytes(range(256)))
    [medium] = prepare(tmp_path, source, codec=codec, duration=0.032)
    assert samples(played(medium, tmp_path / "trial")) == ffmpeg("-i", source, "-f", "s16le", "-")
    assert medium.record.conversion == ()


def test_channels_are_stored_in_the_order_of_a_wav(tmp_path):
    left_centre_right_surround = packet(0, "0001000200030004")
    wav = wav_of(tmp_path, "l16", 4, 1, [left_centre_right_surround])
    assert wav[68:].hex() == "0100030002000400"


@pytest.mark.parametrize(
    ("layout", "count"), [("3.0", 3), ("4.0", 4), ("5.0(side)", 5), ("FL+FR+FC+FLC+FRC+BC", 6)]
)
def test_l16_reaches_the_right_speakers_in_the_file_that_ffmpeg_would_write(
    tmp_path, layout, count
):
    source = speakers_file(tmp_path / "source.wav", layout, count)
    [medium] = prepare(tmp_path, source, codec="l16", ptime=5, duration=0.2)
    assert played(medium, tmp_path / "trial").read_bytes() == source.read_bytes()
