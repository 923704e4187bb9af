"""The command in a report's method really repeats the run."""

import html
import json
import re
import shlex
import subprocess

import pytest
from fake_endpoints import fake_endpoints
from product import LAUNCHER, Results, refusal, run

from curvecall._experiment.curves import flat, read_curves

pytestmark = pytest.mark.slow

EXPERIMENT = """
curve = "it's a curve.json"
media = "audio"
link = "my 'train'"
duration = 0.1
repeats = 1
control = true
margin = 0.25

[links."my 'train'"]
description = 'a "quoted" $word, 100% \\ text'
netem = "delay 2ms"
up = ""
"""


def test_the_reports_command_gives_the_same_plan(tmp_path):
    (tmp_path / "it's a curve.json").write_text(json.dumps(flat(*read_curves("P-256"))))
    (tmp_path / "first.toml").write_text(EXPERIMENT)
    with fake_endpoints():
        first = run(tmp_path, "first.toml", cwd=tmp_path)
    assert not (first.folder / "plots").exists()
    (tmp_path / "first.toml").unlink()

    page = (first.folder / "report.html").read_text()
    command = html.unescape(re.search('<pre class="command">(.*?)</pre>', page, re.S)[1])
    command = command.replace("./curvecall", shlex.quote(LAUNCHER))
    subprocess.run(["sh", "-c", f"{command} --out again"], cwd=tmp_path, check=True)

    def plan(manifest):
        order = [(trial["id"], trial["link_seed"]) for trial in manifest["trials"]]
        settings = manifest["experiment"] | {"shaper": manifest["shaper"]}
        return order, settings, manifest["arms"], manifest["links"], manifest["media"]

    assert plan(Results(tmp_path / "again").manifest) == plan(first.manifest)
    assert "Valid: " in refusal("analyze", first.folder, "--plots", "--only", "nobody")
