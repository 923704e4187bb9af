import os
import shlex
import shutil

import pytest
from command_arms import need_namespaces
from product import need, stand_in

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


@pytest.fixture(autouse=True, scope="module")
def _only_the_quick_compiler(request, tmp_path_factory):
    """The optimising one takes a quarter of a short call's CPU time, and comes too late to help."""
    java = shutil.which("java")
    with pytest.MonkeyPatch.context() as patch:
        is_on_the_path = java and "JAVA_HOME" not in os.environ
        if is_on_the_path and not request.node.get_closest_marker("optimised"):
            script = f'exec {shlex.quote(java)} -XX:TieredStopAtLevel=1 "$@"'
            patch.setenv("PATH", stand_in(tmp_path_factory.mktemp("java"), "java", script)["PATH"])
        yield


@pytest.fixture(scope="session")
def alone():
    """The words that put a browser's run in a network namespace that has only loopback."""
    need("chromium")
    need_namespaces()
    return [need("unshare"), "-Urn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
