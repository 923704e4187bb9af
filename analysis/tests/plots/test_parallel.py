import os
from functools import partial

import pytest

from curvecall_analysis._plots import parallel


@pytest.fixture(autouse=True)
def _three_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    monkeypatch.setattr(parallel.threading, "active_count", lambda: 1)


def test_every_job_runs(tmp_path):
    parallel.run_all([(tmp_path / str(number)).touch for number in range(7)])
    assert sorted(int(file.name) for file in tmp_path.iterdir()) == list(range(7))


@pytest.mark.parametrize("failing", range(3))
def test_a_jobs_error_reaches_the_caller_whichever_process_had_it(failing, tmp_path):
    files = [tmp_path / ("gone/plot" if number == failing else "plot") for number in range(3)]
    with pytest.raises(FileNotFoundError, match="gone"):
        parallel.run_all([partial(file.write_text, "") for file in files])
