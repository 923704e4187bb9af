"""One report with many suites on two links, as read on a phone, at a desk and on paper."""

import re
import shutil
import subprocess
from itertools import pairwise

import pytest
from browser import A4_TEXT_PX, chromium
from drawing import left_empty
from product import unavailable
from synthetic_calls import make_call
from synthetic_results import RELAY, ResultsFolder

from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._plots import kinds
from curvecall_analysis._plots.selection import PlotOptions
from curvecall_analysis._report.sentences import sentence
from curvecall_analysis._stats.comparisons import compare
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis.analyze import analyze

pytestmark = pytest.mark.slow

SEAL_MS = {"ecies": 1, "ecies:point=compressed:mode=ctr": 2, "hpke": 3, "srtp": 0.02, "sframe": 0.1}
MEDIA_FILE = "/a folder/with  two spaces/it's--" + "long-" * 30 + ".wav"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = ResultsFolder(tmp_path_factory.mktemp("run"), suite=list(SEAL_MS), media=[MEDIA_FILE])
    for link in ("wifi", "3g"):
        for suite, ms in SEAL_MS.items():
            calls = (make_call(5, seal_ms=ms * factor) for factor in (1, 1.001))
            folder.arm(*calls, label=f"{suite}/{link}", suite=suite, link=link, link_record=RELAY)
    with pytest.MonkeyPatch.context() as patch, left_empty(r".*\.(png|pdf)"):
        patch.setattr(kinds, "_KINDS", [k for k in kinds._KINDS if k.name == "cost_bytes"])
        return analyze([folder.path], folder.path, plots=PlotOptions()).report


@pytest.fixture(scope="module")
def tab(report, tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as tab:
        tab.open(report)
        yield tab


@pytest.fixture(scope="module")
def printed(tab, report):
    pdftotext = shutil.which("pdftotext") or unavailable("pdftotext is not installed")
    tab.emulate(1366, media="print")
    tab.page.pdf(path=(pdf := report.with_suffix(".pdf")), format="A4")
    return subprocess.check_output([pdftotext, "-raw", pdf, "-"], text=True)


@pytest.mark.parametrize(
    ("width", "media"), [(390, "screen"), (700, "screen"), (1366, "screen"), (A4_TEXT_PX, "print")]
)
def test_nothing_is_hidden_or_too_small(tab, width, media):
    tab.emulate(width, media=media)
    layout = tab.layout()
    assert layout["hidden"] == []
    assert len(layout["plots"]) == 2
    assert min(layout["smallest"], *layout["plots"]) >= 0.8 * layout["body"]


@pytest.mark.parametrize(("width", "label"), [(390, '"Jitter (ms)"'), (1366, "none")])
def test_a_figure_has_its_heading_beside_it_where_its_table_would_not_fit(tab, width, label):
    tab.emulate(width)
    cell = """document.querySelector('[data-label="Jitter (ms)"]')"""
    assert tab.evaluate(f"getComputedStyle({cell}, '::before').content") == label


@pytest.mark.parametrize("width", [390, 1366])
@pytest.mark.parametrize(
    ("theme", "media", "is_dark"),
    [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)],
)
def test_the_page_and_its_plots_follow_the_theme_but_print_on_white(
    tab, width, theme, media, is_dark
):
    tab.emulate(width, theme, media)
    paper, ink, plot = tab.evaluate("""[
        getComputedStyle(document.body).backgroundColor, getComputedStyle(document.body).color,
        getComputedStyle(document.querySelector(".plot img")).filter]""")
    paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in (paper, ink))
    assert (ink - paper if is_dark else paper - ink) > 180
    assert ("invert" in plot) == is_dark


@pytest.mark.parametrize("width", [390, 1366])
def test_a_plot_opens_and_closes_when_tapped(tab, width):
    tab.emulate(width)
    before = tab.layout()["plots"][0]
    tab.page.click(".plot")
    assert tab.layout()["plots"][0] > 1.15 * before
    tab.page.click(".plot")
    assert tab.layout()["plots"][0] == pytest.approx(before, rel=0.02)


@pytest.mark.parametrize("width", [390, 1366])
def test_the_menu_stays_and_leads_to_the_cheapest_suite(tab, width):
    tab.emulate(width)
    tab.evaluate("terms.scrollIntoView()")
    assert tab.evaluate("document.querySelector('nav').getBoundingClientRect().top") == 0
    tab.page.click('nav [href="#cost"]')
    menu, heading, first = tab.evaluate("""[
        document.querySelector("nav").getBoundingClientRect().bottom,
        cost.getBoundingClientRect().top, document.querySelector(".ranking tbody th").innerText]""")
    assert menu <= heading < 100
    assert first.strip() == "srtp"
    assert "srtp took the least time for a packet (520.0 µs)" in tab.evaluate("answer.innerText")


def test_every_link_leads_somewhere(tab):
    targets = tab.evaluate("[...document.links].map(link => link.hash.slice(1))")
    assert set(targets) <= set(
        tab.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    )


def test_every_definite_verdict_is_printed(printed, report):
    results = measure_experiment([report.parent])
    found = [each for each in compare(group_arms(results.arms), results) if each.interval]
    definite = [each for each in found if each.interval.verdict != "inconclusive"]
    assert {each.interval.verdict for each in definite} == {"lower", "higher", "equivalent"}
    text = "".join(printed.split())
    assert [each for each in definite if "".join(sentence(each).split()) not in text] == []


def test_the_command_copied_from_paper_runs_once_and_whole(printed, tmp_path):
    command = re.search(r"^\./curvecall run (?:.*\\\n)+.*", printed, re.M)[0]
    (tmp_path / "curvecall").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    (tmp_path / "curvecall").chmod(0o755)
    words = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True).splitlines()
    given = list(pairwise(words))
    assert {("--seed", "7"), ("--media", MEDIA_FILE), ("--playout", "60")} <= set(given)
    assert [value for flag, value in given if flag == "--suite"] == list(SEAL_MS)
