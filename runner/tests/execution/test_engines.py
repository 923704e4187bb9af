"""The engines that need more than Java: in real calls, and on a host that cannot run them."""

import json

import pytest
from product import curvecall, refusal, run, unavailable

from curvecall._jvm.catalogue import catalogue, java_here

pytestmark = pytest.mark.slow


def test_each_brings_all_the_video_and_the_results_name_the_path(tmp_path):
    engines = ["native", "native-portable", "aws-lc"]
    for obstacle in filter(None, (catalogue().engine(name).obstacle for name in engines)):
        unavailable(obstacle)
    flags = ("--curve", "P-256", "--media", "video", "--link", "ideal", "--duration", 0.3)
    results = run(tmp_path, *flags, "--engine", ",".join(engines), "--repeats", 1)
    assert [row["engine"] for row in results.summary] == engines
    assert all(row["packets_received"] == row["packets_sent"] for row in results.summary)
    assert len({(results.trial(engine=e) / "received.mjpeg").read_bytes() for e in engines}) == 1
    path = results.manifest["server_host"]["native_path"]
    assert java_here().paths[f"native-{path}"] == path
    report = (results.folder / "report.html").read_text()
    assert f"The native engine took its {path} path." in report
    assert "compare implementations, not curves" in report


def test_aws_lc_is_refused_where_it_would_give_other_keys(tmp_path):
    flags = ("run", "--engine", "aws-lc")
    assert "EW256357 has no aws-lc engine" in refusal(*flags, cwd=tmp_path)
    assert "needs the whole shared point" in refusal(
        *flags, "--curve", "P-256", "--suite", "ecies:secret=point", cwd=tmp_path
    )


@pytest.mark.parametrize(
    ("file", "reason"), [("native.txt", "no compiler"), ("native.so", "its library does not load")]
)
def test_without_the_library_all_else_works_and_the_reason_is_given(tmp_path, file, reason):
    (tmp_path / file).write_text("no compiler\n")
    host = {"env": {"JAVA_TOOL_OPTIONS": f"-Dcurvecall.native.folder={tmp_path}"}, "cwd": tmp_path}
    line = refusal("run", "--engine", "native", **host)
    assert f"the native engine cannot run here: {reason}" in line
    findings = {
        each["check"]: each for each in json.loads(curvecall("doctor", "--json", **host).stdout)
    }
    assert findings["native engine"]["state"] == "limited"
    assert reason in findings["native engine"]["detail"]
    curves = json.loads(curvecall("curve", "list", "--json", **host).stdout)
    assert curves[0]["engines"] == ["tuned", "generic"]
