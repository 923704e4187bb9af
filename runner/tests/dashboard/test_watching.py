"""The live page in a browser, and `--watch` on real calls."""

import signal
import socket
from unittest.mock import patch

import numpy as np
import pytest
from browser import chromium
from fake_endpoints import fake_endpoints
from live_page import line_with, url_of
from product import PLAIN, Results, in_process, rows, run, start, wait_for
from synthetic_calls import make_call
from synthetic_results import ResultsFolder

from curvecall._dashboard.live_page import LivePage
from curvecall._execution.schedule.blocks import Schedule
from curvecall_analysis.progress import Progress

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
QUICK = ("--media", "audio", "--no-warmup", "--no-awake", "--no-rerun", "--no-plots")
LAYOUT = """new Promise((done) => requestAnimationFrame(() => done({
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  smallest: Math.min(...[...document.querySelectorAll("svg text, small, li")].map(
    (node) => parseFloat(getComputedStyle(node).fontSize))),
  cut: [...document.querySelectorAll("svg text")].filter((node) => {
    const [own, all] = [node, node.closest("svg")].map((each) => each.getBoundingClientRect());
    return own.left < all.left || own.right > all.right;
  }).length,
  paper: Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]),
})))"""


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(autouse=True)
def leave_the_page(tab):
    """A page left open would go on asking for its run's events during the next test."""
    yield
    tab.open("about:blank")


def texts(tab, selector):
    return tab.evaluate(f"[...document.querySelectorAll('{selector}')].map((n) => n.textContent)")


def wait_for_status(tab, words):
    wait_for(lambda: texts(tab, "#status")[0].startswith(words))


def open_calls(tab, page, folder):
    """Shows a folder's calls until the tab has drawn them."""
    manifest = folder.manifest
    with page.showing_the_calls(folder.path, manifest, Progress(folder.path, manifest), 0):
        tab.open(url := f"http://127.0.0.1:{manifest.watch_port}/")
        wait_for(lambda: texts(tab, ".figures"))
    return url


def check_page(tab, url):
    for width in (390, 1366):
        for theme in ("light", "dark"):
            tab.emulate(width, theme)
            layout = tab.evaluate(LAYOUT)
            assert (layout["overflow"], layout["cut"]) == (0, 0), (width, layout)
            assert layout["smallest"] >= 14
            assert (layout["paper"] < 128) == (theme == "dark")
    assert MARKUP in texts(tab, "#calls li")[-1]
    assert not texts(tab, "img")
    # It keeps asking a run that has ended, in case that is resumed.
    assert [each for each in tab.complaints if "net::ERR_CONNECTION" not in each] == []
    assert f"{url}events" in tab.requests
    assert all(each.startswith((url, "data:")) for each in tab.requests), tab.requests


def test_a_call_is_drawn_as_it_goes_and_outlasts_the_page(tab, tmp_path):
    def packets_drawn():
        legend = texts(tab, "#calls figure:last-child li")
        return int(legend[0].split()[-2]) if legend else 0

    out = tmp_path / "<b>out"
    flags = ("--arm", f"none as {MARKUP}", "--link", "delay 30ms loss 20%", "--duration", 300)
    with start("run", *QUICK, *flags, "--watch", "--watch-port", 0, "--out", out) as process:
        try:
            tab.open(url := url_of(process))
            first = wait_for(packets_drawn)
            wait_for(lambda: packets_drawn() not in (first, *range(60)))
            delay, _, _, loss = (each.split(": ")[-1].split() for each in texts(tab, "#calls li"))
            assert float(delay[1]) >= 30
            assert 0 < int(loss[0]) < int(loss[2])
            assert texts(tab, "#status") == [f"Repeat 1: calling with {MARKUP}."]
            assert len(texts(tab, "#calls path.line")) == 4
            check_page(tab, url)

            tab.open("about:blank")
            assert line_with("live page", process).startswith("The live page was closed.")
            tab.open(url)
            [log] = out.glob("trials/*/received.csv")
            logged = len(rows(log))
            wait_for(lambda: packets_drawn() and len(rows(log)) > logged)
        finally:
            process.send_signal(signal.SIGINT)
        [last_line] = process.stderr.read().splitlines()
    assert (process.returncode, last_line.split()[0]) == (130, "Interrupted.")
    wait_for(lambda: "The run was interrupted" in texts(tab, "#status")[0])
    assert f"--resume '{out}'" in texts(tab, "#status")[0]


