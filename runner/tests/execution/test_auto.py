"""Real runs that choose their own length."""

import json

import pytest
from product import Results, quickest, rows, run

CALLS = ("--media", "audio", "--link", "ideal", "--duration", 0.3)


@pytest.mark.slow
def test_a_run_stops_at_its_time_limit_and_resumes_until_it_has_an_answer(tmp_path):
    flags = ("--suite", "padding,padding:us=8000", "--margin", 1e-6, "--time-limit", "1s")
    results = run(tmp_path, *CALLS, *flags)
    assert results.manifest["stopping"]["ended"] == "time_limit"
    assert [trial["state"] for trial in results.manifest["trials"]] == ["done"] * 4
    assert "After 2 repeats" in results.stderr
    assert "The time limit ended the run early" in results.stdout
    spent = quickest("run", "--resume", results.folder, "--time-limit", "1.1s")
    assert "goes on if --time-limit is longer than both" in spent.stderr

    results.manifest["experiment"]["margin"] = 60_000  # so that even a busy host settles it
    (results.folder / "manifest.json").write_text(json.dumps(results.manifest))
    quickest("run", "--resume", results.folder, "--time-limit", "5m")
    manifest = Results(results.folder).manifest
    assert manifest["stopping"]["ended"] == "settled"
    assert len({trial["processes"] for trial in manifest["trials"]}) == len(manifest["trials"])
    found = {row["metric"]: row for row in rows(results.folder / "comparisons.csv")}
    assert found["typical_delay_ms"]["sequential"] == "true"
    planted = Results(results.folder).row(suite="padding:us=8000")
    assert float(planted["seal_mean_us"]) >= 8000
    assert float(planted["typical_added_delay_ms"]) >= 8
