"""The report's verdict, method and size, and the LaTeX table."""

import re
import shlex
import subprocess
from functools import partial
from itertools import product

import pytest
from reading import Page
from synthetic_calls import make_call
from synthetic_media import record_sound
from synthetic_results import AUDIO, VIDEO, ResultsFolder, rows_of

from curvecall_analysis._look.drawings import Drawings
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._plots.selection import Plot, PlotOptions, select_plots
from curvecall_analysis._report import page as _report
from curvecall_analysis._report.method.repeat_command import repeat_command
from curvecall_analysis._report.page import section_for
from curvecall_analysis._stats.comparisons import compare
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis.analyze import analyze


def calls(seal_ms, repeats=3):
    return [make_call(5, seal_ms=seal_ms * (1 + 0.001 * repeat)) for repeat in range(repeats)]


def report_of(folder):
    return analyze([folder.path], folder.path, plots=None).report


@pytest.mark.parametrize("arms", [2, 10])
def test_the_verdicts_are_one_table_and_every_comparison_is_behind_it(arms, tmp_path):
    folder = ResultsFolder(tmp_path)
    for arm in range(arms):
        folder.arm(*calls(1 + arm), curve=f"C{arm}")
    rows = Page(report_of(folder)).rows
    pairs = [row for row in rows if " less C0 " in row]
    assert len(pairs) == arms - 1
    assert re.match(
        r"C1 less C0( \+1\.001\d* higher \S+ to \S+){2} 0 equivalent exactly mean delay \+1",
        pairs[0],
    )
    results = measure_experiment([tmp_path])
    verdicts = [each.verdict for each in compare(group_arms(results.arms), results)]
    shown = (re.match(r"[^(]+ \(.+?\) .* (higher|lower|equivalent|inconclusive) ", r) for r in rows)
    assert sorted(found[1] for found in shown if found) == sorted(verdicts)


def test_the_control_gives_the_noise_floor_and_a_warning_if_it_wins(tmp_path):
    folder = ResultsFolder(tmp_path).arm(*calls(1)).arm(*calls(2), label="again", control=True)
    page = Page(report_of(folder))
    # The differences are 1, 1.001 and 1.002, and t is 4.303.
    assert "Mean delay (ms) +1.0010 +0.9985 to +1.0035 higher 0.0037 \N{EN DASH} 1" in page.rows
    assert "differs from the identical first arm in typical delay, typical added delay" in page.text


