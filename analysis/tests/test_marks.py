"""What qualifies a figure goes wherever the figure goes."""

import pytest
from synthetic_calls import make_call, only_at, shaper_counts
from synthetic_results import AUDIO, RELAY, ResultsFolder, row_for

from curvecall_analysis import load
from curvecall_analysis.analyze import analyze


def paused(end, **health):
    call = make_call(link=shaper_counts())
    record = getattr(call, end)
    record["health"] = record["health"] | health
    return call


def test_a_late_relay_is_marked_in_every_output(tmp_path, draw_only):
    draw_only("delay_cdf")
    folder = ResultsFolder(tmp_path)
    for curve, late_ms in (("A", 3), ("B", 990)):
        calls = [make_call(link=shaper_counts() | {"late_max_ms": ms}) for ms in (1, late_ms)]
        folder.arm(*calls, link_record=RELAY, curve=curve)
    frames, analysis = load(tmp_path), analyze([tmp_path], tmp_path)
    assert frames.summary["stalled"].tolist() == [False, True]
    assert frames.trials["stall_max_ms"].tolist() == [1, 3, 1, 990]
    [note] = frames.notes
    assert "B audio is stalled: in 1 of 2 trials, the relay" in note
    assert "B is stalled" in " ".join(analysis.verdicts)
    assert "B (stalled)" in (tmp_path / "summary.tex").read_text()
    assert '<span class="flag">stalled</span>' in analysis.report.read_text()
    assert "stalled" in (tmp_path / "plots" / "delay_cdf_audio_wifi.svg").read_text()


@pytest.mark.parametrize("end", ["server", "client"])
@pytest.mark.parametrize(("gc_ms", "stalled"), [(0, True), (95, False)])
def test_an_ends_pause_is_a_stall_unless_it_was_collecting(end, gc_ms, stalled):
    call = paused(end, pause_max_ms=100, gc_ms=gc_ms)
    assert row_for(call, link_record=RELAY)["stalled"] is stalled


def test_an_older_folder_shows_a_stalled_server_by_its_timer():
    assert row_for(make_call(timer_ms=only_at(9, 300, otherwise=0)))["stalled"] is True


@pytest.mark.parametrize(
    ("call", "codec", "reason"),
    [
        ({"lost": range(0, 250, 5)}, "pcmu", None),
        ({"lost": range(4)}, "pcma", None),
        ({"lost": range(0, 250, 4)}, "pcmu", "over 20% lost"),
        ({"lost": [0, 1, 2, 10, 11, 12]}, "pcmu", "bursts of loss"),
        ({"network_ms": 430}, "pcmu", "a delay over 500 ms"),
    ],
)
def test_a_score_says_when_it_is_outside_the_e_model(tmp_path, call, codec, reason):
    media = AUDIO.model_copy(update={"codec": codec})
    ResultsFolder(tmp_path).arm(make_call(250, **call), media_record=media)
    frames = load(tmp_path)
    assert frames.summary["trials_outside_model"].tolist() == [int(bool(reason))]
    assert frames.trials["outside_model"].tolist() == [bool(reason)]
    assert [reason in note for note in frames.notes] == [True] * bool(reason)


@pytest.mark.parametrize("codec", ["opus", "l16"])
def test_a_codec_without_published_values_has_no_score(codec):
    row = row_for(make_call(lost=[3]), media_record=AUDIO.model_copy(update={"codec": codec}))
    assert (row["mos"], row["r_factor"], row["played_pct"]) == (None, None, 98)


@pytest.mark.parametrize(
    ("suite", "curve", "engine"),
    [
        ("hpke", "X25519", "bouncy-castle"),
        ("HPKE:kem=P-256", "P-256", "bouncy-castle"),
        ("hpke:kem=ml_kem_768", "none", "bouncy-castle"),
        ("rsa-aes:bits=2048", "none", "jdk"),
        ("none", "none", "none"),
    ],
)
def test_an_older_folder_gets_the_curve_that_its_suite_ran(tmp_path, suite, curve, engine):
    ResultsFolder(tmp_path).arm(make_call(), suite="SUITE", curve="none", engine="none")
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace("SUITE", suite))
    assert load(tmp_path).summary[["curve", "engine"]].to_numpy().tolist() == [[curve, engine]]
