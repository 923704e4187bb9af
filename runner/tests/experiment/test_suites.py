"""The suites, as the runner shows them. Java's tests make a whole call with each, in memory."""

import re

import pytest
from product import NEVER_LATE, address_of, quickest, refusal, run, samples, start

from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan
from curvecall._jvm.catalogue import catalogue

BRIEF = ("--media", "audio", "--link", "ideal", "--repeats", 1, "--duration", 0.2)


def test_the_released_suites_keep_their_overheads():
    overheads = {suite.name: suite.overhead_bytes for suite in catalogue().suites}
    released = {"ecies": 145, "aes-gcm": 16, "srtp": 10, "srtp-gcm": 16, "sframe": 21, "hpke": 48}
    assert overheads.items() >= (released | {"rsa-aes": 784, "padding": 145, "none": 0}).items()


@pytest.mark.slow
def test_a_suite_with_a_library_of_its_own_is_reported_so(tmp_path):
    suites = ["hpke", "rsa-aes"]
    results = run(tmp_path, *BRIEF, *NEVER_LATE, "--suite", ",".join(suites))
    assert [float(row["overhead_bytes"]) for row in results.summary] == [48, 784]
    ran = {row["suite"]: (row["curve"], row["engine"]) for row in results.summary}
    assert (ran["hpke"], ran["rsa-aes"]) == (("X25519", "bouncy-castle"), ("none", "jdk"))
    assert "hpke ran X25519, in Bouncy Castle" in (results.folder / "report.html").read_text()
    assert {row["packets_received"] for row in results.summary} == {"10"}
    assert len({samples(results.trial(suite=suite) / "received.wav") for suite in suites}) == 1


def test_each_suite_that_encrypts_names_its_algorithms():
    assert [s.name for s in catalogue().suites if bool(s.algorithms) != s.encrypts] == []
    chosen = catalogue().suite("ecies:hash=sha256:cipher=aes256:mode=ctr:tag=16").algorithms
    assert (chosen.kdf, chosen.cipher) == ("KDF2 with SHA-256", "AES-256-CTR")
    assert chosen.mac == "HMAC-SHA-512 with a tag of 16 bytes"


def test_a_swept_option_is_in_each_arms_algorithms(tmp_path):
    flags = {"arm": ["ecies@P-256"], "media": ["audio"], "sweep": "tag=16,32"}
    macs = [arm.algorithms.mac for arm in make_plan(load_experiment(None, flags), tmp_path).arms]
    assert macs == [f"HMAC-SHA-512 with a tag of {size} bytes" for size in (16, 32)]


@pytest.mark.slow
def test_x_wing_is_refused_with_an_mtu_that_works(tmp_path):
    flags = (*BRIEF, "--suite", "hpke:kem=x-wing")
    (mtu,) = re.findall(r"--mtu (\d+) would work", refusal("run", *flags, cwd=tmp_path))
    (row,) = run(tmp_path, *flags, "--mtu", mtu).summary
    assert (float(row["overhead_bytes"]), row["packets_received"]) == (1136, "10")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "words"),
    [("rsa-aes:bits=15360", "--mtu"), ("rsa-aes:bits=2047", "multiples of 8")],
)
def test_an_rsa_size_is_refused_before_any_key_is_made(tmp_path, suite, words):
    assert words in refusal("run", *BRIEF, "--suite", suite, cwd=tmp_path)


@pytest.mark.slow
def test_the_advised_mtu_serves_every_medium(tmp_path):
    flags = ("--suite", "hpke:kem=x-wing", "--media", "video,audio", "--ptime", 60)
    assert f"--mtu {12 + 1136 + 480} would work" in refusal("run", *flags, cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "weak"),
    [
        ("ecies:tag=9", True),
        ("ecies:tag=10", False),
        ("sframe:cipher=aes-128-ctr-hmac-sha256-32", True),
        ("sframe:cipher=aes-128-ctr-hmac-sha256-64", True),
        ("sframe:cipher=aes-128-ctr-hmac-sha256-80", False),
    ],
)
def test_a_short_tag_is_weak_in_every_suite(suite, weak):
    assert catalogue().suite(suite).weak is weak


def test_the_description_follows_the_options():
    assert (
        catalogue()
        .suite("ecies")
        .description.endswith("every packet: KDF2, AES-128-CBC, HMAC-SHA-512.")
    )
    chosen = catalogue().suite("ecies:kdf=kdf1:cipher=seed:mode=ctr:mac=cmac-aes256:rekey=5")
    assert chosen.description.endswith("every 5 packets: KDF1, SEED-CTR, CMAC-AES-256.")


@pytest.mark.slow
def test_a_server_names_its_suites_as_a_caller_must_spell_them(tmp_path):
    offer = ("--suite", "hpke:kem=p256,ecies:rekey=3", "--curve", "P-256", "--media", "audio")
    with start(
        "serve", "--listen", "127.0.0.1:0", *offer, "--no-warmup", "--out", tmp_path / "s"
    ) as server:
        try:
            address = address_of(server)
            wrong = ("--suite", "hpke", "--no-warmup", "--out", tmp_path / "c")
            called = quickest("call", address, *wrong, status=1)
        finally:
            server.kill()
    assert "it offers only hpke:kem=p256, ecies:rekey=3 on P-256" in called.stderr


def test_a_stacked_suite_is_one_in_either_order_and_adds_the_bytes_of_both_layers():
    stacked = catalogue().suite("DTLS_SRTP + hpke")
    assert stacked == catalogue().suite("hpke+dtls-srtp")
    assert (stacked.name, stacked.overhead_bytes, stacked.in_band) == ("hpke+dtls-srtp", 58, True)


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        ("srtp+aes-gcm", "srtp+aes-gcm cannot be stacked: join one end-to-end suite"),
        ("sframe+srpt", "did you mean srtp?"),
        ("sframe+", "unknown suite ''"),
        ("sframe+srtp:unit=frame", "srtp has no option 'unit'"),
        ("ecies:tag=4+srtp", "--allow-weak"),
    ],
)
def test_what_cannot_stack_is_refused_in_one_line(tmp_path, suite, words):
    assert words in refusal("run", "--suite", suite, cwd=tmp_path)


def test_a_swept_option_goes_to_the_layer_that_has_it(tmp_path):
    flags = {"arm": ["srtp+ecies@P-256"], "media": ["audio"], "sweep": "rekey=1,8"}
    protections = make_plan(load_experiment(None, flags), tmp_path).arms.values()
    assert [each.suite for each in protections] == ["ecies+srtp", "ecies:rekey=8+srtp"]
