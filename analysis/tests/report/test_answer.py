"""The few sentences that end the terminal's output and open the report."""

import re

import numpy as np
import pytest
from browser import chromium
from reading import Page
from synthetic_calls import make_call, shaper_counts
from synthetic_results import AUDIO, NETEM, VIDEO, ResultsFolder

from curvecall_analysis.analyze import analyze
from curvecall_analysis.format.manifest import Stopping
from curvecall_analysis.progress import Progress

WOBBLE = (0, 0.01, -0.01, 0.005, -0.005)  # its 95% interval is ± 0.0098
REAL = "The difference is real, and"
SHARE = "12% of the 150 ms that ITU-T G.114 allows one way."


def folder_of(path, extra_ms, wobble=WOBBLE, media=(AUDIO,)):
    """Arm A, and one more for each extra time to seal."""
    folder = ResultsFolder(path)
    for record in media:
        packets = 1 if record is VIDEO else None
        folder.arm(
            *(make_call(video_packets=packets) for _ in wobble), media_record=record, curve="A"
        )
        for name, extra in zip("BCDEFGHI", extra_ms, strict=False):
            calls = (make_call(video_packets=packets, seal_ms=1 + extra + w) for w in wobble)
            folder.arm(*calls, media_record=record, curve=name)
    return folder


def answer_of(folder):
    return analyze([folder.path], folder.path, plots=None).answer


@pytest.mark.parametrize(
    ("extra_ms", "expected"),
    [
        (0.07, f"0.07 ms slower than A (0.06 to 0.08). {REAL} far too small to hear."),
        (-0.5, f"0.50 ms faster than A (0.49 to 0.51). {REAL} far too small to hear."),
        (5, f"5.00 ms slower than A (4.99 to 5.01). {REAL} too small to hear by itself."),
        (0, "as fast as A, within 0.01 ms. Any difference is far too small to hear."),
        (18, f"18.00 ms slower than A (17.99 to 18.01). {REAL} possibly enough to hear: {SHARE}"),
    ],
)
def test_it_says_who_is_slower_by_how_much_and_whether_that_matters(extra_ms, expected, tmp_path):
    found = answer_of(folder_of(tmp_path, [extra_ms]))
    assert found.subject == (
        "Compared: 2 ways to encrypt a call, ecies on A and ecies on B, on the link ideal."
    )
    assert found.lines == [f"Audio: B is {expected} Typical jitter is the same, exactly."]


