"""`curvecall.run`, and the notebook that we ship."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from product import ROOT, children, command_of, wait_for, wait_for_media

import curvecall
from curvecall._common.errors import BadInput
from curvecall._experiment.loading import load_experiment
from curvecall._python.calling import _plain

COMMANDS = {"server_command": ["sleep", "1"], "client_command": ["sleep", "2"], "label": "mine"}
STATE = """
import gc, os, signal, tempfile
def state():
    handlers = [signal.getsignal(each) for each in signal.valid_signals()]
    folders = os.getcwd(), tempfile.gettempdir()
    return handlers, folders, dict(os.environ), os.sched_getaffinity(0), gc.get_threshold()
"""
BROKEN_BUDGET = """
before = state()
try:
    curvecall.run(suite="none", media="audio", link="ideal", duration=0.1, repeats=1, awake=True,
                  budget="audio:wire_kbps<45", quiet=True)
except curvecall.RunError as error:
    print(state() == before, len(error.results.packets), error)
"""


def experiment(file=None, allow_code=False, **arguments):
    plain = {name: _plain(name, value) for name, value in arguments.items()}
    return load_experiment(file, {"allow_code": allow_code}, json.loads(json.dumps(plain)))


def test_pythons_values_become_settings():
    found = experiment(
        arm=("none", {"suite": "srtp", "curve": "P-256", "engine": None, "label": "a, b"}),
        media=[Path("one, two.wav")],
        codec=np.array(["pcmu", "opus"]),
        repeats=np.int64(3),
        duration=np.float32(0.5),
        out=Path("here"),
        links={"train": {"down": "loss 1%"}},
        plots=True,
    )
    assert list(map(str, found.arm)) == ["none", "srtp@P-256 as a, b"]
    assert (found.media, found.codec) == (["one, two.wav"], ["pcmu", "opus"])
    assert (found.repeats, found.duration, found.out, found.plots) == (3, 0.5, "here", True)
    assert found.links["train"].down == "loss 1%"


def test_arguments_beat_the_environment_and_the_file(tmp_path, monkeypatch):
    file = tmp_path / "e.toml"
    file.write_text('seed = 1\nmtu = 900\nbudget = "mos>4"\n[links]\na = "loss 1%"\nb = "loss 2%"')
    monkeypatch.setenv("SEED", "2")
    found = experiment(file, seed=0, budget=[], links={"b": "loss 3%"})
    assert (found.seed, found.mtu, found.budget) == (0, 900, [])
    assert [each.netem for each in found.links.values()] == ["loss 1%", "loss 3%"]


def test_only_code_in_the_arguments_needs_no_permission(tmp_path, monkeypatch):
    assert experiment(arm=[COMMANDS]).arm[0].client_command[1:] == ("2",)
    assert experiment(suite=Path("libmine.so")).suite == ["libmine.so"]
    file = tmp_path / "e.toml"
    file.write_text("[[arm]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in COMMANDS.items()))
    with pytest.raises(curvecall.InputError, match="would run the command"):
        curvecall.run(file, out=tmp_path / "out")
    assert experiment(file, allow_code=True).arm[0].label == "mine"
    monkeypatch.setenv("ENGINE", "./libtheirs.so")
    with pytest.raises(BadInput, match="would run the library"):
        experiment(arm=[COMMANDS])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"curv": "P-256"}, "did you mean curve"),
        ({"suite": {"srtp", "ecies"}}, "suite takes text, numbers"),
        ({"allow_code": "no"}, "True or False"),
        ({"experiment": ["P-256"]}, "should be a path"),
        ({"resume": "results", "curve": "P-256"}, "leave out curve"),
    ],
)
def test_bad_input_raises_and_prints_nothing(arguments, words, capfd):
    with pytest.raises(curvecall.InputError, match=words):
        curvecall.run(**arguments)
    assert "curvecall:" not in "".join(capfd.readouterr())


def test_importing_it_loads_no_library():
    script = "import sys; from curvecall import run; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert {"curvecall", "numpy", "pydantic", "typer"} & set(loaded.split()) == {"curvecall"}


@pytest.mark.slow
def test_the_notebook_runs_in_a_kernel_and_leaves_it_as_it_was(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    monkeypatch.setenv("SEED", "1")
    notebook = nbformat.read(ROOT / "examples" / "ecies-against-srtp.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    settings, run, summary, _, plot, lost, _ = code
    settings.source += '\nseconds, repeats, losses = 0.4, 1, "20%"'
    notebook.cells += map(nbformat.v4.new_code_cell, (STATE, BROKEN_BUDGET))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    said = "".join(output.text for output in run.outputs if output.name == "stdout")
    assert "\r[##########----------] 2/2 " in said
    assert "Report: results/" in said
    assert "\x1b" not in said
    assert "ecies" in summary.outputs[0].data["text/html"]
    assert any("image/png" in output.get("data", ()) for output in plot.outputs)
    assert "20.0" in lost.outputs[0].data["text/plain"]
    broken = "".join(output.text for output in notebook.cells[-1].outputs)
    assert broken.startswith("True 5 the budget audio:wire_kbps<45 is broken by none/audio/ideal")


def descendants(pid):
    own = children(SimpleNamespace(pid=pid))
    return [*own, *(each for child in own for each in descendants(child))]


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_caller_that_is_interrupted_or_killed_leaves_no_process(tmp_path, ending):
    script = """
import signal, curvecall
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    curvecall.run(suite="none", media="audio", link="ideal", duration=200, repeats=1, out="out")
except KeyboardInterrupt:
    print("goes on", flush=True)
    input()
"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as caller:
        try:
            wait_for_media(tmp_path / "out", 1)
            started = descendants(caller.pid)
            assert sum(".jar" in command_of(pid) for pid in started) >= 2
            caller.send_signal(ending)
            if ending == signal.SIGINT:
                assert caller.stdout.readline() == b"goes on\n"
                assert not any(map(command_of, started))
            wait_for(lambda: not any(map(command_of, started)))
        finally:
            caller.kill()
    [trial] = json.loads((tmp_path / "out" / "manifest.json").read_text())["trials"]
    assert trial["state"] == "interrupted"
