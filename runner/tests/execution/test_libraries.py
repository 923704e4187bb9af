"""A user's cipher or engine in a shared library: the examples, the checks, and real calls."""

import ctypes
import hashlib
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from libraries import ASCON, HEADER, P256, TEST_SOURCES, build, faulty
from product import in_process, refusal, run, start

from curvecall._common.errors import BadInput
from curvecall._experiment.entries import located
from curvecall._experiment.loading import load_settings
from curvecall._experiment.own_code.libraries import layers_of
from curvecall._experiment.protections import arms_asked_for
from curvecall._jvm.launch import ask_tool
from curvecall_analysis._report.method.repeat_command import repeat_command
from curvecall_analysis.format.folder import open_folder

slow = pytest.mark.slow
SHORT = ("--media", "audio", "--duration", 0.4, "--repeats", 1)
# From LWC_AEAD_KAT_128_128.txt of Ascon's designers: the lengths of PT and AD, and CT.
VECTORS = [
    (0, 0, "4F9C278211BEC9316BF68F46EE8B2EC6"),
    (0, 1, "CCCB674FE18A09A285D6AB11B35675C0"),
    (1, 0, "E8DD576ABA1CD3E6FC704DE02AEDB79588"),
    (16, 16, "6373EBB28BE97C9BAC090CF399C13EF13ABFC0D209E8F4844C90814D13F32C59"),
    (32, 15, "20FD19DABC1A5CC449A621D34DAC6013EF43F597DF00A4FCC9570F4C64C4D006"
             "DBC8504A6EE24BE1DE7F594925D38471"),
    (32, 17, "BF77C71B3DE9F1C5B372EF273A08E89BE9675ADC5777342F1D1EF3C5D4BFC7AA"
             "055DD1908BB4C524BC967452FFDAA943"),
    (32, 32, "CB34D04660A66DBFBE9C856601F5B8AA51A499B55AC8F7FBEFBC331A613EE9CD"
             "FD191750A47F211C0A15ED28173D7CAA"),
]  # fmt: skip


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c++")
    build(folder / "ascon.so", ASCON)
    build(folder / "p256.so", P256, "-lcrypto")
    return folder


@pytest.mark.parametrize(("length", "header_length", "expected"), VECTORS)
def test_the_ascon_example_gives_the_published_vectors(built, length, header_length, expected):
    library = ctypes.CDLL(str(built / "ascon.so"))
    key, nonce = bytes(range(16)), bytes(range(16, 32))
    plain, header = bytes(range(32, 32 + length)), bytes(range(48, 48 + header_length))

    def call(function, text):
        out = ctypes.create_string_buffer(64)
        sizes = ctypes.c_size_t(len(header)), ctypes.c_size_t(len(text))
        written = function(key, nonce, header, sizes[0], text, sizes[1], out)
        return out.raw[:written]

    assert call(library.ascon_seal, plain) == bytes.fromhex(expected)
    assert call(library.ascon_open, bytes.fromhex(expected)) == plain


def test_the_header_is_printed():
    assert in_process("plugin", "header").stdout == HEADER.read_text()


@pytest.mark.parametrize(
    "layers",
    [["c++/a.so"], ["./c++/a.so", "srtp"], ["sframe:unit=frame", "c++/a"], ["a.so.1", "b+c/d.so"]],
)
def test_a_plus_sign_in_a_path_joins_no_layers(layers):
    assert layers_of("+".join(layers)) == layers


def test_an_arms_libraries_are_found_from_the_experiments_folder():
    arm = located("arm", "./a.so+srtp@P-256@lib/b.so as mine", Path("there"))
    assert arm[:4] == ("there/a.so+srtp", "P-256", "there/lib/b.so", "mine")


def test_a_file_that_cannot_be_a_library_here_is_refused(built, tmp_path):
    assert "No such file" in refusal("run", "--suite", tmp_path / "gone.so")
    image = bytearray((built / "ascon.so").read_bytes())
    image[18:20] = (243).to_bytes(2, "little")
    (tmp_path / "other.so").write_bytes(image)
    assert "other.so was built for RISC-V" in refusal("bench", "--suite", tmp_path / "other.so")
    assert "take no library" in refusal("serve", "--suite", built / "ascon.so")


def test_a_name_and_a_digest_cannot_make_java_load_a_library(tmp_path, monkeypatch):
    file = faulty(tmp_path / "a.so", name='"never-given"')
    given = {"sha256": sha256(file), "path": str(file), "shown": "", "authenticates": True}
    monkeypatch.setenv("CURVECALL_PLUGINS", json.dumps([given]))
    in_process("plugin", "check", faulty(tmp_path / "b.so"))  # which starts Java afresh
    with pytest.raises(BadInput, match="was given no library"):
        ask_tool("suite", f"never-given#{sha256(file)}")


@slow
@pytest.mark.parametrize(
    ("macros", "cause"),
    [
        ({"version": 2}, "is for version 2 of curvecall.h"),
        ({"where": "LOADING", "fault": "crash(0)"}, "crashed with SIGSEGV as it was loaded"),
        ({"fault": 'recurse("")'}, "crashed with SIGSEGV in curvecall_seal"),
        ({"fault": "crash_in_a_thread()"}, "was loaded, and the process crashed with SIGSEGV"),
        ({"fault": "pause()"}, "did not return within 3 s in curvecall_seal"),
        ({"fault": "out[written] ^= length == 160"}, "wrote past its .*given a length of 160"),
        ({"fault": "memset(out, 0, 99999)"}, "wrote past its stated overhead"),
        ({"fault": "out[0] ^= 1"}, "does not open what it sealed"),
    ],
)
def test_a_faulty_cipher_is_refused_and_leaves_nothing(tmp_path, macros, cause):
    faulty(tmp_path / "a.so", **{"where": "SEALING", "fault": "(void)0"} | macros)
    line = refusal("run", "--suite", "./a.so", cwd=tmp_path)
    assert re.search(f"the library ./a.so {cause}", line)
    assert [file.name for file in tmp_path.iterdir()] == ["a.so"]


