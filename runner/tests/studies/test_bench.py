"""The benchmark's choices and output. Its speed targets are not tests."""

import csv
import json
import zipfile
from collections import Counter

import pytest
from fake_endpoints import fake_endpoints
from product import ROOT, in_process, need, refusal, run

from curvecall._execution.agents.host import this_host
from curvecall._execution.agents.server import LocalServerAgent
from curvecall._jvm.catalogue import catalogue, java_here
from curvecall._studies.bench import measure
from curvecall._studies.bench.cases import select_cases
from curvecall._studies.bench.measure import error_of
from curvecall._studies.bench.tables import in_digits

pytestmark = pytest.mark.optimised


@pytest.fixture
def few_turns(monkeypatch):
    monkeypatch.setattr(measure, "_WARMUP_TURNS", 6)
    monkeypatch.setattr(measure, "QUICK", measure.QUICK._replace(turns=6))


def curves(*names):
    return [catalogue().curve(name) for name in names]


def engines_for(names, engines):
    return [(c.name, e) for c, e in catalogue().curve_engine_pairs(curves(*names), engines)]


@pytest.mark.parametrize(
    ("names", "here", "without_native"),
    [
        ("EW256357 P-256", "tuned tuned", "tuned tuned"),
        ("P-256 P-384", "native native", "bc-custom bc-custom"),
        ("EW256357 X25519 ephemeral", "native native native", "generic generic generic"),
        ("EW256357 B-571", "native generic", "generic generic"),
        ("B-571", "bc-custom", "bc-custom"),
    ],
)
def test_the_default_is_tuned_for_all_or_else_native_where_that_runs(
    names, here, without_native, monkeypatch
):
    assert [engine for _, engine in engines_for(names.split(), [])] == here.split()
    monkeypatch.setitem(java_here().obstacles, "native", "it has not been built")
    assert [engine for _, engine in engines_for(names.split(), [])] == without_native.split()


def test_best_gives_each_curve_its_own_fastest():
    assert engines_for(["P-256", "B-571"], ["best"]) == [
        ("P-256", "native"),
        ("B-571", "bc-custom"),
    ]


def test_a_server_without_the_native_engine_makes_the_default_plain_java(tmp_path, monkeypatch):
    lacking = this_host().model_copy(update={"native_path": None})
    monkeypatch.setattr(LocalServerAgent, "host", lambda _: lacking)
    flags = ("--curve", "P-256,P-384", "--media", "audio", "--link", "ideal", "--repeats", "1")
    with fake_endpoints():
        in_process("run", *flags, "--no-plots", "--out", tmp_path)
    arms = json.loads((tmp_path / "manifest.json").read_text())["arms"]
    assert [arm["engine"] for arm in arms] == ["bc-custom", "bc-custom"]


def test_curves_of_x_alone_have_no_signatures_and_no_steps():
    need("openssl")
    cases = select_cases(curves("X25519"), [], [], with_peers=True)
    own = [case for case in cases if case.curve == "X25519"]
    assert not {case.op for case in own} & {"add", "fixed-window", "ecdsa-sign", "ecdsa-verify"}
    engines = {case.engine for case in own if case.op == "multiply"}
    assert engines == {"native", "generic", "sunec", "openssl"}
    assert "X25519 has no ecdsa-sign" in refusal("bench", "--curve", "X25519", "--op", "ecdsa-sign")


@pytest.mark.parametrize(
    ("time_us", "text"), [(0.4974, "0.497"), (43.21, "43.2"), (12345.6, "12,346")]
)
def test_a_time_is_written_with_no_exponent(time_us, text):
    assert in_digits(time_us) == text


@pytest.mark.parametrize("command", ["run", "bench"])
def test_an_engine_that_a_curve_lacks_is_an_error(tmp_path, command):
    assert "P-384 has no tuned engine" in refusal(
        command, "--curve", "P-384", "--engine", "tuned", cwd=tmp_path
    )


def test_peers_run_where_they_have_the_operation():
    need("openssl")
    cases = select_cases(
        curves("ew256357", "p256"), ["tuned"], ["multiply", "seal"], with_peers=True
    )
    assert {(c.op, c.curve, c.engine) for c in cases if c.engine != "tuned"} == {
        ("multiply", "P-256", "sunec"),
        ("multiply", "P-256", "openssl"),
        ("seal", "EW256357", "bc-stock"),
        ("seal", "P-256", "bc-stock"),
    }
    assert {c.bytes for c in cases if c.op == "seal"} == {160, 1024}


def test_every_suite_is_timed_and_only_ecies_on_each_curve():
    cases = select_cases(curves("ew256357", "p256"), [], ["open"], with_peers=False)
    counts = Counter(c.suite for c in cases if c.bytes == 160)
    engines = sum(len(catalogue().usable_engines(each)) for each in curves("ew256357", "p256"))
    assert counts == {suite.name: 1 for suite in catalogue().suites} | {"ecies": engines}


def test_native_code_has_only_whole_multiplications(tmp_path):
    cases = select_cases(curves("ew256357"), ["native"], [], with_peers=False)
    assert {"multiply", "multiply-batch", "seal"} <= {case.op for case in cases}
    assert "native has none of these operations; it has: multiply, " in refusal(
        "bench", "--engine", "native", "--op", "add", cwd=tmp_path
    )


