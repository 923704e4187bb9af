"""Which stretch the report plays, and what is missing from it."""

import base64
import io
import wave

import numpy as np
import pytest
from PIL import Image
from synthetic_calls import make_call, shaper_counts
from synthetic_media import record_sound, record_video
from synthetic_results import AUDIO, RELAY, VIDEO, ResultsFolder, rows_of

from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.excerpts.gathering import excerpts_of
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis.analyze import analyze
from curvecall_analysis.format import files

PACKETS = 500  # 10 s


class Player:
    """Its original is what a lossless call stores, and its film is the pixels themselves."""

    def receive(self, packets, stream, folder):
        if stream.clock_rate == 8000:
            record_sound(folder, seconds=10)
        else:
            record_video(folder, frames=4)

    def encode(self, rgb, size, fps, most_bytes):
        self.screens = np.frombuffer(rgb, np.uint8).reshape(-1, size[1], size[0], 3)
        return "video/mp4", b"film"


def call(late=(), lost=(), **options):
    network_ms = np.full(PACKETS, 10.0)
    network_ms[list(late)] = 110
    return make_call(PACKETS, network_ms=network_ms, lost=lost, **options)


def with_sound(folder):
    for trial in (folder.path / "trials").iterdir():
        record_sound(trial, seconds=10)
    original = files.original_of(folder.path, "audio")
    original.parent.mkdir()
    original.touch()
    return folder


def excerpt(folder, room=10**6, playout_ms=60, player=None):
    groups = group_arms(measure_experiment([folder.path], playout_ms=playout_ms).arms)
    [found] = excerpts_of(groups, room, player or Player()).values()
    return found


def packets_of(clip):
    with wave.open(io.BytesIO(clip.content)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 160)


