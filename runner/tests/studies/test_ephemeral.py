"""Ephemeral curves, checked by PARI."""

import hashlib
import json
import subprocess
from statistics import median

import pytest
from product import ROOT, in_process, need, refusal

TABLE = ROOT / "shared-crypto/src/main/resources/curvecall/crypto/curve/ephemeral/discriminants.txt"
NUMBERS = ["p", "a", "b", "n", "h", "gx", "gy"]


def derive(seed, twist):
    flags = ["--twist"] if twist else []
    return json.loads(in_process("curve", "ephemeral", "--seed", seed, *flags, "--json").stdout)


def gp(script):
    command = [need("gp"), "--quiet", "--fast", "--stacksize", "128M", "--default", "recover=0"]
    return subprocess.run(command, input=script, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def curves():
    """Seeds 0 to 19, the odd ones twist-secure."""
    return [derive(f"{seed:064x}", twist=seed % 2) for seed in range(20)]


@pytest.mark.slow
def test_pari_confirms_the_orders_of_twenty_curves(curves):
    assert [curve["name"] for curve in curves] == ["ephemeral", "ephemeral-twist"] * 10
    assert len({curve["p"] for curve in curves}) == 20
    for curve in curves:
        assert curve["h"] == "1"
        # A point of prime order above 4 sqrt(p) leaves Hasse's interval one possible count.
        checks = {
            "sizes": "logint(p, 2) == 255 && logint(n, 2) == 255",
            "field": "isprime(p)",
            "base point": "ellisoncurve(E, [gx, gy])",
            "order": "isprime(n) && ellmul(E, [gx, gy], n) == [0] && t^2 <= 4 * p",
            "transfers": "n != p && !sum(k = 1, 1000, Mod(p, n)^k == 1)",
            "discriminant": "issquare((t^2 - 4 * p) / D) && subst(polclass(D), x, E.j) == 0",
        }
        if curve["name"] == "ephemeral-twist":
            checks["twist"] = "isprime(p + 1 + t) && ellmul(T, random(T), p + 1 + t) == [0]"
        script = [
            *(f"{key} = 0x{curve[key]};" for key in NUMBERS),
            f"D = {curve['discriminant']}; t = p + 1 - n;",
            "E = ellinit([a, b], p); T = ellinit(elltwist(E));",
            *(f'if({check}, print("{name}"));' for name, check in checks.items()),
        ]
        assert gp("\n".join(script)).splitlines() == list(checks), curve


@pytest.mark.slow
def test_the_documented_walk_stops_at_the_same_prime(curves):
    table = [int(line.split()[0]) for line in TABLE.read_text().splitlines()]
    for curve in curves[:4]:
        label = f"curvecall {curve['name']}\0".encode()
        digest = hashlib.sha512(label + bytes.fromhex(curve["seed"])).digest()
        u = int.from_bytes(digest[:16]) >> 2 | 3 << 127 | 1
        v = int.from_bytes(digest[16:32]) >> 7 | 1 << 121 | 1
        twist = "* (p + 1 + u)" if curve["name"] == "ephemeral-twist" else ""
        found = gp(
            f"u = {-u if digest[32] & 128 else u}; small = vecprod(primes(40));\n"
            f"forstep(v = {v}, oo, 2, foreach({table}, d, p = (u^2 + d * v^2) / 4;"
            f" if(gcd(p * (p + 1 - u) {twist}, small) == 1 && ispseudoprime(p)"
            f" && ispseudoprime(p + 1 - u) && ispseudoprime({twist[2:] or 2}),"
            " print([p, p + 1 - u, -d]); break(2))))"
        )
        assert json.loads(found) == [
            int(curve["p"], 16),
            int(curve["n"], 16),
            curve["discriminant"],
        ]


@pytest.mark.slow
def test_seeds_keep_their_curves(curves):
    """Two ends of different versions must agree, down to the equation and the base point."""
    numbers = " ".join(curve[key] for curve in curves for key in NUMBERS)
    assert hashlib.sha256(numbers.encode()).hexdigest()[:16] == "668ebf5c6b840c12"


@pytest.mark.slow
def test_the_script_reproduces_the_table():
    need("gp")
    made = subprocess.run([ROOT / "scripts/ephemeral-table"], capture_output=True, check=True)
    assert made.stdout == TABLE.read_bytes()
    degrees = [len(line.split()) - 2 for line in made.stdout.splitlines()]
    assert len(degrees) == 36
    assert set(degrees) == {1, 2, 3, 4}


@pytest.mark.slow
def test_a_random_seed_is_printed_and_gives_its_curve_again():
    shown = dict(line.split() for line in in_process("curve", "ephemeral").stdout.splitlines())
    assert list(shown) == ["name", *NUMBERS, "discriminant", "seed"]
    assert len(bytes.fromhex(shown["seed"])) == 32
    again = derive(shown["seed"].upper(), twist=False)
    assert shown == {key: str(value) for key, value in again.items()}


@pytest.mark.parametrize("seed", ["xy", "abc", ""])
def test_a_bad_seed_is_refused(seed):
    assert "--seed" in refusal("curve", "ephemeral", "--seed", seed)


@pytest.mark.slow
def test_bench_times_both_searches_and_keeps_its_figures(tmp_path):
    arguments = ("bench", "--ephemeral", "--quick", "--json", "--out", tmp_path)
    rows = json.loads(in_process(*arguments).stdout)
    assert [row["curve"] for row in rows] == ["ephemeral", "ephemeral-twist"]
    for row in rows:
        assert len(row["plain_ms"]) == len(row["sieve_ms"]) == row["seeds"] == 11
        assert row["plain_median_ms"] == median(row["plain_ms"])
        assert row["sieve_median_ms"] == median(row["sieve_ms"])
        assert row["ratio"] == row["plain_median_ms"] / row["sieve_median_ms"]
    assert "never overwritten" in refusal(*arguments)
    assert json.loads((tmp_path / "ephemeral.json").read_text()) == rows


def test_bench_refuses_flags_that_it_would_ignore():
    assert "--curve" in refusal("bench", "--ephemeral", "--curve", "P-256")
