import hashlib
import hmac
import json
import os
import subprocess

import pytest
from product import curvecall, need, quickest, refusal, run

SHORT = ("--media", "audio", "--link", "ideal", "--repeats", "1", "--duration", "0.2")
NO_INPUT = ("--in", os.devnull)
WEAK = "ecies:cipher=xor"


def shared_x(tmp_path, private_key, point):
    """By OpenSSL, on P-256."""
    own, peer = tmp_path / "own", tmp_path / "peer"
    own.write_bytes(bytes.fromhex(f"30310201010420{private_key}a00a06082a8648ce3d030107"))
    peer.write_bytes(bytes.fromhex("3059301306072a8648ce3d020106082a8648ce3d030107034200") + point)
    keys = ("-inkey", own, "-keyform", "DER", "-peerkey", peer, "-peerform", "DER")
    return subprocess.check_output([need("openssl"), "pkeyutl", "-derive", *keys])


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    suites = f"ecies:rekey=4,{WEAK}"
    folder = tmp_path_factory.mktemp("keylog")
    return run(folder, *SHORT, "--curve", "P-256", "--suite", suites, "--allow-weak", "--keylog")


@pytest.mark.slow
def test_the_key_log_checks_every_captured_packet_as_the_manual_says(logged, tmp_path):
    trial = logged.trial(suite="ecies:rekey=4")
    assert (trial / "keys.json").stat().st_mode & 0o077 == 0
    keys = json.loads((trial / "keys.json").read_text())["keys"]
    command = [need("tshark"), "-r", trial / "wire.pcap", "-T", "fields", "-e", "udp.payload"]
    datagrams = map(bytes.fromhex, subprocess.check_output(command, text=True).split())
    packets = [datagram for datagram in datagrams if datagram[0] == 0x80]
    assert (len(packets), len({packet[12:77] for packet in packets})) == (10, 3)
    for seq, packet in enumerate(packets, start=int.from_bytes(packets[0][2:4])):
        header, point, text, tag = packet[:12], packet[12:77], packet[77:-64], packet[-64:]
        secret = point + shared_x(tmp_path, keys["private_key"], point)
        stream = b"".join(
            hashlib.sha512(secret + block.to_bytes(4) + seq.to_bytes(8)).digest()
            for block in (1, 2)
        )
        param2 = header + seq.to_bytes(8) + bytes.fromhex(keys["call_secret"])
        signed = text + param2 + (8 * len(param2)).to_bytes(8)
        assert hmac.digest(stream[16:80], signed, "sha512") == tag


@pytest.mark.slow
def test_the_report_marks_the_weak_suite_and_the_key_log(logged):
    assert [row["weak"] for row in logged.summary] == ["false", "true"]
    report = (logged.folder / "report.html").read_text()
    assert f"--allow-weak: {WEAK} is malleable" in report
    assert "--keylog was on" in report


@pytest.mark.slow
def test_encrypt_and_decrypt_take_the_same_spelling_as_run(tmp_path):
    key, suite = tmp_path / "key", "ecies:hash=sha256:mac=hmac-sha256:point=compressed"
    quickest("keygen", "--out", key)
    to = ("encrypt", "--to", f"{key}.pub", "--suite")
    sealed = curvecall(*to, suite, input=b"hello", text=False).stdout
    assert len(sealed) == 33 + 16 + 32
    opened = curvecall("decrypt", "--key", key, "--suite", suite.upper(), input=sealed, text=False)
    assert opened.stdout == b"hello"
    assert "--allow-weak" in refusal(*to, WEAK, *NO_INPUT)
    assert "Valid: ecies" in refusal(*to, "ecise", *NO_INPUT)
    assert "only ecies" in refusal(*to, "none", *NO_INPUT)


def test_run_refuses_a_weak_suite_or_a_wrong_option():
    assert "--allow-weak" in refusal("run", "--suite", WEAK)
    assert "Valid: uncompressed, compressed" in refusal("run", "--suite", "ecies:point=short")
