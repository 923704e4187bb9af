import hashlib
import json
import os
import subprocess

import pytest
from product import curvecall, in_process, need, quickest, refusal, run, shared, start

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan

CLASSROOM = {"p": 17, "a": 2, "b": 2, "n": 19, "h": 1, "gx": 5, "gy": 1}


def openssl(*arguments):
    return subprocess.check_output([need("openssl"), *map(str, arguments)])


def shown(curve):
    numbers = json.loads(in_process("curve", "show", curve, "--json").stdout)
    return {key: value for key, value in numbers.items() if key != "name"}


def saved(path, content):
    path.write_text(json.dumps(content))
    return path


def test_every_built_in_curve_makes_an_arm_and_the_small_ones_a_warning(tmp_path, capsys):
    """Java's tests make a whole call on each, in memory."""
    curves = json.loads(in_process("curve", "list", "--json").stdout)
    names = [curve["name"] for curve in curves]
    assert len(names) >= 24
    flags = {"curve": names, "engine": ["best"], "media": ["audio"]}
    arms = make_plan(load_experiment(None, flags), tmp_path).arms
    assert [(arm.curve, arm.weak) for arm in arms] == [(name, False) for name in names]
    said = capsys.readouterr().err.splitlines()
    warned = [line.split()[1] for line in said if "of security" in line]
    assert warned == ["P-192", "brainpoolP160r1", "brainpoolP192r1"]


@pytest.mark.slow
def test_calls_on_curve_files_and_an_ephemeral_curve_over_a_lossy_link(tmp_path):
    openssl("ecparam", "-name", "secp224k1", "-param_enc", "explicit", "-out", tmp_path / "a,b.pem")
    saved(tmp_path / "toy.json", CLASSROOM)
    experiment = tmp_path / "curves.toml"
    experiment.write_text('curve = ["a,b.pem", "toy.json", "Ephemeral"]\nallow_weak = true\n')
    options = ("--media", "audio", "--link", "loss 25%", "--shaper", "relay", "--duration", "0.5")
    results = run(
        tmp_path, experiment, *options, "--repeats", "1", "--suite", "ecies:point=compressed"
    )
    rows = {row["curve"].rpartition("/")[2]: row for row in results.summary}
    assert {name: (row["weak"], float(row["overhead_bytes"])) for name, row in rows.items()} == {
        "a,b.pem": ("false", 29 + 80),
        "toy.json": ("true", 2 + 80),
        "ephemeral": ("false", 33 + 80),
    }
    assert all(int(row["packets_received"]) and row["rejected"] == "0" for row in rows.values())
    assert results.manifest["arms"][1]["curve_parameters"]["n"] == "13"
    client = json.loads((results.trial(curve="ephemeral") / "client.json").read_text())
    assert len(bytes.fromhex(client["curve_seed"])) == 32
    assert float(rows["ephemeral"]["setup_ms"]) == pytest.approx(client["setup_ms"], abs=1e-5)
    report = (results.folder / "report.html").read_text()
    assert "Insecure, and run only by --allow-weak" in report
    assert "Call set-up" in report


@pytest.mark.slow
def test_two_ends_agree_on_a_curves_numbers_and_not_on_its_name(tmp_path):
    mine, theirs = saved(tmp_path / "mine.json", CLASSROOM), tmp_path / "theirs.pem"
    theirs.write_text(in_process("curve", "show", mine, "--pem").stdout)
    served = ("--curve", mine, "--media", "audio", "--duration", "0.1", "--calls", "1")
    with start(
        "serve", "--listen", "127.0.0.1:0", *served, "--allow-weak", "--out", tmp_path / "s"
    ) as server:
        try:
            address = next(line for line in server.stderr if "Serving" in line).split()[3][:-1]
            saved(mine, CLASSROOM | {"gx": 6, "gy": 3})
            call = ("call", address, "--allow-weak", "--out", tmp_path / "c", "--curve")
            assert "refused" in quickest(*call, mine, status=1).stderr
            quickest(*call, theirs)
            assert server.wait(60) == 0
        finally:
            server.kill()
    quickest("analyze", tmp_path / "s", tmp_path / "c", "--out", tmp_path / "both")
    assert "theirs.pem" in (tmp_path / "both" / "summary.csv").read_text()


