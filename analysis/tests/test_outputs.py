"""The files that analyze() writes, read as a user would."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from browser import chromium
from drawing import left_empty
from matplotlib import font_manager
from matplotlib.figure import Figure
from product import unavailable
from reading import Page, svg_text
from synthetic_calls import make_call, shaper_counts
from synthetic_media import record_sound, record_video
from synthetic_results import AUDIO, IDEAL, NETEM, RELAY, VIDEO, ResultsFolder

import curvecall_analysis
from curvecall_analysis._errors import ResultsError
from curvecall_analysis._look.arms import PALETTE
from curvecall_analysis._metrics.declarations import METRICS
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._plots import kinds
from curvecall_analysis._plots.fonts import fonts_for
from curvecall_analysis._plots.selection import PlotOptions
from curvecall_analysis._report.caveats import caveats
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis.analyze import analyze
from curvecall_analysis.style import save, styled

PROMISED_HEADER = (
    "arm,curve,suite,engine,media,link,trials,packets_sent,packets_received,loss_pct,rejected,"
    "delay_mean_ms,delay_p50_ms,delay_p99_ms,added_delay_ms,paper_delay_ms,jitter_ms,"
    "seal_mean_us,open_mean_us,overhead_bytes,packets_per_s,wire_kbps,arrival_jitter_ms,"
    "jitter_mad_ms,link_jitter_ms,network_mean_ms,frame_delay_mean_ms,frame_jitter_ms,"
    "frames_sent,frames_complete,duplicates,reordered,strangers,trials_failed,saturated,shaper,"
    "shaper_dropped,queue_dropped,clock_bound_ms,overflowed,constant_time,"
    "packets_precomputed,real_path,setup_ms,weak,lateness_mean_ms,queue_mean_ms,pdv_p99_ms,"
    "ipdv_p99_ms,late,loss_bursts,loss_burst_mean,loss_burst_max,r_factor,mos,frames_shown,"
    "freezes,frozen_ms,payload_kbps,timer_error_p99_ms,gc_ms,server_cpu_us,client_cpu_us,"
    "others_cores,stalled,stall_max_ms,trials_outside_model,trials_rerun"
)
PROMISED_TRIAL_HEADER = (
    "arm,trial,block,delay_mean_ms,added_delay_ms,paper_delay_ms,lateness_mean_ms,seal_mean_us,"
    "network_mean_ms,queue_mean_ms,open_mean_us,frame_delay_mean_ms,jitter_ms,arrival_jitter_ms,"
    "jitter_mad_ms,link_jitter_ms,frame_jitter_ms,loss_pct,r_factor,mos,frozen_ms,overhead_bytes,"
    "packets_per_s,wire_kbps,payload_kbps,setup_ms,gc_ms,server_cpu_us,client_cpu_us,others_cores,"
    "saturated,stalled,stall_max_ms,outside_model"
)
COLUMNS = {metric.key: metric.value.dtype for metric in METRICS if metric.value.of_arm}
PLOT_KINDS = (
    "delay_time",
    "delay_distribution",
    "delay_added",
    "jitter_time",
    "jitter_distribution",
    "delay_parts",
    "delay_cdf",
    "jitter_ipdv",
    "jitter_pdv",
    "late_loss",
)


def csv_rows(folder):
    with (folder / "summary.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Two hosts; a good arm, a saturated one, one that failed, and video."""
    folder = ResultsFolder(tmp_path_factory.mktemp("results"), two_clocks=True)
    link = shaper_counts(3, 1)
    folder.arm(make_call(lost=[4], link=link), curve="EW256357", link_record=RELAY)
    record_sound(folder.path / "trials" / "001", seconds=1)
    folder.arm(make_call(seal_ms=25, link=link), curve="P-521", link_record=RELAY)
    folder.arm(curve="P-384", link_record=RELAY).trial(None, "failed", "no answer\nin 5 s")
    folder.arm(make_call(video_packets=3), curve="EW256357", media_record=VIDEO)
    record_video(folder.path / "trials" / "004", frames=50)
    return folder.path


@pytest.fixture(scope="module")
def analysed(results):
    out = results / "new" / "out"
    return analyze([results], out, plots=None), out


