import json
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from browser import chromium
from product import in_process, need, refusal
from scipy import stats

from curvecall._cli import reproduce
from curvecall._common.errors import Failure
from curvecall._studies.reproduce import interleaved
from curvecall._studies.reproduce.claims import (
    LESS,
    MORE,
    SAME,
    about,
    estimated,
    exact,
    mean_ratio,
)
from curvecall._studies.reproduce.interleaved import median_ratio
from curvecall._studies.reproduce.papers import properties
from curvecall._studies.reproduce.papers.ew256357_calls import delivered_kbps, judge_differences
from curvecall._studies.reproduce.parts import PARTS, Part, run_parts
from curvecall._studies.reproduce.report import write_report
from curvecall._studies.reproduce.sampling import QUICK

pytestmark = pytest.mark.optimised


@pytest.mark.parametrize(
    ("holds", "interval", "verdict"),
    [
        (LESS, (0.8, 0.99), "confirmed"),
        (LESS, (0.8, 1.01), "inconclusive"),
        (LESS, (1.01, 1.2), "not confirmed"),
        (LESS, None, "inconclusive"),
        (MORE, (1.01, 1.2), "confirmed"),
        (MORE, (0.8, 0.99), "not confirmed"),
        (SAME, (0.95, 1.05), "confirmed"),
        (SAME, (0.5, 2), "inconclusive"),
        (SAME, (0.5, 0.9), "not confirmed"),
        (about(8), (6.5, 9.9), "confirmed"),
        (about(8), (6, 7), "inconclusive"),
        (about(8), (10.1, 12), "not confirmed"),
    ],
)
def test_a_verdict_needs_the_whole_interval(holds, interval, verdict):
    assert holds.judge(interval) == verdict


def test_an_exact_claim_fails_by_one_byte():
    assert exact("", "", [137, 153], [137, 153]).verdict == "confirmed"
    assert exact("", "", [137, 153], [137, 154]).verdict == "not confirmed"


def test_the_interval_is_students_on_the_logarithms():
    ratios = [0.8, 0.9, 0.7, 1.1]
    expected = stats.ttest_1samp(np.log(ratios), 0).confidence_interval()
    assert mean_ratio(ratios).interval == pytest.approx(np.exp(expected))
    assert mean_ratio([0.5]).interval is None


def test_ties_are_rarely_decided_though_jvms_differ_and_the_host_is_noisy():
    random = np.random.default_rng(1)

    def verdicts(true_ratio):
        for _ in range(400):
            host = random.lognormal(0, 0.5, (3, 9))
            ours, theirs = (
                host * random.lognormal(0, 0.03, (3, 1)) * random.lognormal(0, 0.02, (3, 9))
                for _ in range(2)
            )
            yield LESS.judge(median_ratio(true_ratio * ours, theirs).interval)

    assert list(verdicts(1)).count("inconclusive") > 370
    assert list(verdicts(0.75)).count("confirmed") > 380


def test_the_times_in_a_note_give_its_ratio():
    ours, theirs = np.array([[10.0, 10, 20]] * 2), np.array([[10.0, 20, 20]] * 2)
    found = median_ratio(ours, theirs)
    shown = [float(each.removesuffix(" µs")) for each in found.note.split(" against ")]
    assert shown[0] / shown[1] == found.value == 1


def test_a_tie_says_if_it_rules_out_the_published_size():
    tie = mean_ratio([0.99, 1, 1.01])
    assert "outside our interval" in estimated("", "", 0.85, tie, LESS).note
    assert not estimated("", "", 0.995, tie, LESS).note