def test_an_arm_with_late_packets_differs_from_the_original_in_exactly_those(tmp_path):
    late = np.random.default_rng(1).choice(PACKETS, PACKETS * 15 // 100, replace=False)
    folder = ResultsFolder(tmp_path).arm(call(), curve="A").arm(call(late), curve="B")
    found = excerpt(with_sound(folder))
    original, clean, harmed = map(packets_of, (found.original, *(p.clip for p in found.played)))
    whole = np.arange(PACKETS * 160).astype("<i2").reshape(-1, 160)
    [first] = np.flatnonzero((whole == original[0]).all(axis=1))
    assert (original == whole[first : first + 150]).all()
    assert (clean == original).all()
    differing = np.flatnonzero((harmed != original).any(axis=1))
    assert set(first + differing) == set(late) & set(range(first, first + 150))
    assert not harmed[differing].any()
    assert len(differing) == max(np.isin(late, range(at, at + 150)).sum() for at in range(351))
    assert found.played[1].account == f"Of 150 packets: {len(differing)} late."
    [alike] = excerpt(folder, playout_ms=200).played
    assert [member.name for member in alike.members] == ["A", "B"]


def test_all_arms_play_the_repeat_and_the_stretch_with_the_most_harm_together(tmp_path):
    folder = ResultsFolder(tmp_path)
    folder.arm(call(lost=[10, 11, 12]), call(lost=[400, 401], late=[20]), curve="A")
    folder.arm(call(lost=[300]), call(late=[410, 411]), curve="B")
    found = excerpt(with_sound(folder))
    assert [(each.trials, each.account) for each in found.played] == [
        (["002"], "Of 150 packets: 2 lost."),
        (["004"], "Of 150 packets: 2 late."),
    ]
    assert (
        found.sentences[0]
        == "This is 6.12 s to 9.12 s of repeat 1, the stretch with the most harm."
    )


def test_the_sound_shrinks_to_fit(tmp_path):
    folder = with_sound(ResultsFolder(tmp_path).arm(call(lost=[250])))
    found = excerpt(folder, room=60_000)
    assert len(packets_of(found.original)) == len(packets_of(found.played[0].clip)) == 50
    assert found.played[0].account == "Of 50 packets: 1 lost."
    assert "no room" in excerpt(folder, room=20_000).played[0].clip


def test_a_frame_that_is_lost_or_late_leaves_the_last_one_on_the_screen(tmp_path):
    network_ms = [10, 10, 10, 10, 10, 110, 10, 10]
    video = make_call(4, video_packets=2, lost=[2], network_ms=network_ms)
    folder, player = ResultsFolder(tmp_path).arm(video, media_record=VIDEO), Player()
    record_video(tmp_path / "trials" / "001", frames=3)  # the reds 0, 80 and 160
    [played] = excerpt(folder, player=player).played
    assert player.screens[:, 120, 160, 0].tolist() == pytest.approx([0, 0, 0, 160], abs=3)
    assert [tuple(corner) == (240, 220, 30) for corner in player.screens[:, -1, 0]] == [0, 1, 1, 0]
    assert played.account == "Of 4 frames: 2 frozen."
    assert Image.open(io.BytesIO(played.clip.poster)).size == (320, 240)

    (tmp_path / "trials" / "001" / "frames.csv").write_text("tick\n0\n10800\n")
    excerpt(folder, player=player)
    assert int(player.screens[3, 120, 160, 0]) == pytest.approx(80, abs=3)


@pytest.mark.parametrize("content", [None, b"", b"RIFF data", b"\xff\xd8\xff no picture"])
@pytest.mark.parametrize(("media", "name"), [(AUDIO, "received.wav"), (VIDEO, "received.mjpeg")])
def test_a_missing_or_damaged_file_is_named(media, name, content, tmp_path):
    made = make_call(4, video_packets=1 if media is VIDEO else None)
    folder = ResultsFolder(tmp_path).arm(made, media_record=media)
    if content is not None:
        (tmp_path / "trials" / "001" / name).write_bytes(content)
    assert excerpt(folder).played[0].clip == f"Its {name} is missing or damaged."


@pytest.mark.parametrize("media", [AUDIO, VIDEO])
def test_an_unknown_codec_cannot_be_played(media, tmp_path):
    made = make_call(video_packets=1 if media is VIDEO else None)
    folder = ResultsFolder(tmp_path).arm(made, media_record=media.model_copy(update={"codec": "x"}))
    assert excerpt(folder).played[0].clip == "This page cannot play x."


@pytest.mark.parametrize("media", [AUDIO, VIDEO])
def test_an_arm_that_rejects_every_packet_still_counts(media, tmp_path):
    bits = base64.b64encode(b"\xff").decode()
    link = shaper_counts() | {
        "tampered": [{"client": 1, "ssrc": 0, "first_seq": 1000, "packets": bits}]
    }
    folder = ResultsFolder(tmp_path, tamper="100%")
    for curve in "AB":
        calls = [make_call(8, video_packets=1 if media is VIDEO else None, link=link) for _ in "12"]
        for each in calls if curve == "B" else ():
            each.received["status"], each.client["packets_opened"] = "rejected", 0
        folder.arm(*calls, curve=curve, link_record=RELAY, media_record=media)
    analysis = analyze([tmp_path], tmp_path, plots=None)
    assert "With B, none of the 16 altered packets got through." in analysis.verdicts[1]
    assert analysis.summary["loss_pct"].tolist() == [0, 100]
    assert analysis.summary["delay_mean_ms"].isna().tolist() == [False, True]


def test_what_got_through_is_counted_by_the_relays_record_across_a_wrap(tmp_path):
    """The relay first saw the third packet, and altered that one, the fourth and the twelfth."""
    bits = base64.b64encode(bytes([0b11, 0b10])).decode()
    own = {"client": 1, "ssrc": 0, "first_seq": 0, "packets": bits}
    link = shaper_counts() | {
        "tampered": [own, own | {"ssrc": 1}, own | {"client": 2, "packets": ""}]
    }
    plain, sealed = (call(lost=lost, first_seq=65534, link=link) for lost in ([], [2, 3, 11]))
    for row in (2, 3, 11):
        sealed.also_receive(65534 + row, "rejected", after_row=1)
    folder = ResultsFolder(tmp_path, tamper="1%").arm(plain, curve="A", link_record=RELAY)
    with_sound(folder.arm(sealed, curve="B", link_record=RELAY))
    counts = [(r["tampered"], r["tampered_opened"], r["rejected"]) for r in rows_of(folder)]
    assert counts == [(3, 3, 0), (3, 0, 3)]
    accounts = [each.account for each in excerpt(folder).played]
    assert accounts == ["Of 150 packets: 3 altered.", "Of 150 packets: 3 rejected."]
    assert analyze([tmp_path], tmp_path, plots=None).verdicts[0] == (
        "Tampering: With A, all 3 altered packets got through unnoticed. "
        "With B, none of the 3 altered packets got through."
    )


def test_a_damaged_list_of_frames_costs_only_its_clip(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(4, video_packets=1), media_record=VIDEO)
    record_video(tmp_path / "trials" / "001", frames=4)
    (tmp_path / "trials" / "001" / "frames.csv").write_text("tick\nnone\n")
    assert "frames.csv is damaged" in excerpt(folder).played[0].clip