@pytest.fixture(scope="module")
def drawn(results):
    with left_empty(r"(?!delay_(cdf|parts)_audio).*\.(png|pdf)"):
        return analyze([results], results / "drawn"), results / "drawn"


def test_the_trials_and_comparisons_keep_their_promised_order(analysed):
    assert (analysed[1] / "trials.csv").read_text().startswith(PROMISED_TRIAL_HEADER)
    metrics = pd.read_csv(analysed[1] / "comparisons.csv")["metric"]
    assert list(metrics[:3]) == ["delay_mean_ms", "added_delay_ms", "jitter_ms"]


def test_the_csv_keeps_its_promised_columns_and_matches_the_frame(analysed):
    analysis, out = analysed
    assert (out / "summary.csv").read_text().startswith(PROMISED_HEADER)
    pd.testing.assert_frame_equal(pd.read_csv(out / "summary.csv", dtype=COLUMNS), analysis.summary)
    good, saturated, _, _ = csv_rows(out)
    assert (good["packets_received"], good["delay_mean_ms"]) == ("49", "11.500000")
    assert (good["saturated"], saturated["saturated"]) == ("false", "true")


def test_an_arm_without_trials_has_a_row_with_empty_figures(analysed):
    filled = {name: cell for name, cell in csv_rows(analysed[1])[2].items() if cell}
    assert list(filled) == [
        *list(COLUMNS)[:6],
        "trials",
        "trials_failed",
        "shaper",
        "real_path",
        "weak",
        "trials_rerun",
        "client_slowdown",
        "server_slowdown",
        "call",
        "parties",
        "trials_planned",
        "trials_ruined",
        "repair",
        "endpoint",
    ]
    assert (filled["trials"], filled["trials_failed"]) == ("0", "1")


def test_the_notes_name_what_was_left_out_and_what_saturated(analysed):
    left_out, saturated, outside_model = analysed[0].notes
    assert left_out == "Trial 003 (P-384 audio) was left out: it failed: no answer in 5 s."
    assert saturated.startswith("P-521 audio is saturated")
    assert outside_model.startswith("The R and MOS of P-521 audio are outside the E-model")


@pytest.mark.slow
def test_every_group_has_every_plot_in_every_format(drawn):
    stems = [f"{kind}_{group}" for kind in PLOT_KINDS for group in ("audio_wifi", "video_ideal")]
    stems += ["overview", "cost_bytes_audio_wifi", "loss_bursts_audio_wifi"]
    stems += [
        "frame_delay_video_ideal",
        "frame_data_rate_video_ideal",
        "frame_delivery_video_ideal",
    ]
    assert {file.name for file in (drawn[1] / "plots").iterdir()} == {
        f"{stem}.{suffix}" for stem in stems for suffix in ("png", "svg", "pdf", "csv")
    }