def test_figures_are_judged_from_the_comparisons():
    columns = ["media", "metric", "difference", "ci_low", "ci_high", "pairs", "detectable"]
    rows = [
        ("audio", "typical_delay_ms", -0.4, -0.6, -0.2, 5, 0.3),
        ("video", "typical_delay_ms", 1.2, 0.2, 2.2, 5, 1.4),
        ("audio", "typical_jitter_ms", -0.1, -0.15, -0.05, 5, 0.1),
        ("video", "typical_jitter_ms", -0.1, None, None, 1, None),
    ]
    frames = SimpleNamespace(
        comparisons=pd.DataFrame(rows, columns=columns),
        summary=pd.DataFrame(
            {"media": ["audio", "video"], "saturated": [False, True], "stalled": [True, False]}
        ),
    )
    claims = list(judge_differences("", frames))
    assert [claim.verdict for claim in claims] == [
        *("not confirmed", "confirmed"),
        *("confirmed", "inconclusive"),
        *("confirmed", "inconclusive"),
    ]
    assert [claim.claim[:8] for claim in claims if "saturated" in claim.note] == ["Figure 3"] * 2
    assert {"audio" in claim.claim for claim in claims if "stalled" in claim.note} == {True}


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-0.02, 0.05, "not confirmed"), (-0.04, 0.01, "inconclusive"), (-0.02, -0.01, "confirmed")],
)
def test_a_tie_that_rules_out_the_published_jitter_settles_its_claim(low, high, verdict):
    row = {"media": "audio", "metric": "typical_jitter_ms", "difference": (low + high) / 2}
    frames = SimpleNamespace(
        comparisons=pd.DataFrame([row | {"ci_low": low, "ci_high": high, "pairs": 9}]),
        summary=pd.DataFrame({"media": ["audio"], "saturated": [False], "stalled": [False]}),
    )
    [claim] = [each for each in judge_differences("", frames) if each.published == -0.03]
    assert claim.verdict == verdict
    assert ("smaller than published" in claim.note) == (verdict == "not confirmed")


def test_the_data_rate_counts_what_was_opened_and_when():
    opened = pd.DataFrame({"plain_bytes": [1000, 250], "media_ms": [0, 40], "delay_ms": [5, 60]})
    assert delivered_kbps(opened) == 8 * 1250 / 100


def test_table_3_follows_the_curve_that_is_audited(monkeypatch):
    need("gp")
    always_p256 = properties._audit("P-256")
    monkeypatch.setattr(properties, "_audit", lambda _: always_p256)
    failed = [each.claim for each in properties.table_3(QUICK) if each.verdict == "not confirmed"]
    assert failed == ["EW256357: has a twist of prime order"]


def test_without_pari_the_properties_say_how_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    claims = [*properties.table_3(replace(QUICK, searches=True)), *properties.nums_parameters()]
    assert {claim.verdict for claim in claims} == {"inconclusive"}
    assert "apt-get install pari-gp" in claims[0].note


@pytest.mark.slow
def test_what_was_finished_outlives_a_failure_and_an_interruption(tmp_path):
    def part(name, ending):
        def claims(sampling, out):
            yield estimated("Table 1", name, 0.5, mean_ratio([0.5, 0.51, 0.52]), LESS)
            raise ending

        return Part(name, "A paper", claims, "")

    parts = [part("a", Failure("<script>")), part("b", KeyboardInterrupt()), part("c", Failure(""))]
    with pytest.raises(KeyboardInterrupt):
        run_parts(parts, QUICK, tmp_path, partial(write_report, tmp_path, QUICK))
    kept = json.loads((tmp_path / "claims.json").read_text())
    assert [(row["part"], row["verdict"]) for row in kept] == [(x, "confirmed") for x in "ab"]
    page = (tmp_path / "report.html").read_text()
    assert page.count("<script>") == 1  # the page's own
    for reason in ("&lt;script&gt;", "it was interrupted", "it was not reached"):
        assert f"unfinished: {reason}" in page


def test_an_unknown_part_and_the_help_name_the_valid_ones(tmp_path):
    names = ", ".join(part.name for part in PARTS)
    assert names in refusal("reproduce", "nums", "rsa", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert names in " ".join(in_process("reproduce", "--help").stdout.split())


@pytest.mark.slow
def test_a_part_runs_from_end_to_end(tmp_path, monkeypatch):
    """It checks no time, so a few rounds will do."""
    monkeypatch.setattr(reproduce, "QUICK", replace(QUICK, jvms=2, rounds=3, warmup_ms=5))
    monkeypatch.setattr(interleaved, "_LEAST_WARMUP_MS", 0)
    done = in_process("reproduce", "CM1318", "--quick", "--json", "--out", tmp_path)
    rows = json.loads(done.stdout)
    assert rows == json.loads((tmp_path / "claims.json").read_text())
    page = (tmp_path / "report.html").read_text()
    assert len(rows) == page.count('class="verdict') == 13
    with chromium(tmp_path / "profile") as tab:
        tab.open(tmp_path / "report.html")
        for width in (390, 1366):
            tab.emulate(width)
            layout = tab.layout()
            assert layout["hidden"] == []
            assert min(layout["plots"]) >= 0.8 * layout["body"]
    for row in rows:
        assert {"part", "paper", "claim", "published", "verdict"} <= row.keys()
        assert 0 < row["interval"][0] < row["measured"] < row["interval"][1]
    assert "never overwritten" in refusal("reproduce", "cm1318", "--out", tmp_path)
