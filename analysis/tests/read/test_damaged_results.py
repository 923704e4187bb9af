import json

import pytest
from synthetic_calls import make_call
from synthetic_results import ResultsFolder, rows_of

from curvecall_analysis._errors import ResultsError
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._metrics.sheets import summary_row
from curvecall_analysis.analyze import analyze


def assert_second_trial_is_left_out(folder, reason):
    [arm] = measure_experiment([folder.path]).arms
    row = summary_row(arm)
    assert (row["trials"], row["trials_failed"]) == (1, 1)
    assert (row["packets_sent"], row["loss_pct"]) == (50, 0)
    [left_out] = arm.left_out
    assert left_out.name == "002"
    assert reason in left_out.reason


@pytest.mark.parametrize("name", ["sent.csv", "received.csv", "server.json", "client.json"])
@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda text: text[:-3], id="cut in the last value"),
        pytest.param(lambda text: text[: len(text) // 2], id="cut in half"),
        pytest.param(lambda text: text[: text[:-1].rfind(b"\n") + 1], id="cut at a line end"),
        pytest.param(lambda text: b"", id="empty"),
        pytest.param(lambda text: b"\xff\x00\xfe\n" * 9, id="binary"),
        pytest.param(None, id="missing"),
    ],
)
def test_a_damaged_log_leaves_its_trial_out_and_is_never_loss(name, damage, tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), make_call())
    file = tmp_path / "trials/002" / name
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
    assert_second_trial_is_left_out(folder, name)


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("received.csv", "\n1003,", "\n1002,", "opened twice"),
        ("received.csv", "\n1003,", "\n999,", "sent.csv lacks"),
        ("received.csv", "\n1003,", "\n,", "received.csv is damaged"),
        ("received.csv", "\n1003,", f"\n{10**30},", "received.csv is damaged"),
        ("received.csv", ",ok", ",late", "unknown status"),
        ("received.csv", "arrival_ns", "arrived", "no column arrival_ns"),
        ("sent.csv", "\n1003,", "\n1002,", "do not rise"),
        ("server.json", "true", "false", "stopped before the end"),
        ("server.json", '"call_id": "0', '"call_id": "f', "different calls"),
        ("client.json", '"ticks": 8000', '"ticks": 0', "stream.ticks"),
    ],
)
def test_logs_that_make_no_sense(name, old, new, reason, tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), make_call())
    file = tmp_path / "trials/002" / name
    file.write_text(file.read_text().replace(old, new, 1))
    assert_second_trial_is_left_out(folder, reason)


@pytest.mark.parametrize(("state", "reason"), [("failed", "no answer"), ("interrupted", "interr")])
def test_only_done_trials_count_however_good_their_logs(state, reason, tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call()).trial(make_call(), state, "no answer")
    folder.trial(None, "pending")
    assert_second_trial_is_left_out(folder, reason)
    assert measure_experiment([tmp_path]).notes == ["1 planned trial never ran."]


@pytest.mark.parametrize("cell", ["1003.5", "1e3", "nan", "0x3eb", "1003 4", "#1003"])
def test_only_a_whole_number_is_taken_for_one(cell, tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), make_call())
    file = tmp_path / "trials/002/received.csv"
    file.write_text(file.read_text().replace("\n1003,", f"\n{cell},"))
    assert_second_trial_is_left_out(folder, "received.csv is damaged")


def test_a_log_that_went_through_windows_reads_the_same(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(lost=[3]))
    before = rows_of(folder)
    for file in tmp_path.rglob("*.csv"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert rows_of(folder) == before


@pytest.mark.parametrize("name", ["received.csv", "probes.csv"])
def test_a_cut_that_loses_no_opened_packet_is_survived_and_noted(name, tmp_path):
    folder = ResultsFolder(tmp_path, two_clocks=True).arm(make_call())
    with (tmp_path / "trials/001" / name).open("a") as log:
        log.write("1049,99,99,9")
    [row] = rows_of(folder)
    assert (row["packets_received"], row["delay_mean_ms"]) == pytest.approx((50, 11.5), abs=1e-4)
    assert f"{name} is cut off mid-line" in measure_experiment([tmp_path]).notes[0]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (None, "is not a results folder"),
        (lambda manifest: "{", "Invalid JSON"),
        (lambda manifest: "[]", "is not a curvecall manifest"),
        (lambda manifest: '{"name": "an app"}', "format_version"),
        (lambda manifest: '{"format_version": 2}', "format_version 2, but"),
        (lambda manifest: json.dumps(manifest | {"seed": "x"}), "seed"),
        (lambda manifest: json.dumps(manifest | {"media": {}}), "the media 'audio'"),
        (lambda manifest: json.dumps(manifest | {"arms": []}), "the arm 'P-256 audio'"),
    ],
)
def test_a_bad_manifest_is_refused_in_one_line_before_writing(edit, cause, tmp_path):
    ResultsFolder(tmp_path).arm(make_call())
    file = tmp_path / "manifest.json"
    if edit:
        file.write_text(edit(json.loads(file.read_text())))
    else:
        file.unlink()
    with pytest.raises(ResultsError, match=cause) as caught:
        analyze([tmp_path], tmp_path / "out")
    assert str(tmp_path) in str(caught.value)
    assert "\n" not in str(caught.value)
    assert not (tmp_path / "out").exists()


def test_the_folder_of_an_analysis_alone_says_what_to_give(tmp_path):
    ResultsFolder(tmp_path / "run").arm(make_call(5))
    analyze([tmp_path / "run"], tmp_path / "whole", plots=None)
    with pytest.raises(ResultsError, match="give the folders that it was made from"):
        analyze([tmp_path / "whole"], tmp_path / "again", plots=None)
