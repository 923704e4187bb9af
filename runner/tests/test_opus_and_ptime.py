"""Opus, and the packet time of every audio codec."""

import json
import re
import struct

import numpy as np
import pytest
from product import PLAIN, SPEECH, ffmpeg, rows, run, samples

from curvecall._common.errors import BadInput
from curvecall._experiment.loading import Experiment
from curvecall._jvm.catalogue import Protection
from curvecall._media import prepare_media
from curvecall._media.opus import decode_received
from curvecall_analysis.format.manifest import MediaRecord

OPUS_DELAY = 312  # libopus's look-ahead, in samples


def prepare(folder, file=SPEECH, **settings):
    folder.mkdir(exist_ok=True)
    plain = Protection(suite="none", curve="none", engine="none")
    experiment = Experiment(media=[str(file)], **{"duration": 1} | settings)
    (prepared,) = prepare_media(experiment, [plain], folder).values()
    return prepared


def sound(data):
    return np.frombuffer(data, "<i2").astype(float)


def likeness(one, other):
    return np.corrcoef(one, other)[0, 1]


def test_opus_loops_a_short_clip_and_arrives_as_sound(tmp_path):
    clip = tmp_path / "clip.wav"
    ffmpeg("-ss", 0.5, "-t", 0.43, "-i", SPEECH, "-ar", 48000, clip)
    flags = ("--media", clip, "--codec", "opus", "--duration", 1.01)
    results = run(tmp_path, *PLAIN, *flags, env={"PTIME": "40"})
    sent = rows(results.trial() / "sent.csv")
    assert len(sent) == 26
    assert set(np.diff([int(row["rtp_timestamp"]) for row in sent]) % 2**32) == {1920}
    assert len({row["plain_bytes"] for row in sent}) > 5
    record = results.manifest["media"]["clip.wav"]
    assert (record["codec"], record["clock_rate"], record["ptime_ms"]) == ("opus", 48000, 40)
    heard = sound(samples(results.trial() / "received.wav"))
    assert len(heard) == 48480
    assert likeness(heard[OPUS_DELAY:], np.resize(sound(samples(clip)), 48480 - OPUS_DELAY)) > 0.8


@pytest.mark.parametrize("ptime", [2.5, 20, 60])
def test_lost_and_shuffled_opus_packets_keep_their_place(tmp_path, ptime):
    prepared = prepare(tmp_path, codec="opus", ptime=ptime, duration=3)
    data, step, packets = prepared.file.read_bytes(), round(48 * ptime), []
    while data:
        length = 2 + int.from_bytes(data[:2])
        packets.append(struct.pack(">I", len(packets) * step) + data[:length])
        data = data[length:]
    assert len(packets) == 3000 / ptime
    heard = []
    third = len(packets) // 3
    for name, kept in [("all", packets), ("some", packets[2 : third // 2] + packets[third:-1])]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "received.packets").write_bytes(b"".join(reversed(kept)))
        decode_received(tmp_path / name, prepared.format.model_dump() | {"codec": "opus"})
        heard.append(sound(samples(tmp_path / name / "received.wav")))
    whole, holed = heard
    assert len(whole) == len(holed) == 144_000
    assert likeness(whole[72_000:140_000], holed[72_000:140_000]) > 0.99
    assert holed[40_000:45_000].std() < whole[40_000:45_000].std() / 4


def test_opus_that_does_not_fit_is_refused_with_the_mtu_that_would(tmp_path):
    noise = tmp_path / "noise.wav"
    ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=1:seed=1", "-ac", 2, noise)
    settings = {"file": noise, "codec": "opus", "ptime": 60}
    with pytest.raises(BadInput, match="would work") as refused:
        prepare(tmp_path / "a", mtu=300, **settings)
    mtu = int(re.search(r"--mtu (\d+) would", str(refused.value))[1])
    assert prepare(tmp_path / "b", mtu=mtu, **settings).format.channels == 2
    with pytest.raises(BadInput, match=f"--mtu {mtu} would work"):
        prepare(tmp_path / "c", mtu=mtu - 1, **settings)


def test_a_ptime_of_no_whole_number_of_samples_keeps_its_mean(tmp_path):
    clip = tmp_path / "clip.wav"
    ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=0.2:r=44100", clip)
    flags = ("--media", clip, "--codec", "l16", "--ptime", 5, "--duration", 0.2)
    results = run(tmp_path, *PLAIN, *flags)
    assert [row["plain_bytes"] for row in rows(results.trial() / "sent.csv")] == ["442", "440"] * 20
    assert samples(results.trial() / "received.wav") == samples(clip)
    assert json.loads((results.trial() / "client.json").read_text())["packets_opened"] == 40


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"codec": "opus", "ptime": 30}, "Valid: 2.5, 5, 10, 20, 40, 60"),
        ({"ptime": 0}, "from 1 to 200"),
        ({"ptime": 201}, "from 1 to 200"),
        ({"ptime": float("nan")}, "from 1 to 200"),
        ({"codec": "pcma", "ptime": 200}, "--mtu 1612 would work"),
        ({"codec": "l16", "ptime": 100}, "100 ms of speech.wav as l16 do not fit"),
    ],
)
def test_a_ptime_that_cannot_be_kept_is_refused(tmp_path, settings, said):
    with pytest.raises(BadInput, match=said):
        prepare(tmp_path, **settings)


def test_records_differ_by_ptime_and_an_older_one_equals_todays(tmp_path):
    usual, longer = prepare(tmp_path / "a").record, prepare(tmp_path / "b", ptime=30).record
    assert (usual.ptime_ms, longer.ptime_ms) == (20, 30)
    assert MediaRecord.model_validate_json(usual.model_dump_json(exclude={"ptime_ms"})) == usual
