import pytest

from curvecall._experiment.loading import Experiment


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_the_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in (*Experiment.model_fields, "experiment", "resume", "call_key"):
            patch.delenv(name.upper(), raising=False)
        # It is most of a short trial. Tests of timing ask for it.
        patch.setenv("WARMUP", "false")
        # So is drawing. Tests of plots ask for it.
        patch.setenv("PLOTS", "false")
        # Two tests at once would pin their calls to the same cores. Tests of it ask for it.
        patch.setenv("AWAKE", "false")
        # On a busy host, any trial might run again. Tests of that ask for it.
        patch.setenv("RERUN", "false")
        yield
