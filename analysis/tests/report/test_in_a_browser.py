"""One report with many suites on two links, as read on a phone, at a desk and on paper."""

import re
import shutil
import subprocess
from itertools import pairwise

import pytest
from browser import A4_TEXT_PX, chromium
from drawing import left_empty
from firefox import firefox
from product import unavailable, wait_for
from reading import Page
from synthetic_calls import make_call
from synthetic_media import record_sound
from synthetic_results import RELAY, ResultsFolder

from curvecall_analysis._plots import kinds
from curvecall_analysis._plots.selection import PlotOptions
from curvecall_analysis.analyze import analyze

pytestmark = pytest.mark.slow

SEAL_MS = {"ecies": 1, "ecies:point=compressed:mode=ctr": 2, "hpke": 3, "srtp": 0.02, "sframe": 0.1}
WIDTHS = 390, 1366, 1920
DIALOGS = "document.querySelectorAll('dialog').length"
MEDIA_FILE = "/a folder/with  two spaces/it's--" + "long-" * 30 + ".wav"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = ResultsFolder(tmp_path_factory.mktemp("run"), suite=list(SEAL_MS), media=[MEDIA_FILE])
    for link in ("wifi", "3g"):
        for suite, ms in SEAL_MS.items():
            calls = (make_call(5, seal_ms=ms * factor) for factor in (1, 1.001))
            folder.arm(*calls, label=f"{suite}/{link}", suite=suite, link=link, link_record=RELAY)
    for trial, rate in (("001", 8000), ("003", 16_000)):
        record_sound(folder.path / "trials" / trial, seconds=1, rate=rate)
    with pytest.MonkeyPatch.context() as patch, left_empty(r".*\.(png|pdf)"):
        patch.setattr(kinds, "_KINDS", [k for k in kinds._KINDS if k.name == "delay_time"])
        return analyze([folder.path], folder.path, plots=PlotOptions()).report


@pytest.fixture(scope="module")
def tab(report, tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as tab:
        tab.open(report)
        yield tab


def text_of(pdf):
    pdftotext = shutil.which("pdftotext") or unavailable("pdftotext is not installed")
    return subprocess.check_output([pdftotext, "-raw", "-", "-"], input=pdf).decode()


@pytest.fixture(scope="module")
def printed(tab):
    tab.emulate(1366, media="print")
    return text_of(tab.page.pdf(format="A4"))


def check_layout(tab):
    layout = tab.layout()
    assert layout["hidden"] == []
    assert len(layout["plots"]) == 3
    assert min(layout["smallest"], *layout["plots"]) >= 0.8 * layout["body"]


def check_every_figure_is_printed(printed, report):
    """A row may be broken over lines, but its numbers keep their order."""
    numbers = re.compile(r"\d+\.\d+")
    on_paper = " ".join(numbers.findall(printed))
    rows = [" ".join(numbers.findall(row)) for row in Page(report).rows]
    assert len(rows) > 200
    assert [row for row in rows if row not in on_paper] == []


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize(
    ("width", "media"), [*((width, "screen") for width in (*WIDTHS, 700)), (A4_TEXT_PX, "print")]
)
def test_nothing_is_hidden_or_too_small(tab, width, theme, media):
    tab.emulate(width, theme, media)
    check_layout(tab)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_firefox_lays_it_out_enlarges_a_plot_and_prints_it(report, theme, tmp_path):
    with firefox(tmp_path, theme) as tab:
        tab.open(report)
        for width in WIDTHS:
            tab.emulate(width)
            check_layout(tab)
        paper = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        assert paper == {"light": "rgb(255, 255, 255)", "dark": "rgb(20, 20, 20)"}[theme]
        tab.evaluate("document.querySelector('.plot').click()")
        assert tab.evaluate(DIALOGS) == 1
        tab.press_escape()
        wait_for(lambda: not tab.evaluate(DIALOGS))
        if theme == "dark":
            check_every_figure_is_printed(text_of(tab.pdf()), report)


@pytest.mark.parametrize("width", [1366, 1920])
def test_the_first_screen_has_the_answer_and_the_figure(tab, width):
    tab.emulate(width)
    tab.evaluate("scrollTo(0, 0)")
    for selector in (".answer", "#answer .plot"):
        assert tab.page.locator(selector).bounding_box()["y"] < 200
    assert "Typical delay and typical jitter" in tab.page.get_attribute("#answer img", "alt")


def test_starting_one_sound_stops_the_other(tab):
    tab.page.click("h1")  # a browser plays nothing before the reader has acted
    paused = tab.evaluate("""(async () => {
        const [first, second] = document.querySelectorAll("audio");
        for (const sound of [first, second]) Object.assign(sound, {muted: true, loop: true});
        await first.play();
        await second.play();
        const found = [first.paused, second.paused];
        second.pause();
        return found;
    })()""")
    assert paused == [True, False]


@pytest.mark.parametrize(("width", "label"), [(390, '"Typical jitter (ms)"'), (1366, "none")])
def test_a_figure_has_its_heading_beside_it_where_its_table_would_not_fit(tab, width, label):
    tab.emulate(width)
    cell = """document.querySelector('[data-label="Typical jitter (ms)"]')"""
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
@pytest.mark.parametrize("closing", ["Escape", "tap"])
def test_a_plot_opens_when_tapped_and_closes_again(tab, width, closing):
    tab.emulate(width)
    before = tab.layout()["plots"][1]
    tab.page.click(".plots .plot")
    assert tab.layout()["plots"][-1] > 1.15 * before
    tab.page.click("dialog") if closing == "tap" else tab.page.keyboard.press(closing)
    wait_for(lambda: not tab.evaluate(DIALOGS))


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
    assert "srtp had the least typical added delay (0.520 ms)" in tab.evaluate("answer.innerText")
    assert {"Plots", "Listen"} <= set(tab.page.locator("nav a").all_inner_texts())


def test_every_link_leads_somewhere(tab):
    targets = tab.evaluate("[...document.links].map(link => link.hash.slice(1)).filter(Boolean)")
    assert set(targets) <= set(
        tab.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    )


def test_every_figure_is_printed(printed, report):
    check_every_figure_is_printed(printed, report)


def test_the_command_copied_from_paper_runs_once_and_whole(printed, tmp_path):
    command = re.search(r"^\./curvecall run (?:.*\\\n)+.*", printed, re.M)[0]
    (tmp_path / "curvecall").write_text("#!/bin/sh\nprintf '%s\\n' \"$@\"\n")
    (tmp_path / "curvecall").chmod(0o755)
    words = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True).splitlines()
    given = list(pairwise(words))
    assert {("--seed", "7"), ("--media", MEDIA_FILE), ("--playout", "60")} <= set(given)
    assert [value for flag, value in given if flag == "--suite"] == list(SEAL_MS)