@pytest.mark.slow
def test_a_pdf_embeds_its_font_as_truetype(drawn):
    pdf = (drawn[1] / "plots" / "delay_cdf_audio_wifi.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


@pytest.mark.slow
def test_a_plots_data_has_the_known_answers(drawn):
    def data(stem):
        return pd.read_csv(drawn[1] / "plots" / f"{stem}.csv")

    parts = data("delay_parts_audio_wifi")
    assert parts.iloc[0, 1:].tolist() == pytest.approx([0, 1, 10, 0, 0.5, 11.5], abs=1e-5)
    assert parts["delay_ms"].tolist() == pytest.approx(
        drawn[0].summary["delay_mean_ms"][:2].tolist()
    )
    assert data("loss_bursts_audio_wifi")["bursts"].tolist() == [1, 0]
    frames = data("frame_delay_video_ideal")
    assert frames["frame"].tolist() == list(range(1, 51))
    assert frames["mean_ms"].tolist() == pytest.approx([13.5] * 50, abs=1e-5)
    assert set(data("frame_data_rate_video_ideal")["mean_kbps"]) == {3 * 1157 * 8 / 40}


@pytest.mark.slow
def test_chromium_shows_and_plays_the_report_without_an_error_or_a_request(drawn, tmp_path):
    report = drawn[0].report
    with chromium(tmp_path) as tab:
        tab.open(report)
        seconds = tab.evaluate("""Promise.all([...document.querySelectorAll("audio")].map(
            audio => new Promise((done, failed) => {
                audio.oncanplaythrough = () => done(audio.duration);
                audio.onerror = () => failed(audio.error.message);
                audio.preload = "auto";
                audio.load();
            })))""")
        widths = tab.evaluate(
            "[...document.querySelectorAll('.plot img')].map(i => i.naturalWidth)"
        )
        for width in (390, 1366):
            tab.emulate(width)
            layout = tab.layout()
            assert (layout["hidden"], len(layout["plots"])) == ([], 5)
            assert min(layout["plots"]) >= 0.8 * layout["body"]
    assert tab.complaints == []
    assert seconds == [1]
    assert sorted(widths) == [288] * 5 + [672] * 26
    own = ("data:", (report.parent / "excerpts").as_uri())
    assert [url for url in tab.requests if not url.startswith(own)] == [report.as_uri()]


@pytest.mark.slow
@pytest.mark.parametrize("kind", PLOT_KINDS)
def test_plots_mark_saturation_and_bound_only_one_way_figures(drawn, kind):
    text = svg_text(drawn[1] / "plots" / f"{kind}_audio_wifi.svg")
    assert "P-521 (saturated" in text
    assert "EW256357 (saturated" not in text
    assert "P-384" not in text
    assert "(ms" in text
    assert ("± 10.001 ms" in text) == (kind.startswith("delay") and kind != "delay_added")


@pytest.mark.slow
def test_the_report_needs_only_its_own_excerpts(drawn):
    page = Page(drawn[0].report)
    assert sum(address.startswith("data:image/svg") for address in page.addresses) == 31
    assert "Its received.wav is missing or damaged" in page.text
    files = [address for address in page.addresses if not address.startswith(("data:", "#"))]
    assert all((drawn[1] / file).is_file() for file in files)
    assert sum(file.endswith((".pdf", ".csv")) for file in files) == 2 * 26
    assert not re.search(r"\b(nan|NaN|None|inf)\b", page.text)


def test_the_report_shows_the_figures_and_the_run(analysed):
    page = Page(analysed[0].report)
    delay = "11.500 ± 10.001"  # half the round trip and 2 ns, rounded up
    assert f"EW256357 1 {delay} {delay} {delay} 1.500 0.000 2.00 23.4" in page.rows
    assert "EW256357 50 49 0 1 49 0 0 0 0" in page.rows
    assert "EW256357 1 1.00 1 3 1 0" in page.rows
    assert "EW256357 300 900 41 2 1 132" in page.rows
    assert "003 P-384 audio it failed: no answer in 5 s" in page.rows
    for fact in ("ab" * 32, "resampled from", "loss 1%", "no netem", "Test CPU", "17.0.9"):
        assert fact in page.text
    assert "favours curves on such primes" in page.text


def test_every_table_of_figures_marks_saturation(analysed):
    rows = [row for row in Page(analysed[0].report).rows if re.match("P-521 (?!audio)", row)]
    assert len(rows) == 12
    assert all(row.startswith("P-521 saturated") for row in rows)


def test_a_run_with_no_good_trial_still_gets_a_report_that_says_why(tmp_path):
    ResultsFolder(tmp_path).arm().trial(None, "failed", "port in use")
    text = Page(analyze([tmp_path], tmp_path).report).text
    assert "No trial gave usable results" in text
    assert "port in use" in text


def test_a_server_that_nobody_called(tmp_path):
    ResultsFolder(tmp_path, written_by="serve")
    assert "No call was made" in Page(analyze([tmp_path], tmp_path).report).text
    assert (tmp_path / "summary.csv").read_text() == ",".join(COLUMNS) + "\n"


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.usefixtures("svg_only")
def test_a_call_of_one_packet_has_no_plot_that_needs_two(tmp_path):
    ResultsFolder(tmp_path).arm(make_call(1))
    analyze([tmp_path], tmp_path)
    kinds = {file.stem.removesuffix("_audio_ideal") for file in (tmp_path / "plots").iterdir()}
    assert set(PLOT_KINDS) - kinds == {"jitter_time", "jitter_distribution", "jitter_ipdv"}


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.usefixtures("svg_only")
def test_users_text_stays_text_in_the_page_and_the_plots(tmp_path):
    name = r"_<script>$\x$日本"
    folder = ResultsFolder(tmp_path).arm(make_call(), curve=name, media=f"{name}\x07")
    folder.trial(None, "failed", "<iframe>")
    page = Page(analyze([tmp_path], tmp_path).report)
    assert (page.scripts, "iframe" in page.tags) == (1, False)
    assert name in page.text
    for file in [tmp_path / "plots" / f"{kind}_script-x_ideal.svg" for kind in PLOT_KINDS]:
        assert svg_text(file).count(name) == 2
    with styled():  # the other formats take a glyph that the font lacks too
        figure = Figure()
        figure.add_subplot(title=name, xticks=[], yticks=[])
        save(figure, tmp_path / "name")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", "\tx", "\rx", '=a,"b"\nc'])
def test_a_name_never_becomes_a_formula(name, tmp_path):
    ResultsFolder(tmp_path).arm(label=name, media=name)
    analysis = analyze([tmp_path], tmp_path)
    [row] = csv_rows(tmp_path)
    assert row["arm"] == row["media"] == f"'{name}"
    assert analysis.summary["arm"][0] == name


def caveats_of(folder):
    [group] = group_arms(measure_experiment([folder.path]).arms)
    return " ".join(caveats(group))


@pytest.mark.parametrize(
    ("link", "second_arms_trials", "expected"),
    [
        (RELAY, 2, "gave the arms the same trace"),
        (RELAY, 1, "not known to have had the same traces"),
        (NETEM, 2, "did not get the same trace"),
        (IDEAL, 2, "No shaper ran"),
    ],
)
def test_whether_the_arms_got_the_same_trace(link, second_arms_trials, expected, tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, trials in (("A", 2), ("B", second_arms_trials)):
        calls = [make_call(link=shaper_counts(shaper=link.shaper)) for _ in range(trials)]
        folder.arm(*calls, curve=curve, link_record=link)
    assert expected in caveats_of(folder)


@pytest.mark.parametrize(
    ("engines", "generic", "mixed"),
    [
        (("generic", "generic"), True, False),
        (("generic", "tuned"), True, True),
        (("tuned", "none"), False, False),
    ],
)
def test_engine_caveats_appear_only_when_they_apply(engines, generic, mixed, tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, engine in zip("AB", engines, strict=True):
        folder.arm(make_call(), curve=curve, engine=engine)
    assert ("Bouncy Castle" in caveats_of(folder)) == generic
    assert ("implementations, not curves" in caveats_of(folder)) == mixed


def modules_loaded_by(code):
    command = [sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_the_runner_can_import_the_format_and_errors_without_the_heavy_libraries():
    loaded = modules_loaded_by("from curvecall_analysis.format import folder, records")
    assert not {"numpy", "pandas", "matplotlib", "scipy"} & loaded


def test_an_analysis_without_plots_loads_no_slow_library(tmp_path):
    folder = ResultsFolder(tmp_path).arm(make_call(), make_call(seal_ms=2), curve="A")
    folder.arm(make_call(), make_call(), curve="B")
    loaded = modules_loaded_by(
        "import pathlib, curvecall_analysis.progress\n"
        "from curvecall_analysis.analyze import analyze\n"
        f"folder = pathlib.Path({str(tmp_path)!r}); analyze([folder], folder, plots=None)"
    )
    assert not {"matplotlib", "pandas", "scipy.optimize", "scipy.stats"} & loaded
    assert "inconclusive" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_only_label_and_width_change_no_figure(tmp_path, draw_only):
    draw_only("differences", "delay_cdf")
    folder = ResultsFolder(tmp_path)
    for seal_ms, curve in enumerate(("A", "Bee", "Cee"), start=1):
        folder.arm(make_call(seal_ms=seal_ms), make_call(seal_ms=1.1 * seal_ms), curve=curve)
    tables = [tmp_path / name for name in ("summary.csv", "comparisons.csv")]
    analyze([tmp_path], tmp_path, plots=None)
    before = [file.read_bytes() for file in tables]

    analyze([tmp_path], tmp_path, plots=PlotOptions(["bee"], 3.5), labels=["Bee==1+1", "A=Ours"])
    for name in ("summary.tex", "typical.tex"):
        assert "{Ours} & " in (tmp_path / name).read_text()
    assert [file.read_bytes() for file in tables] == before
    plots = tmp_path / "plots"
    text = svg_text(plots / "differences_audio_ideal.svg")
    assert "Difference from Ours" in text
    assert "=1+1" in text
    assert "Cee" not in text
    assert 'width="252pt"' in (plots / "delay_cdf_audio_ideal.svg").read_text()
    rows = (plots / "differences_audio_ideal.csv").read_bytes().splitlines()
    assert len(rows) == 7
    assert set(rows) <= set(before[1].splitlines())

    (plots / "delay_time_final.png").touch()
    draw_only("differences")
    analyze([tmp_path], tmp_path)
    assert {file.stem for file in plots.iterdir()} == {
        "delay_time_final",
        "differences_audio_ideal",
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"plots": PlotOptions(only=["A,Z"])},
            "--only names no arm: 'Z'. Valid: A, ecies, generic, B",
        ),
        ({"labels": ["Z=x"]}, "--label names no arm: 'Z'. Valid: A,"),
        ({"labels": ["A"]}, "takes NAME=TEXT"),
        ({"labels": ["A=B"]}, "would call two arms"),
        ({"plots": PlotOptions(width_in=88)}, "in inches"),
        ({"plots": PlotOptions(width_in=float("nan"))}, "in inches"),
    ],
)
def test_a_wrong_plot_option_is_refused_before_anything_is_written(options, message, tmp_path):
    ResultsFolder(tmp_path).arm(make_call(), curve="A").arm(make_call(), curve="B")
    with pytest.raises(ResultsError, match=message):
        analyze([tmp_path], tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_first_figure_has_each_arms_typical_figures_with_students_interval(tmp_path, draw_only):
    draw_only("overview")
    folder = ResultsFolder(tmp_path)
    for media, packets in ((AUDIO, None), (VIDEO, 1)):
        calls = (make_call(5, video_packets=packets, seal_ms=ms) for ms in (1, 1.1, 1.2))
        folder.arm(*calls, media_record=media)
    analyze([tmp_path], tmp_path)
    data = pd.read_csv(tmp_path / "plots" / "overview.csv")
    assert data["metric"].tolist() == ["typical_delay_ms", "typical_jitter_ms"] * 2
    half = 4.303 * 0.1 / 3**0.5
    assert data.iloc[2, 2:].tolist() == pytest.approx([11.6, 11.6 - half, 11.6 + half], abs=0.001)
    assert svg_text(tmp_path / "plots" / "overview.svg").count("11.60 ") == 2


@pytest.mark.slow
@pytest.mark.parametrize("has_font", [True, False])
def test_japanese_is_drawn_or_a_note_names_a_font(has_font, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(kinds, "_KINDS", [])
    if not has_font:
        monkeypatch.setattr(font_manager, "findSystemFonts", list)
    elif fonts_for("日本").lack:
        unavailable("no font for Japanese is installed")
    ResultsFolder(tmp_path).arm(make_call(5))
    notes = analyze([tmp_path], tmp_path, labels=["P-256=日本"]).notes
    assert any("has 日 本" in note and "fonts-noto-cjk" in note for note in notes) != has_font
    assert any("LaTeX tables have code points for 日本" in note for note in notes)
    assert "findfont" not in caplog.text
    assert (b"LastResort" in (tmp_path / "plots" / "overview.pdf").read_bytes()) != has_font


def test_no_mark_on_an_excerpt_has_an_arms_colour():
    css = (Path(curvecall_analysis.__file__).parent / "templates" / "excerpts.css").read_text()
    marks = set(re.findall(r"fill: (#\w{6})", css.upper(), re.I))
    assert len(marks) == 4
    assert marks.isdisjoint(PALETTE)