def test_the_intervals_are_drawn_and_the_page_says_when_the_report_is_ready(tab, tmp_path):
    folder, noise = ResultsFolder(tmp_path), np.random.default_rng(1).normal(0, 0.01, 5)
    for link in "abcde":
        folder.arm(*(make_call(5) for _ in noise), label=f"old {link}", link=link)
        slower = (make_call(5, seal_ms=1.25 + each) for each in noise)
        folder.arm(*slower, label=f"new {link}", link=link, curve="P-384", title=MARKUP)
    with LivePage() as page:
        url = open_calls(tab, page, folder)
        page.report_is_written(has_failed=False)
        wait_for_status(tab, "The calls are over. Writing the report.")
    wait_for_status(tab, f"The report is ready: {tmp_path.as_uri()}/report.html")
    assert texts(tab, ".verdict") == ["higher", "higher", "equivalent"]
    assert f"{MARKUP} has higher typical delay than P-256, by 0.25" in texts(tab, "#answer li")[0]
    bars = tab.evaluate("document.querySelector('path.bar').getAttribute('d')").split("M")[1:]
    ends = [[float(point.split(",")[1]) for point in bar.split("L")] for bar in bars]
    lengths = [low - high for low, high in ends]
    assert len(lengths) == 4
    assert lengths[0] > lengths[-1] > 0
    check_page(tab, url)

    tab.evaluate("scrollTo(0, 500)")
    assert 0 <= tab.page.locator("#status").bounding_box()["y"] < 50 < tab.evaluate("scrollY")

    tab.evaluate("group.selectedIndex = 3; group.dispatchEvent(new Event('change'))")
    assert texts(tab, "h3") == ["audio (pcmu) on c"]


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (KeyboardInterrupt(), "The run was interrupted before it had a report. To write one: ./c"),
        (OSError("full"), "The report could not be written"),
    ],
)
def test_the_page_promises_no_report_that_will_not_come(tab, tmp_path, error, words):
    folder = ResultsFolder(tmp_path).arm(make_call(5))

    def run_and_fail():
        with LivePage() as page:
            open_calls(tab, page, folder)
            raise error

    with pytest.raises(type(error)):
        run_and_fail()
    wait_for_status(tab, words)


def test_an_open_tab_follows_a_resumed_run_on_its_port(tab, tmp_path):
    def interrupt(step, call):
        if step == "wait":
            tab.open(f"http://127.0.0.1:{Results(call.folder.parents[1]).manifest['watch_port']}/")
            wait_for(lambda: texts(tab, ".figures"))
            raise KeyboardInterrupt

    def await_the_tab(step, _):
        if step == "wait":
            wait_for_status(tab, "Repeat 1: calling")

    flags = (*PLAIN, *QUICK, "--duration", 0.2, "--watch", "--watch-port", 0)
    with fake_endpoints(on_step=interrupt):
        results = run(tmp_path, *flags, status=130)
    wait_for_status(tab, "The run was interrupted.")
    with fake_endpoints(on_step=await_the_tab):
        done = in_process("run", "--resume", results.folder)
    assert "Writing the report." in done.stderr
    wait_for_status(tab, "The report is ready: file:///")


def test_a_run_that_is_resumed_with_watch_on_a_taken_port_ends_and_says_so(tmp_path):
    with patch.object(Schedule, "run", side_effect=KeyboardInterrupt):
        results = run(tmp_path, *PLAIN, *QUICK, "--duration", 0.2, status=130)
    assert "Live page" not in results.stderr
    assert results.manifest["experiment"]["watch"] is False
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = {"WATCH_PORT": other.getsockname()[1]}
        done = in_process("run", "--resume", results.folder, "--watch", env=taken)
    assert f"cannot have port {taken['WATCH_PORT']}" in done.stderr
    assert "note: --watch was on" in done.stderr
    assert "--watch was on" in (results.folder / "report.html").read_text()
    assert results.row()["packets_received"] == "10"