@slow
def test_an_engine_that_disagrees_is_refused(tmp_path):
    source = TEST_SOURCES / "remembering.c"
    file = build(tmp_path / "a.so", source, "-lcrypto", "-DFAULT=product[64] ^= 1")
    line = refusal("run", "--engine", file, "--curve", "P-256")
    assert "disagrees with the engine generic on P-256" in line


@slow
def test_ciphers_are_told_apart_and_marked_for_what_they_lack(tmp_path):
    loose = faulty(tmp_path / "a.so", name='"srtp"', ignores_header=1)
    clear = faulty(tmp_path / "b.so", name='"srtp"', in_clear=1)
    settings = load_settings({"suite": [str(loose), str(clear)], "curve": ["P-256"]})
    first, second = arms_asked_for(settings)
    name = f"own-srtp-{sha256(loose)[:8]}"
    assert (first.suite, first.encrypts, second.encrypts) == (name, True, False)
    assert first.warnings == (f"{name} does not authenticate: it opened altered packets",)
    assert "does not encrypt" in second.warnings[0]


@pytest.fixture(scope="module")
def called(built, tmp_path_factory):
    """A two-way call from an experiment file, through an agent with copies of its own."""
    folder = tmp_path_factory.mktemp("called")
    for copy in ("near", "far"):
        shutil.copytree(built, folder / copy)
    file = folder / "near/mine.toml"
    file.write_text('[[arm]]\nsuite = "./ascon.so+srtp"\ncurve = "P-256"\nengine = "p256.so"\n')
    copies = ("--library", folder / "far/ascon.so", "--library", folder / "far/p256.so")
    with start("agent", "--listen", "127.0.0.1:0", *copies) as agent:
        try:
            key, address = re.match(r"CALL_KEY=(\w+) .* (\S+)$", agent.stdout.readline()).groups()
            far, env = ("--server", address), {"CALL_KEY": key}
            results = run(folder, file, *far, *SHORT, "--two-way", "--allow-code", env=env)
            other = build(folder / "other.so", ASCON, "-O1")
            results.unlike = refusal("run", *far, *SHORT, "--suite", other, env=env, cwd=folder)
        finally:
            agent.terminate()
    return results


@slow
def test_the_examples_carry_a_call_and_show_in_its_report(called, built):
    row = called.row(suite="ascon-aead128+srtp", engine="libcrypto")
    assert (float(row["overhead_bytes"]), float(row["loss_pct"])) == (16 + 10, 0)
    report = (called.folder / "report.html").read_text()
    for words in (sha256(built / "ascon.so"), sha256(built / "p256.so"), "We claim nothing else"):
        assert words in report
    command = repeat_command(open_folder(called.folder).manifest, 0.1, 60).replace("\\\n", "")
    near = called.folder.parent / "near"
    assert f"{near}/ascon.so+srtp@P-256@{near}/p256.so" in shlex.split(command)


@slow
def test_an_agent_with_another_build_is_refused(called, built):
    assert f"agent has another build, {sha256(built / 'ascon.so')[:12]}" in called.unlike


@slow
def test_two_builds_are_not_pooled(called, built, tmp_path):
    copy = shutil.copytree(called.folder, tmp_path / "copy")
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace(sha256(built / "ascon.so"), "0" * 64))
    assert "cannot merge" in refusal("analyze", called.folder, copy, "--out", tmp_path / "both")


@slow
def test_a_fault_in_a_call_fails_its_trial_and_a_new_build_cannot_resume(tmp_path):
    file = faulty(tmp_path / "a.so", where="OPENING", fault="crash(0)", late=1)
    flags = ("--suite", "./a.so,none", "--curve", "P-256", "--link", "ideal")
    results = run(tmp_path, *flags, *SHORT, status=1, cwd=tmp_path)
    errors = {trial["state"]: trial["error"] for trial in results.manifest["trials"]}
    assert errors.keys() == {"done", "failed"}
    assert errors["failed"].startswith("client: the library ./a.so crashed with SIGSEGV in curv")
    assert {each.name for each in tmp_path.iterdir()} == {"a.so", "out"}
    faulty(file)
    assert "--allow-code" in refusal("run", "--resume", "out", cwd=tmp_path)
    assert "./a.so has changed" in refusal("run", "--resume", "out", "--allow-code", cwd=tmp_path)


@slow
def test_a_folder_cannot_hide_a_library_behind_a_plain_name(called, tmp_path):
    copy = shutil.copytree(called.folder, tmp_path / "copy")
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["experiment"] |= {"suite": ["srtp"], "engine": ["tuned"], "arm": []}
    manifest["plugin_files"] = dict.fromkeys(manifest["plugin_files"], "notes")
    manifest["trials"][0]["state"] = "pending"
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert "would run the library `./notes`" in refusal("run", "--resume", copy)