@pytest.mark.slow
def test_named_suites_are_timed_beside_their_peers():
    names = ["SRTP-GCM", "srtp-gcm", "hpke:kem=xwing", "ecies:point=compressed"]
    suites = [catalogue().suite(name) for name in names]
    cases = select_cases(curves("p256"), ["tuned"], [], suites, with_peers=True)
    assert {c.op for c in cases} == {"seal", "open"}
    assert [c.subject for c in cases if c.operation == "seal 160"] == [
        "srtp-gcm",
        "srtp-gcm, jitsi",
        "hpke:kem=x-wing",
        "ecies:point=compressed, P-256, tuned",
    ]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--suite", "hpke:kem=p384"), "Valid: p256, x25519, ml-kem-768, x-wing"),
        (("--suite", "ecies:kdf-input=secret"), "--allow-weak"),
        (("--suite", "ecies:point=compact"), "not for EW256357"),
        (("--suite", "srtp", "--op", "multiply"), "needs the operation seal or open"),
        (("--suite", "sframe", "--engine", "jitsi"), "jitsi"),
    ],
)
@pytest.mark.slow
def test_a_suite_that_cannot_be_timed_is_refused(tmp_path, flags, words):
    assert words in refusal("bench", *flags, cwd=tmp_path)


@pytest.mark.slow
def test_what_ran_by_allow_weak_is_marked():
    sound, weak = catalogue().suite("ecies"), catalogue().suite("ecies:tag=4")
    p256, p384 = curves("p256", "p384")
    chosen = [p256, p384.model_copy(update={"weak": True})]
    cases = select_cases(chosen, ["generic"], ["seal"], [sound, weak], with_peers=False)
    assert {c.subject for c in cases} == {
        "ecies, P-256, generic",
        "ecies, P-384, generic (insecure)",
        "ecies:tag=4, P-256, generic (insecure)",
        "ecies:tag=4, P-384, generic (insecure)",
    }


@pytest.mark.slow
@pytest.mark.usefixtures("few_turns")
def test_the_table_and_the_file_mark_what_ran_by_allow_weak(tmp_path):
    flags = ("--suite", "sframe:cipher=aes-128-ctr-hmac-sha256-32", "--op", "seal", "--quick")
    table = in_process("bench", *flags, "--allow-weak", "--out", tmp_path).stdout
    assert table.count("(insecure)") == 2
    assert [r["weak"] for r in json.loads((tmp_path / "bench.json").read_text())] == [True, True]
    rows = list(csv.DictReader((tmp_path / "bench.csv").read_text().splitlines()))
    assert [(row["bytes"], row["weak"]) for row in rows] == [("160", "true"), ("1024", "true")]
    latex = (tmp_path / "bench.tex").read_text()
    assert all(f"& {in_digits(float(row['mean_us']))} &" in latex for row in rows)


def test_the_error_is_a_t_interval_over_forks():
    assert error_of([[9, 11], [11, 11], [10, 14]]) == pytest.approx(4.3027 / 3**0.5, rel=1e-4)


@pytest.mark.slow
@pytest.mark.usefixtures("few_turns")
def test_bench_prints_json_and_draws_a_plot(tmp_path):
    need("openssl")
    flags = ("--curve", "P-256", "--engine", "tuned,openssl", "--op", "multiply", "--quick")
    own, peer = json.loads(in_process("bench", *flags, "--json", "--out", tmp_path).stdout)
    assert (own["op"], own["curve"], own["engine"], own["bytes"]) == (
        "multiply",
        "P-256",
        "tuned",
        None,
    )
    assert (own["suite"], own["weak"], peer["engine"]) == (None, False, "openssl")
    # Only the unit: microseconds, not a thousand times more or less.
    assert all(5 < each["mean_us"] < 5000 and each["error_us"] > 0 for each in (own, peer))
    assert (tmp_path / "plots" / "bench.png").stat().st_size > 5000


def test_jmh_stays_out_of_the_measured_jars():
    for jar, has_jmh in (("server", False), ("client", False), ("bench", True)):
        with zipfile.ZipFile(ROOT / "build" / "jars" / f"{jar}.jar") as archive:
            assert any("openjdk/jmh" in name for name in archive.namelist()) is has_jmh


@pytest.mark.slow
def test_a_precomputed_call_is_whole_and_the_results_say_what_ran(tmp_path):
    arms = ("--arm", "ecies@EW256357@best", "--arm", "ecies@P-384@bc-custom")
    flags = (*arms, "--media", "audio", "--link", "ideal")
    results = run(tmp_path, *flags, "--precompute", "--repeats", 1, "--duration", 1)
    assert results.manifest["experiment"]["precompute"] is True
    assert [(r["engine"], r["constant_time"], r["packets_received"]) for r in results.summary] == [
        ("native", "true", "50"),
        ("bc-custom", "false", "50"),
    ]
    trial = results.trial(curve="P-384")
    assert json.loads((trial / "server.json").read_text())["engine"] == "bc-custom"
    assert 0 < int(results.row(curve="EW256357")["packets_precomputed"]) <= 50
    report = (results.folder / "report.html").read_text()
    for words in (
        "native (constant-time)",
        "bc-custom (not constant-time)",
        "--precompute",
        "implementations, not curves",
    ):
        assert words in report