@pytest.mark.slow
def test_openssl_takes_our_ew256357_parameters_and_keys(tmp_path):
    parameters, ours, theirs, certificate = (tmp_path / name for name in "potc")
    parameters.write_text(in_process("curve", "show", "EW256357", "--pem").stdout)
    openssl("ecparam", "-in", parameters, "-check", "-genkey", "-out", theirs)
    openssl("pkey", "-in", theirs, "-pubout", "-out", f"{theirs}.pub")
    quickest("keygen", "--out", ours)

    # OpenSSL finds the secret of our cryptogram's ephemeral key, and opens it by hand.
    sealed = curvecall("encrypt", "--to", f"{theirs}.pub", input=b"hello", text=False).stdout
    spki = openssl("pkey", "-in", ours, "-pubout", "-outform", "DER")
    (tmp_path / "u").write_bytes(spki[:-65] + sealed[:65])
    secret = openssl(
        "pkeyutl", "-derive", "-inkey", theirs, "-peerkey", tmp_path / "u", "-peerform", "DER"
    )
    aes_key = hashlib.sha512(sealed[:65] + secret + (1).to_bytes(4)).hexdigest()[:32]
    (tmp_path / "body").write_bytes(sealed[65:-64])
    assert (
        openssl(
            "enc", "-d", "-aes-128-cbc", "-K", aes_key, "-iv", "0" * 32, "-in", tmp_path / "body"
        )
        == b"hello"
    )

    openssl("req", "-x509", "-key", ours, "-subj", "/CN=test", "-out", certificate)
    sealed = curvecall("encrypt", "--to", certificate, input=b"hello", text=False).stdout
    assert curvecall("decrypt", "--key", ours, input=sealed, text=False).stdout == b"hello"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ours", "options"),
    [
        ("P-256", ["-name", "prime256v1"]),
        ("K-571", ["-name", "sect571k1", "-param_enc", "explicit", "-conv_form", "compressed"]),
    ],
)
def test_openssls_files_give_the_built_in_numbers(tmp_path, ours, options):
    text = openssl("ecparam", *options, "-text").decode()
    (tmp_path / "c").write_bytes(("\ufeff" + text.replace("\n", " \r\n")).encode())
    assert shown(tmp_path / "c") == shown(ours)


def test_a_file_of_several_curves_needs_a_choice_where_one_is_wanted(tmp_path):
    file = shared("vectors/nums-curves.json")
    assert f"{file}#numsp256d1" in refusal("keygen", "--curve", file, "--out", tmp_path / "k")
    assert shown(f"{file}#NUMSp384t1") == shown("numsp384t1")


@pytest.mark.slow
def test_keys_on_a_curve_file(tmp_path):
    toy, key = saved(tmp_path / "toy.json", CLASSROOM), tmp_path / "key"
    quickest("keygen", "--curve", toy, "--out", key, "--allow-weak")
    assert "--allow-weak" in refusal("encrypt", "--to", f"{key}.pub", "--in", os.devnull)
    done = curvecall("encrypt", "--to", f"{key}.pub", "--allow-weak", input=b"x", text=False)
    assert b"warning" in done.stderr
    opened = curvecall("decrypt", "--key", key, "--allow-weak", input=done.stdout, text=False)
    assert opened.stdout == b"x"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLASSROOM | {"n": 17}, "check order"),
        (CLASSROOM | {"p": f"{2**1279 - 1:x}"}, "check field_size"),
        (CLASSROOM | {"p": "system(1)"}, "p is not a whole number"),
        ({"p": 17}, "it has no a"),
    ],
)
def test_run_refuses_an_invalid_curve_even_if_weak_ones_are_allowed(tmp_path, content, cause):
    file = saved(tmp_path / "bad.json", content)
    assert cause in refusal("run", "--curve", file, "--allow-weak", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_run_refuses_an_insecure_curve_and_a_point_form_that_does_not_fit(tmp_path):
    assert "--allow-weak" in refusal("run", "--curve", saved(tmp_path / "toy.json", CLASSROOM))
    assert "cm1318" in refusal("run", "--curve", "P-256", "--suite", "ecies:point=compact")
