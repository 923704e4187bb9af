"""curve audit and curve derive."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from product import in_process, need, refusal, shared, start, wait_for

NUMBERS = ("p", "a", "b", "n", "h", "gx", "gy")
EW = ("--recipe", "ew", "--prime", "2^256-357")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    need("gp")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def built_in():
    return {each["name"]: each for each in json.loads(in_process("curve", "list", "--json").stdout)}


def numbers(curve):
    return {key: int(curve[key], 16) for key in NUMBERS}


def audit(*arguments, **options):
    return json.loads(in_process("curve", "audit", *arguments, "--json", **options).stdout)


def having(verdict, entry):
    return {name for name, each in entry["checks"].items() if each == verdict}


@pytest.mark.slow
def test_audit_computes_table_3(tmp_path):
    gprc = tmp_path / "gprc"
    gprc.write_text("not a setting that GP could start with\n")
    ew, p256, curve25519 = audit("EW256357", "p256", "Curve25519", env={"GPRC": str(gprc)})
    no_even_order = {"ladder", "completeness", "indistinguishability"}
    assert having("fail", ew) == no_even_order
    assert having("fail", p256) == no_even_order | {"twist_order_prime"}
    assert having("fail", curve25519) == {"twist_order_prime"}
    assert not any(having("unknown", each) for each in (ew, p256, curve25519))

    figures = ("rho_bits", "twist_rho_bits", "cm_discriminant_bits")
    assert [round(ew[key], 1) for key in figures] == [127.8, 127.8, 252.4]
    assert [round(p256[key], 1) for key in figures[:2]] == [127.8, 120.3]
    assert (ew["twist_order_prime"], p256["twist_order_prime"]) == (True, False)
    assert ew["trace"] == "476398694179057481218085778346974766929"
    assert int(ew["embedding_degree"]) == int(ew["order"]) - 1
    assert list(p256["factors"]["twist_order"]["primes"])[:-1] == ["3", "5", "13", "179"]
    assert ew["rigidity"]["command"] == f"curvecall curve derive {' '.join(EW)}"
    assert p256["rigidity"]["claim"] == "manipulatable"


@pytest.mark.slow
def test_audit_prints_side_by_side():
    table = in_process("curve", "audit", "cm1318", "K-571", "--factor-seconds", 0).stdout
    assert re.search(r"CM discriminant \* +fail: -5272 +fail: -7 ", table)
    assert re.search(r"ladder \* +fail.* unknown", table)
    assert "--recipe cm --prime 2^255+95 --discriminant 1318" in table


@pytest.mark.slow
def test_audit_reports_bad_curves_and_exits_1(built_in):
    changes = {"field_size": {"p": f"{2**1279 - 1:x}"}, "order": {"h": "2"}}
    for check, change in changes.items():
        Path(f"{check}.json").write_text(json.dumps(built_in["EW256357"] | change))
    done = in_process("curve", "audit", *(f"{check}.json" for check in changes), "--json", status=1)
    for check, entry in zip(changes, json.loads(done.stdout), strict=True):
        assert having("fail", entry) - set(entry["advisory"]) == {check}
        assert f"fails: {check}" in done.stderr
        assert entry["rigidity"] is None  # though the file calls it EW256357
    assert "missing.json" in refusal("curve", "audit", "P-256", "missing.json")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("EW256357", (*EW, "--from", 5025, "--to", 5029)),
        ("numsp256d1", ("--recipe", "nums", "--bits", 256, "--from", 152961, "--to", 152961)),
        ("numsp256t1", ("--recipe", "nums-edwards", "--bits", 256, "--from", 15340, "--to", 15342)),
        ("cm1318", ("--recipe", "cm", "--prime", "2^255+95", "--discriminant", 1318)),
        ("EW256357", ("--prime", "2^256-357", "--a", -3, "--b", 5029)),
    ],
)
@pytest.mark.slow
def test_derive_finds_the_papers_curves(built_in, name, options):
    done = in_process("curve", "derive", *options, "--json", "--out", "curve.json")
    derived = json.loads(done.stdout)
    assert numbers(derived) == numbers(built_in[name])
    assert f"the built-in {name}" in done.stderr
    assert json.loads(Path("curve.json").read_text()) == derived
    assert [path.name for path in Path().iterdir()] == ["curve.json"]
    if "edwards" in derived:
        curves = json.loads(shared("vectors/nums-curves.json").read_text())["curves"]
        (published,) = [each for each in curves if each["name"] == name]
        raw = (published["params"]["d"], published["generator"]["x"], published["generator"]["y"])
        assert [int(value, 16) for value in derived["edwards"].values()] == [
            int(each["raw"], 16) for each in raw
        ]


@pytest.mark.slow
def test_derive_overwrites_nothing():
    classroom = ("curve", "derive", "--prime", 17, "--a", 2, "--b", 2)
    for _ in range(2):
        assert re.search(r"n +19 ", in_process(*classroom).stdout)
    first, _ = Path("results/curves").iterdir()
    assert "never overwritten" in refusal(*classroom, "--out", first)
    assert audit(first, status=1)[0]["checks"]["order"] == "pass"


def test_a_range_without_a_curve_exits_1():
    done = in_process("curve", "derive", *EW, "--to", 5, "--out", "curve.json", status=1)
    assert "no b from 1 to 5" in done.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--recipe", "ew", "--prime", "2^256-355"), "not prime"),
        (("--recipe", "ew", "--prime", "2^1279-1"), "1024"),
        (("--recipe", "ew", "--prime", "nextprime(2^64)"), "--prime: "),
        (("--recipe", "nums"), "needs --bits"),
        (("--recipe", "nums", "--bits", 4096), "1024"),
        (("--recipe", "cm", "--prime", 1009, "--discriminant", "10^30"), "discriminant"),
        ((*EW, "--b", 1), "takes no --b"),
        ((*EW, "--from", 9, "--to", 8), "empty"),
        (("--prime", 1009, "--a", -3, "--b", 2), "singular"),
    ],
)
def test_derive_refuses_bad_input(options, cause):
    assert cause in refusal("curve", "derive", *options)


@pytest.mark.parametrize("command", [("audit", "P-256"), ("derive", *EW)])
def test_without_pari_the_message_says_how_to_install_it(command):
    done = in_process("curve", *command, env={"PATH": ""}, status=2)
    assert "install pari-gp pari-seadata" in done.stderr


@pytest.mark.slow
def test_an_interrupted_search_resumes():
    search = ("curve", "derive", *EW, "--out", "curve.json", "--json")
    with start(*search) as process:
        (checkpoint,) = wait_for(lambda: list(Path().glob("*.progress")))
        process.send_signal(signal.SIGINT)
        stopped = re.search(r"Stopped at b = (\d+)", process.communicate()[1])[1]
    assert process.returncode == 130
    assert int(checkpoint.read_text()) == int(stopped) > 1
    checkpoint.write_text("5025\n")  # as if it had run for minutes
    done = in_process(*search)
    assert "Resuming from b = 5025 " in done.stderr
    assert numbers(json.loads(done.stdout))["b"] == 5029
    assert not checkpoint.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.slow
def test_a_busy_gp_dies_with_the_command():
    def stat(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()
        except OSError:
            return None

    def busy_factoring():
        children = subprocess.run(["pgrep", "-xP", str(process.pid), "gp"], capture_output=True)
        stats = list(filter(None, map(stat, map(int, children.stdout.split()))))
        busy = len(stats) > 1 and any(int(each[13]) > 100 for each in stats)  # ticks of CPU
        return busy and [each[0] for each in stats]

    # This factoring would go on for far longer than we wait.
    with start("curve", "audit", "P-521", "--factor-seconds", 600) as process:
        children = wait_for(busy_factoring)
        process.kill()
    wait_for(lambda: all((stat(child) or "ZZZ")[2] == "Z" for child in children))
