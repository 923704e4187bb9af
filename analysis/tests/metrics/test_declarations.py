"""A metric is one declaration."""

import numpy as np
import pandas as pd
import pytest
from reading import Page
from synthetic_calls import make_call, only_at
from synthetic_results import ResultsFolder

from curvecall_analysis._metrics.declarations import METRICS, MS, REPORT_ONLY, SLOWER
from curvecall_analysis._metrics.metric import Compared, Metric, Terminal, mean, percentile
from curvecall_analysis.analyze import analyze


@pytest.fixture
def _one_more_metric():
    METRICS.append(
        Metric(
            "median_seal_ms",
            mean(lambda t: np.median(t.sent.seal_ms)),
            {"summary": (1.5, "Median seal")},
            MS,
            Compared(0, "median seal time", headline=True),
            Terminal(1.2, "seal", 1),
            worse=SLOWER,
        )
    )
    yield
    METRICS.pop()


@pytest.mark.usefixtures("_one_more_metric")
def test_a_new_metric_reaches_every_output(tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, seals_ms in (("A", (1, 1, 1)), ("B", (2.9, 3, 3.1))):
        calls = [make_call(seal_ms=only_at(0, 9, otherwise=ms)) for ms in seals_ms]
        folder.arm(*calls, curve=curve)
    analysis = analyze([tmp_path], tmp_path, plots=None)

    for name, values in (("summary", [1, 3]), ("trials", [1, 1, 1, 2.9, 3, 3.1])):
        last_column = pd.read_csv(tmp_path / f"{name}.csv").iloc[:, -1]
        assert (last_column.name, last_column.tolist()) == ("median_seal_ms", values)
    found = pd.read_csv(tmp_path / "comparisons.csv").iloc[0]
    assert (found.metric, found.difference, found.verdict) == ("median_seal_ms", 2, "higher")
    assert (found.ci_low, found.ci_high) == pytest.approx((1.752, 2.248), abs=0.001)

    page = Page(analysis.report)
    assert any(
        row.startswith("Median seal time (ms) +2.00 +1.75 to +2.25 higher") for row in page.rows
    )
    assert "Trials Median seal (ms) Mean delay" in page.text
    assert any(row.startswith("B 3 3.000 ") for row in page.rows)
    assert "{B} & 3 & 3.000 & " in (tmp_path / "summary.tex").read_text()
    assert next(iter(analysis.table.figures.items())) == ("seal\nms", ["1.0", "3.0"])


def test_no_two_metrics_share_a_key_or_a_place():
    metrics = [*METRICS, *REPORT_ONLY]
    taken = [metric.key for metric in metrics]
    taken += [(table, place) for metric in metrics for table, (place, _) in metric.tables.items()]
    roles = [*metrics, *(metric.without_media for metric in metrics if metric.without_media)]
    taken += [("compared", role.compared.place) for role in roles if role.compared]
    taken += [("terminal", role.terminal.place) for role in roles if role.terminal]
    assert [each for each in taken if taken.count(each) > 1] == []


def test_a_metric_without_a_value_for_each_trial_cannot_be_compared():
    with pytest.raises(ValueError, match="no value for each trial"):
        Metric("p90", percentile(90, lambda t: t.opened.delay_ms), compared=Compared(20, "p90"))


def test_a_metric_that_is_compared_must_declare_its_bad_direction():
    with pytest.raises(ValueError, match="which direction is worse"):
        Metric("seal", mean(lambda s: s.seal_mean_us), compared=Compared(20, "seal"))


def test_a_delay_or_a_jitter_has_one_name_in_the_verdicts_the_tables_and_the_terminal():
    compared = [(m, m.compared.name) for m in METRICS if m.compared]
    times = [(m, name) for m, name in compared if "delay" in name or "jitter" in name]
    assert {"delay", "jitter", "added delay"}.isdisjoint(name for _, name in times)
    assert len(times) > 10
    for metric, name in times:
        headings = [heading for _, heading in metric.tables.values()]
        headings += [metric.terminal.heading] if metric.terminal else []
        assert {each.removeprefix("= ").lower() for each in headings} == {name}
