"""What a run prints: its width, its help, and the time that it has left."""

from unittest.mock import patch

import pytest
from fake_endpoints import fake_endpoints
from product import in_process, run
from synthetic_results import ResultsFolder

from curvecall._common.console import print_table
from curvecall._execution.schedule import time_left
from curvecall_analysis.format.manifest import Stopping


def test_the_tables_fit_100_columns_and_what_the_arms_share_is_said_once(tmp_path):
    suites = "ecies:point=compressed:mode=ctr:hash=sha256,sframe+srtp,srtp"
    links = "delay 40ms 5ms distribution normal loss gemodel 1% 20% rate 800kbit,ideal"
    flags = ("--suite", suites, "--curve", "P-256", "--link", links, "--media", "audio")
    with fake_endpoints():
        said = run(tmp_path, *flags, "--duration", 0.2, "--repeats", 2, "--shaper", "relay").stdout
    tables = [part for part in said.split("\n\n") if "─" in part]
    assert len(tables) > 2
    assert max(len(line) for table in tables for line in table.splitlines()) <= 100
    assert "All arms: curve P-256, engine tuned, medium audio, 2 trials each." in said
    assert said.count("tuned") == 1


def test_numbers_that_do_not_fit_go_on_in_another_table(capsys):
    numbers = [f"{n}.12345" for n in range(100, 130)]
    print_table(["arm", *["a long heading\nms"] * 30], [["ours", *numbers]], text_columns=1)
    lines = capsys.readouterr().out.splitlines()
    rows = [line.split() for line in lines if line.startswith("ours")]
    assert [number for _, *own in rows for number in own] == numbers
    assert max(map(len, lines)) <= 100


def test_the_help_begins_with_what_most_people_need():
    first = in_process("run", "--help").stdout.split("To start with:\n")[1].split("\n\n")[0]
    flags = [line.split()[0] for line in first.splitlines() if line.startswith("  --")]
    assert flags[:4] == ["--curve", "--suite", "--media", "--link"]
    assert len(flags) < 10


@pytest.mark.parametrize(
    ("limit_s", "more_trials", "words"),
    [
        (None, None, "about 30 s left"),
        (600, None, "up to 10 min left"),
        (600, 9, "about 90 s left"),
        (600, 900, "up to 10 min left"),
    ],
)
def test_the_time_left_follows_the_pace_of_the_run(limit_s, more_trials, words, tmp_path):
    folder = ResultsFolder(tmp_path).arm()
    for _ in range(5):
        folder.trial(None, "pending")
    manifest = folder.manifest
    manifest.stopping = limit_s and Stopping(limit_s=limit_s, spent_s=20)
    with patch.object(time_left.time, "monotonic", side_effect=[0, 20]):
        left = time_left.TimeLeft(manifest)
        assert left.in_words() == ""
        for trial in manifest.trials[:2]:
            trial.state = "done"
        left.expect(more_trials)
        assert left.in_words() == words
