"""The benchmark's choices and output. Its speed targets are not tests."""

import json
import zipfile
from collections import Counter

import pytest
from product import ROOT, in_process, need, refusal, run

from curvecall._jvm.catalogue import catalogue
from curvecall._studies.bench import measure
from curvecall._studies.bench.cases import select_cases
from curvecall._studies.bench.measure import error_of


@pytest.fixture
def few_turns(monkeypatch):
    monkeypatch.setattr(measure, "_WARMUP_TURNS", 6)
    monkeypatch.setattr(measure, "QUICK", measure.QUICK._replace(turns=6))


def curves(*names):
    return [catalogue().curve(name) for name in names]


def engines_for(names, engines):
    return [(c.name, e) for c, e in catalogue().curve_engine_pairs(curves(*names), engines)]


def test_a_run_takes_the_fastest_engine_that_its_curves_share():
    assert engines_for(["EW256357", "P-256"], []) == [("EW256357", "tuned"), ("P-256", "tuned")]
    assert engines_for(["P-256", "P-384"], []) == [("P-256", "bc-custom"), ("P-384", "bc-custom")]
    assert engines_for(["EW256357", "P-384"], []) == [("EW256357", "generic"), ("P-384", "generic")]
    assert engines_for(["EW256357", "P-384"], ["best"]) == [
        ("EW256357", "native"),
        ("P-384", "bc-custom"),
    ]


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
    flags = ("--curve", "EW256357,P-384", "--engine", "best", "--media", "audio", "--link", "ideal")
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