@pytest.mark.parametrize(
    ("curves", "repeats", "limit"), [("A", 3, "One arm has nothing"), ("AB", 1, "One repeat shows")]
)
def test_a_run_that_can_give_no_verdict_says_why(curves, repeats, limit, tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve in curves:
        folder.arm(*calls(1, repeats), curve=curve)
    text = Page(report_of(folder)).text
    assert limit in text
    assert "no difference was tested" in text
    assert "Bonferroni" not in text


@pytest.mark.parametrize(
    ("pairs", "flag", "asked"),
    [
        ("A:tuned B:tuned A:generic B:generic", "--engine", "tuned generic"),
        # These came from `best`, which may now take other engines.
        ("A:tuned B:generic", "--arm", "ecies@A@tuned ecies@B@generic"),
        ("B:generic A:tuned A:generic", "--arm", "ecies@B@generic ecies@A@tuned ecies@A@generic"),
    ],
)
def test_the_command_names_the_engines_that_ran(pairs, flag, asked, tmp_path):
    folder = ResultsFolder(tmp_path)
    for pair in pairs.split():
        folder.arm(label=pair, curve=pair[0], engine=pair[2:])
    words = shlex.split(repeat_command(folder.manifest, 0.1, 60))
    assert [words[at + 1] for at, word in enumerate(words) if word == flag] == asked.split()
    assert {"--engine", "--arm"} & set(words) == {flag}


@pytest.mark.parametrize("media", [AUDIO, VIDEO])
def test_an_unknown_codec_is_timed_but_has_no_score(media, tmp_path):
    video = media is VIDEO
    call = make_call(video_packets=1 if video else None)
    folder = ResultsFolder(tmp_path).arm(call, media_record=media.model_copy(update={"codec": "x"}))
    [row] = rows_of(folder)
    assert (row["delay_mean_ms"], row["mos"]) == (pytest.approx(11.5), None)
    assert row["frames_sent"] == (50 if video else None)
    assert "R and MOS are estimates" not in Page(report_of(folder)).text


@pytest.mark.parametrize("budget", [_report.BUDGET_BYTES, 120_000])
def test_the_page_keeps_its_budget_and_says_what_it_left_out(budget, tmp_path, monkeypatch):
    monkeypatch.setattr(_report, "BUDGET_BYTES", budget)
    folder = ResultsFolder(tmp_path)
    for index in range(12):
        folder.arm(make_call(5), label=f"arm {index}", link=f"link {index}")
        record_sound(tmp_path / "trials" / f"{index + 1:03}", seconds=3, rate=48_000, channels=2)
    large = Drawings(b'viewBox="0 0 1 1"' + bytes(200_000))
    plot = partial(Plot, tmp_path / "large.png", caption="", drawings=large)
    results = measure_experiment([tmp_path])
    groups = group_arms(results.arms)
    sections = [section_for(g, [], 60, [plot(rank, g.slug) for rank in range(9)]) for g in groups]
    file = tmp_path / "report.html"
    _report.write_report(
        results, None, [], None, [], sections, select_plots(groups, PlotOptions()), file
    )
    page = Page(file)
    embedded = sum(address.startswith("data:image/svg") for address in page.addresses)
    assert 0.3 * budget < file.stat().st_size <= budget < 10**7
    assert f"leaves {108 - embedded} plots to that folder" in page.text
    assert ("pairs of media and link" in page.text) == (budget == 120_000)
    assert ("audio" in page.tags) == (budget > 120_000)


@pytest.mark.parametrize(
    ("arms", "links", "name"), [(1, 1, ""), (2, 6, ""), (10, 1, ""), (3, 2, "<日本>" * 40)]
)
def test_the_text_takes_no_more_than_is_set_aside_for_it(arms, links, name, tmp_path, monkeypatch):
    folder, set_aside = ResultsFolder(tmp_path, two_clocks=True), []
    for link, arm in product(range(links), range(arms)):
        names = {"label": f"{name}{arm}/{link}", "curve": f"{name}{arm}", "link": f"{name}{link}"}
        folder.arm(*calls(1 + 9 * arm, repeats=2), **names).trial(None, "failed", name)
    monkeypatch.setattr(_report, "_plots_that_fit", lambda _, room: set_aside.append(room) or set())
    size = report_of(folder).stat().st_size
    assert size <= _report.BUDGET_BYTES - set_aside[0] <= 2 * size


def test_users_text_stays_text_in_the_latex(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), curve="[<script>=1+1_%\\input{x}日é")
    report_of(folder)
    assert (
        r"{[\textless{}script\textgreater{}=1+1\_\%\textbackslash{}input\{x\}[U+65E5]é ecies}"
        r" & 1 & 11.500 & 11.500 & 11.500 & 1.500 & 0.000 & 0.00 & 23.4 \\"
    ) in (tmp_path / "summary.tex").read_text(encoding="utf-8").splitlines()


def test_under_compose_the_command_is_up_with_variables(tmp_path):
    folder = ResultsFolder(tmp_path, link=["delay 5ms"], two_way=True).arm(curve="A").arm(curve="B")
    folder.manifest.in_compose, folder.manifest.shaper = True, "netem"
    folder.manifest.experiment |= {"curve": ["A", "B"], "media": ["a,b.wav"]}
    (tmp_path / "docker").write_text(
        '#!/bin/sh\necho "$*|$CURVE|$LINK|$SHAPER|$TWO_WAY|$MEDIA"\ncat $EXPERIMENT'
    )
    (tmp_path / "docker").chmod(0o755)
    command = f"PATH=.:$PATH; {repeat_command(folder.manifest, 0.1, 60)}"
    said = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True)
    assert said == 'compose up|A,B|delay 5ms|netem|true|\nmedia = ["a,b.wav"]\n'


@pytest.mark.parametrize(("endpoint", "service"), [("java", "curvecall"), ("browser", "browser")])
def test_a_run_in_the_image_is_repeated_and_resumed_in_its_service(endpoint, service, tmp_path):
    manifest = ResultsFolder(tmp_path).arm(endpoint=endpoint).manifest
    manifest.command = "docker compose run --rm curvecall"
    for command in (repeat_command(manifest, 0.1, 60), manifest.resume_command(tmp_path)):
        assert command.startswith(f"docker compose run --rm {service} run ")
