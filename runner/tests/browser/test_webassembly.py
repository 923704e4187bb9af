"""Building the WebAssembly, and what its instructions do with a secret."""

import os
import shutil
import subprocess
from base64 import b64decode
from functools import partial
from pathlib import Path

import pytest
from product import need, stand_in, unavailable

from curvecall._common.errors import BadInput
from curvecall._execution.browser import webassembly
from curvecall._execution.browser.keys import cipher_specs
from curvecall._execution.browser.webassembly import engine_file, obstacle_to_webassembly

pytestmark = pytest.mark.slow


@pytest.fixture
def compiler():
    if obstacle := obstacle_to_webassembly():
        unavailable(obstacle)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cipher_specs("ecies", "P-256")  # starts Java while it is on the PATH


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(
    ("script", "said"),
    [
        (None, "needs a compiler for WebAssembly, but there is no clang on the PATH: install"),
        ("exit 1", "but this clang cannot make WebAssembly: install clang and lld"),
        (
            '[ "$2" != -c ] || { printf "In a.c\\na.c: error: no\\n" >&2; exit 1; }',
            "a.c: error: no",
        ),
    ],
)
def test_a_missing_or_failing_compiler_gives_one_line(tmp_path, monkeypatch, script, said):
    monkeypatch.setenv("PATH", stand_in(tmp_path, "clang", script)["PATH"] if script else "")
    with pytest.raises(BadInput, match=said) as refusal:
        engine_file("P-256")
    assert "\n" not in str(refusal.value)
    assert not list(tmp_path.rglob("*.wasm"))


@pytest.mark.usefixtures("compiler", "empty_cache")
def test_a_cache_that_cannot_be_written_gives_one_line():
    Path(os.environ["XDG_CACHE_HOME"]).write_text("a file")
    with pytest.raises(BadInput, match=r"Not a directory\. Set XDG_CACHE_HOME"):
        engine_file("P-256")


@pytest.mark.usefixtures("compiler")
def test_a_module_is_kept_until_a_source_changes(tmp_path, monkeypatch):
    module = engine_file("EW256357")
    sources = shutil.copytree(webassembly.C_SOURCES, tmp_path / "c")
    monkeypatch.setattr(webassembly, "C_SOURCES", sources)
    monkeypatch.setenv("PATH", stand_in(tmp_path, "clang", "exit 1")["PATH"])
    assert engine_file("EW256357") == engine_file("X25519") == module
    with (sources / "model/ladder.h").open("a") as source:
        source.write("\n")
    with pytest.raises(BadInput, match="needs a compiler"):
        engine_file("EW256357")


def under_valgrind(folder, curve):
    """Gives a function that runs the module, and returns Valgrind's complaints.

    Without optimisation, each of its branches and selects is a jump in the translation.
    """
    if subprocess.check_output([need("wasm2c"), "--version"]).strip() != b"1.0.32":
        unavailable("secret_scalars.c uses the names of wasm2c 1.0.32, as Debian 12 has it")
    run = partial(subprocess.run, cwd=folder, check=True, stdout=subprocess.PIPE)
    run(["wasm2c", engine_file(curve), "--module-name=engine", "-o", "engine.c"])
    driver = Path(__file__).with_name("secret_scalars.c")
    run([need("clang"), "-O0", "-w", "-I.", driver, "engine.c", "-lwasm-rt-impl", "-lm"])
    _, spec = cipher_specs("ecies", curve)
    names = ("description", "base_point", "public_key", "private_key")
    parts = [b64decode(spec[name]) for name in names]

    def complaints(*arguments):
        command = [need("valgrind"), "--quiet", "./a.out", str(len(parts[0])), *arguments]
        done = run(command, input=b"".join(parts), stderr=subprocess.PIPE)
        half = len(done.stdout) // 2
        assert done.stdout[:half] == done.stdout[half:] != bytes(half)
        return done.stderr.decode()

    return complaints


@pytest.mark.usefixtures("compiler")
def test_no_scalar_reaches_a_branch_a_select_or_an_address(tmp_path):
    complaints = under_valgrind(tmp_path, "EW256357")
    assert complaints() == ""
    assert "Conditional jump or move depends on uninitialised value" in complaints("and U")
