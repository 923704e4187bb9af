"""--tamper in real calls, and the excerpts that need FFmpeg."""

import json
import shutil

import numpy as np
import pytest
from product import CLIP, SPEECH, ffmpeg, frame_hashes, need, refusal, rows, run, samples

from curvecall._media import player
from curvecall._media.player import Player
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.excerpts.gathering import excerpts_of
from curvecall_analysis._stats.groups import group_arms

BRIEF = ("--curve", "P-256", "--duration", 1, "--repeats", 1, "--seed", 1)
NEVER_LATE = ("--playout", 9000)


def excerpts(results, playout_ms):
    groups = group_arms(measure_experiment([results.folder], playout_ms=playout_ms).arms)
    return list(excerpts_of(groups, 3 * 10**6, Player()).values())


def sound_of(clip, packet_samples):
    sound = np.frombuffer(clip.content[clip.content.index(b"data") + 8 :], "<i2")
    return sound.reshape(-1, packet_samples).astype(float)


@pytest.mark.slow
def test_the_same_packets_are_rejected_if_sealed_and_played_if_not(tmp_path):
    flags = ("--media", "audio", "--link", "ideal", "--two-way", "--tamper", "20%")
    results = run(tmp_path, "--suite", "none,ecies", *flags, *BRIEF, *NEVER_LATE)
    sealed = results.trial(suite="ecies")
    first = int(rows(sealed / "sent.csv")[0]["seq"])
    rejected = {int(r["seq"]) - first for r in rows(sealed / "received.csv") if r["status"] != "ok"}
    assert 3 <= len(rejected) <= 20
    source = ffmpeg("-i", SPEECH, "-ar", 8000, "-t", 1, "-f", "mulaw", "-")
    heard = samples(results.trial(suite="none") / "received.wav")
    decoded = ffmpeg("-f", "mulaw", "-ar", 8000, "-i", "-", "-f", "s16le", "-", input=source)
    changed = np.flatnonzero(np.frombuffer(heard, "<i2") != np.frombuffer(decoded, "<i2")) // 160
    # Mu-law has two codes for zero, so a flipped sign may change nothing.
    assert len(rejected) - 2 <= len(changed) == len(set(changed))
    assert set(changed) <= rejected
    streams = {(r["suite"], r["sender"]): r for r in rows(results.folder / "streams.csv")}
    assert streams["ecies", "server"]["tampered"] == str(len(rejected))
    for sender in ("server", "client"):
        plain, ecies = streams["none", sender], streams["ecies", sender]
        assert plain["tampered"] == plain["tampered_opened"] == ecies["rejected"] != "0"
        assert plain["rejected"] == ecies["tampered_opened"] == "0"
    assert "altered packets got through unnoticed" in results.stdout
    assert "--tamper 20%" in (results.folder / "report.html").read_text()


@pytest.mark.slow
def test_a_conference_is_tampered_with_on_the_way_to_each_listener(tmp_path):
    flags = ("--parties", 3, "--link", "ideal", "--tamper", "20%", "--suite", "srtp")
    results = run(tmp_path, *flags, *BRIEF)
    streams = rows(results.folder / "streams.csv")
    assert len(streams) == 6
    assert all(each["tampered"] == each["rejected"] != "0" for each in streams)
    assert results.summary[0]["misrouted"] == "0"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("5% --shaper netem", "--shaper netem cannot tamper with packets: only the relay can"),
        ("5% --server 127.0.0.1:1", "not on a real path"),
        ("5% --setup-only", "no media for --tamper"),
        ("0.1", "with its sign, from 0% to 100%, not '0.1'"),
        ("101%", "from 0% to 100%"),
        ("2,5%", "not '2,5%'"),
    ],
)
def test_tampering_that_cannot_be_done_is_refused_before_any_call(flags, said, tmp_path):
    out = tmp_path / "out"
    assert said in refusal("run", "--tamper", *flags.split(), "--media", "audio", "--out", out)
    assert not out.exists()


@pytest.fixture(scope="module")
def late(tmp_path_factory):
    """Opus and H.264. One packet of each is then made late in the log, whatever the host did."""
    need("ffprobe")
    flags = ("--codec", "opus", "--video-codec", "h264", "--keyframe-interval", 0.4)
    results = run(
        tmp_path_factory.mktemp("late"), "--suite", "none", "--link", "ideal", *flags, *BRIEF
    )
    for media, tick in (("audio", 20 * 960), ("video", 4 * 3600)):
        trial = results.trial(media=media)
        first = json.loads((trial / "client.json").read_text())["stream"]["first_timestamp"]
        wanted = str((first + tick) % 2**32)
        seq = next(r["seq"] for r in rows(trial / "sent.csv") if r["rtp_timestamp"] == wanted)
        lines = [line.split(",") for line in (trial / "received.csv").read_text().splitlines()]
        [row] = (line for line in lines if line[0] == seq)
        row[1:4] = (str(int(ns) + 20 * 10**9) for ns in row[1:4])
        (trial / "received.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    return results


@pytest.mark.slow
def test_opus_conceals_a_late_packet_and_h264_freezes_until_its_next_key_frame(late, tmp_path):
    speech, video = excerpts(late, 9000)
    original, heard = (sound_of(clip, 960) for clip in (speech.original, speech.played[0].clip))
    assert speech.played[0].account == "Of 50 packets: 1 late."
    assert np.flatnonzero((original != heard).any(axis=1))[0] == 20
    assert heard[20].any()

    def pictures(file):
        raw = ffmpeg(
            "-i",
            file,
            "-t",
            1,
            "-vf",
            "crop=280:180:20:40",
            "-pix_fmt",
            "gray",
            "-f",
            "rawvideo",
            "-",
        )
        return np.frombuffer(raw, np.uint8).reshape(25, -1).astype(float)

    source, held = pictures(CLIP), [*range(4), *[3] * 6, *range(10, 25)]
    assert video.played[0].account == "Of 25 frames: 6 frozen."
    for clip, expected in ((video.original, list(range(25))), (video.played[0].clip, held)):
        (tmp_path / "film").write_bytes(clip.content)
        nearest = [
            int(((source - each) ** 2).sum(axis=1).argmin()) for each in pictures(tmp_path / "film")
        ]
        assert nearest == expected


@pytest.mark.slow
def test_a_damaged_original_costs_only_its_own_clip(late, tmp_path):
    late = type(late)(shutil.copytree(late.folder, tmp_path / "copy"))
    for file in (late.folder / "originals").iterdir():
        file.write_bytes(b"cut")
    speech, _ = excerpts(late, 9000)
    assert "is damaged: it is empty or cut short" in speech.original
    assert speech.played[0].clip.media_type == "audio/wav"


@pytest.mark.parametrize(("has_x264", "kind"), [(True, "video/mp4"), (False, "video/webm")])
def test_a_film_of_noise_keeps_its_frames_and_its_budget(has_x264, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(player, "has_encoder", lambda _: has_x264)
    noise = np.random.default_rng(1).bytes(3 * 63 * 47 * 50)
    media_type, film = Player().encode(noise, (63, 47), 25, 60_000)
    (tmp_path / "film").write_bytes(film)
    assert (media_type, len(frame_hashes(tmp_path / "film"))) == (kind, 50)
    assert len(film) <= 60_000