def test_a_difference_beyond_all_that_g114_allows_is_not_put_in_doubt(tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, delay_ms in (("A", 10), ("B", 310)):
        folder.arm(*(make_call(network_ms=delay_ms * (1 + n / 1e4)) for n in range(3)), curve=curve)
    assert f"{REAL} enough to hear: 200% of" in answer_of(folder).lines[1]


def test_the_difference_never_prints_as_an_end_of_its_interval(tmp_path):
    [line] = answer_of(folder_of(tmp_path, [0.044], wobble=[0.6 * w for w in WOBBLE])).lines
    assert "0.044 ms slower than A (0.038 to 0.050)" in line


def test_an_arm_that_pauses_now_and_then_is_not_hidden_by_its_median(tmp_path):
    folder = ResultsFolder(tmp_path).arm(*(make_call() for _ in WOBBLE), curve="A")
    pauses_ms = np.tile([0] * 9 + [15], 5)
    folder.arm(*(make_call(seal_ms=0.9 + pauses_ms + w) for w in WOBBLE), curve="B")
    [line] = answer_of(folder).lines
    assert "B is 0.10 ms faster than A" in line
    assert "The tail tells another story: B's mean delay is 1.40 ms higher (1.39 to 1.41)" in line
    assert "its tail delay is 14.90 ms higher" in line


def test_a_time_limit_gives_the_interval_reached_and_the_command_that_goes_on(tmp_path):
    folder = folder_of(tmp_path, [0.05], wobble=(0, 0.04, -0.04, 0.04, -0.04))
    folder.manifest.stopping = Stopping(limit_s=60, spent_s=57, ended="time_limit")
    finding, advice = answer_of(folder.save()).lines
    assert re.match(r"Audio: No winner yet: B is between \S+ ms faster and \S+ ms slower", finding)
    found = re.fullmatch(
        r"The time limit ended the run early. About (\d+) min in all would narrow the widest "
        r"interval from ± (\S+) to ± (\S+) ms, and should settle it: .* --time-limit (\d+)min",
        advice,
    )
    assert found[1] == found[4]
    assert float(found[3]) <= 0.025 < float(found[2])
    assert "arXiv:2210.08589" in Page(tmp_path / "report.html").text


def test_two_repeats_give_what_was_seen_and_promise_nothing(tmp_path):
    folder = folder_of(tmp_path, [0.05], wobble=(0.04, -0.04))
    folder.manifest.stopping = Stopping(limit_s=20, spent_s=30, ended="time_limit")
    finding, advice = answer_of(folder.save()).lines
    assert "B was 0.050 ms slower than A, but 2 repeats are too few" in finding
    assert advice.endswith("--time-limit 3min")
    assert "at a rough guess" in advice
    folder.manifest.in_compose = True
    assert answer_of(folder.save()).lines[-1].endswith("TIME_LIMIT=3min docker compose up")


def test_where_each_call_meets_its_own_delays_the_answer_has_delay_both_ways_and_waits_for_jitter(
    tmp_path,
):
    folder, random = ResultsFolder(tmp_path), np.random.default_rng(2)
    for curve, seal_ms in ("A", 1), ("B", 1.07):
        calls = (
            make_call(
                seal_ms=seal_ms + (curve == "B") * w,
                network_ms=random.uniform(5, 15, 50),
                link=shaper_counts(shaper="netem"),
            )
            for w in WOBBLE
        )
        folder.arm(*calls, link_record=NETEM, curve=curve)
    finding, remark, more_repeats = answer_of(folder).lines
    assert "B is 0.07 ms slower than A (0.06 to 0.08), not counting the network." in finding
    assert "With the network, it is between" in finding
    assert "--shaper relay" in remark
    assert "repeats would settle it" in more_repeats
    assert Progress(tmp_path, folder.manifest).unsettled_arms() == {"A audio", "B audio"}


def test_many_arms_get_one_table_with_time_and_bytes(tmp_path):
    found = answer_of(folder_of(tmp_path, [0, 0.2, -0.3, 1, 2]))
    assert found.table.rows[:4] == [
        ["A", "baseline: 11.50", "145"],
        ["B", "same, within 0.02", "145"],
        ["C", "0.20 slower (0.18 to 0.22)", "145"],
        ["D", "0.30 faster (0.28 to 0.32)", "145"],
    ]
    assert found.lines[0].startswith("Audio: D beat A. The largest difference is F, 2.00 ms slower")


def test_only_the_medium_without_an_answer_goes_on(tmp_path):
    folder = folder_of(tmp_path, [0.07])
    for curve, wobble in ("A", 0), ("B", 0.3):
        calls = (make_call(video_packets=1, seal_ms=1 + wobble * n) for n in (0, 1, -1, 0, 0))
        folder.arm(*calls, media_record=VIDEO, curve=curve)
    progress = Progress(tmp_path, folder.manifest)
    assert progress.unsettled_arms() == {"A video", "B video"}
    [line] = progress.standings()
    assert line.startswith("After 5 repeats, 4 of 6 settled. Audio: B 0.070 ± 0.012 ms slower.")


@pytest.mark.parametrize("wobble_ms", [0.07, 0.1, 0.15])
def test_the_time_left_counts_the_trials_that_the_run_goes_on_to_make(wobble_ms, tmp_path):
    def progress_after(repeats):
        folder = ResultsFolder(tmp_path / str(repeats), repeats=repeats)
        folder.manifest.stopping = Stopping(limit_s=600)
        for curve, wobble in ("A", 0), ("B", wobble_ms):
            seals_ms = (1 + wobble * (-1) ** n for n in range(repeats))
            calls = (make_call(video_packets=1, seal_ms=ms) for ms in seals_ms)
            folder.arm(*calls, media_record=VIDEO, curve=curve)
        return Progress(folder.path, folder.manifest)

    needed = next(n for n in range(8, 60, 2) if not progress_after(n).unsettled_arms())
    assert 6 + progress_after(6).trials_to_settle() / 2 == pytest.approx(needed, rel=0.2)


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as tab:
        tab.emulate(1366)
        yield tab


@pytest.mark.slow
@pytest.mark.parametrize("others", [1, 8])
def test_the_whole_answer_is_on_the_reports_first_screen(others, tab, tmp_path):
    folder = folder_of(
        tmp_path / "run", [0.07 * (n + 1) for n in range(others)], media=(AUDIO, VIDEO)
    )
    found = answer_of(folder)
    tab.open(folder.path / "report.html")
    bottom, text = tab.evaluate("[answer.getBoundingClientRect().bottom, answer.innerText]")
    assert bottom <= 768
    assert len(found.findings) == 2
    assert [line for line in (found.subject, *found.lines) if line not in text] == []


def test_a_slow_device_is_said_to_keep_up_only_with_the_arms_that_it_does(tmp_path):
    folder = ResultsFolder(tmp_path, client_slowdown=20)
    for curve, open_ms in ("A", 2), ("B", 30):
        folder.arm(*(make_call(open_ms=open_ms) for _ in range(2)), curve=curve)
    lines = answer_of(folder).lines
    assert (
        "Audio: The slowed client keeps up with A. On average, it takes at most 2 ms to open a "
        "packet."
    ) in lines
