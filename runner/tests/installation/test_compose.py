"""What can be checked without a Docker engine."""

import json
import os
import shutil
import subprocess
from pathlib import PurePosixPath

import pytest
from product import ROOT, need

from curvecall_analysis.format.settings import SETTINGS, WATCH_PORT


def services(*options, **environment):
    plugin = (
        shutil.which("docker")
        and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    compose = ["docker", "compose"] if plugin else [need("docker-compose")]
    command = [*compose, *options, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | environment))[
        "services"
    ]


def test_every_setting_reaches_the_client():
    variables = {name.upper(): f"a {name}" for name in ("experiment", "resume", *SETTINGS)}
    variables["WATCH_PORT"] = "8000"  # Compose itself reads this one
    assert services(**variables)["client"]["environment"].items() >= variables.items()


@pytest.mark.parametrize(
    ("watch", "port", "published"), [("", "8000", None), ("true", "", None), ("1", "8000", "8000")]
)
def test_the_live_page_is_on_loopback_and_on_a_free_port_unless_asked(watch, port, published):
    every = services("--profile", "*", WATCH=watch, WATCH_PORT=port)
    [only] = [each for service in every.values() for each in service.get("ports", ())]
    assert every["client"]["ports"] == [only]
    assert (only["host_ip"], only["target"]) == ("127.0.0.1", WATCH_PORT)
    assert only.get("published") == published


def test_a_line_in_dot_env_swaps_the_curve(tmp_path):
    (tmp_path / ".env").write_bytes(b"CURVE=P-384\r\n")
    assert services("--env-file", tmp_path / ".env")["client"]["environment"]["CURVE"] == "P-384"


def test_only_the_link_and_the_users_own_commands_have_any_privilege():
    all_services = services("--profile", "*")
    assert {"server", "link", "client", "analysis"} <= all_services.keys()
    for name, service in all_services.items():
        assert service.get("cap_add") == (["NET_ADMIN"] if name == "link" else None)
        assert not service.get("privileged")
        assert ("security_opt" in service) == (name == "commands")
        assert "docker.sock" not in json.dumps(service)


def test_only_the_browsers_own_image_has_one():
    every = services("--profile", "*")
    assert [name for name, each in every.items() if each["build"].get("args")] == ["browser"]
    assert every["browser"]["environment"]["ENDPOINT"] == "browser"
    assert "browser" not in services()


def test_everything_that_the_dockerfile_copies_is_in_the_context():
    """Docker 20.10 enters an excluded folder only for an exception that names it in full."""
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    exclusions = [rule for rule in rules if rule and rule[0] not in "!#"]
    assert exclusions == ["*", "**/__pycache__"], "this test knows no other exclusions"
    exceptions = [rule[1:] for rule in rules[rules.index("*") :] if rule.startswith("!")]
    steps = (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines()
    copies = [step.split() for step in steps if step.startswith("COPY ") and "--from" not in step]
    sources = [word for words in copies for word in words[1:-1] if not word.startswith("--")]
    assert "pom.xml" in sources
    for source in sources:
        assert (ROOT / source).exists(), source
        assert any(map(PurePosixPath(source).is_relative_to, exceptions)), source
