"""Runs every command in the README and the tutorial, shortened, and reads the demo's page."""

import base64
import io
import re
import shlex
import shutil
import subprocess
import wave
from functools import cache

import numpy as np
import pytest
from browser import chromium
from product import ROOT, SPEECH, ffmpeg, in_process, need, refusal, rows
from reading import Page

from curvecall._media.player import Player
from curvecall._studies.demo.eavesdropper import Eavesdropper
from curvecall_analysis.demo import Sizes, tell_story

pytestmark = pytest.mark.slow

PAGES = {"README": ROOT / "README.md", "tutorial": ROOT / "docs/getting-started/tutorial.md"}
# These cannot run inside a test, so each is the very command that another check runs.
ELSEWHERE = {
    "docker compose up": ("scripts/test-compose", 'expect_results "EW256357 P-256"\n'),
    "CURVE=P-384 docker compose up": ("scripts/test-compose", '"P-384" CURVE=P-384\n'),
    "pip install .": ("runner/tests/installation/test_install.py", '"install", "--no-deps"'),
    "scripts/test": (".ci/run", "exec scripts/test\n"),
}
PING = "".join(f"[{n}.0] 64 bytes from ::1: icmp_seq={n} ttl=57 time=2{n} ms\n" for n in (1, 2, 3))


def commands_in(page):
    """Those in its blocks and in its tables, without the output and the comments."""
    text = page.read_text().replace("\\\n", "")
    found = []
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        found += re.findall(r"^\$ (.+)" if kind == "console" else "(.+)", block, re.MULTILINE)
    found += re.findall(r"\| `(\./curvecall [^`]+)` \|", text)
    return [shlex.join(shlex.split(command, comments=True)) for command in found]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    (folder / "my-ping.txt").write_text(PING)
    header = bytes.fromhex("8000 0000 00000000 00000001")
    packets = (header[:2] + n.to_bytes(2) + (160 * n).to_bytes(4) + header[8:] for n in range(20))
    lines = (
        f"00:00:00.{20 * n:03}\n0 {(p + bytes(160)).hex(' ')}\n" for n, p in enumerate(packets)
    )
    (folder / "dump.txt").write_text("".join(lines))
    to_pcap = [need("text2pcap"), "-q", "-t", "%H:%M:%S.%f", "-u", "4000,6000"]
    subprocess.run([*to_pcap, "dump.txt", "my-call.pcap"], cwd=folder, check=True)
    return folder


@cache
def run_shortened(home, *words):
    if words[0] == "demo":
        return in_process(*words, "--duration", 1, "--no-warmup", cwd=home)
    if words[0] == "analyze":
        return in_process(*words, cwd=home, env={"PLOTS": "true"})
    words = [re.sub(r"^(rate=\d+)\.\.(\d+):\d+", r"\1,\2", word) for word in words]
    # Each arm takes two JVMs, and the plain `run` shows that the two default curves work.
    is_plain = words[1:2] == ["--out"]
    env = {"MEDIA": "audio"} | ({} if is_plain else {"CURVE": "EW256357"})
    return in_process(*words, "--duration", 0.2, "--repeats", 1, cwd=home, env=env)


def as_in_the_tutorial(home, command):
    """The README's first commands differ from the tutorial's only in where they write."""
    written = (c for c in commands_in(PAGES["tutorial"]) if c.startswith(f"{command} --out "))
    return run_shortened(home, *shlex.split(next(written, command))[1:])


@pytest.mark.parametrize(
    "command", [command for page in PAGES.values() for command in commands_in(page)]
)
def test_the_command_runs(home, command):
    if command in ELSEWHERE:
        file, same = ELSEWHERE[command]
        assert same in (ROOT / file).read_text()
        return
    assert command.startswith("./curvecall ")
    if " analyze " in command:
        [sweep] = (each for each in commands_in(PAGES["tutorial"]) if "--sweep" in each)
        as_in_the_tutorial(home, sweep)
    last = as_in_the_tutorial(home, command).stdout.splitlines()[-1]
    assert (home / last.removeprefix("Report: ")).stat().st_size > 10_000
    if " analyze " in command:
        named = re.findall(r"`(\S+\.(?:pdf|tex))`", PAGES["tutorial"].read_text())
        assert len(named) == 2
        assert all((home / "results" / "paper" / name).is_file() for name in named)


def test_no_command_is_missed():
    assert [len(commands_in(page)) for page in PAGES.values()] == [12, 4]


@pytest.fixture(scope="module")
def demo(home):
    return as_in_the_tutorial(home, "./curvecall demo").stdout, home / "results" / "demo"


def sounds_in(html):
    for encoded in re.findall(r'src="data:audio/wav;base64,([^"]+)"', html):
        with wave.open(io.BytesIO(base64.b64decode(encoded))) as file:
            yield np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(float)


def test_the_eavesdropper_hears_the_source_only_without_encryption(demo):
    said, folder = demo
    source = np.frombuffer(ffmpeg("-i", SPEECH, "-ar", 8000, "-t", 1, "-f", "s16le", "-"), "<i2")
    plain, sealed, *_ = sounds_in((folder / "report.html").read_text())
    assert np.corrcoef(plain, source)[0, 1] > 0.99
    assert abs(np.corrcoef(sealed, source)[0, 1]) < 0.06  # five standard deviations of chance
    assert sealed.std() == pytest.approx(source.std(), rel=0.05)
    assert re.search(r"no encryption, .* 25 of 25 frames .* ECIES, .* 0 of 25 frames", said)


def test_the_demos_packet_is_one_that_tshark_finds_in_the_capture(demo):
    _, folder = demo
    [capture] = folder.glob("speech/trials/*ecies*20ms/wire.pcap")
    listing = [need("tshark"), "-r", capture, "-T", "fields", "-e", "udp.payload"]
    payloads = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split()
    shown = [
        re.fullmatch(r"\D+ (\d+) ((?:\w\w ?){4})", r) for r in Page(folder / "report.html").rows
    ]
    fields = [(int(each[1]), each[2].replace(" ", "")) for each in shown if each][-5:]
    assert [size for size, _ in fields] == [12, 65, 160, 16, 64]
    pattern = "".join(f"{start}.{{{2 * size - len(start)}}}" for size, start in fields)
    assert sum(bool(re.fullmatch(pattern, payload)) for payload in payloads) == 1


def test_the_demo_says_what_its_runs_measured_and_names_no_winner(demo, home):
    said, folder = demo
    tampered = sum(int(row["rejected"]) for row in rows(folder / "tampered" / "summary.csv"))
    assert f"With ECIES, none of the {tampered} altered packets got through" in said
    _, narrow = (r for r in rows(folder / "speech" / "summary.csv") if r["suite"] == "ecies")
    missing = f"{100 - float(narrow['played_pct']):.0f}"
    assert any(
        re.match(rf"ECIES.* 144 {missing} ", row) for row in Page(folder / "report.html").rows
    )
    assert (f"{missing}% with ECIES" in said) != ("fell behind" in said)
    assert not re.search(r"is [\d.]+ ms (slower|faster)|beat", said)
    [command] = re.findall(r"^\./curvecall (run .*)", said, re.MULTILINE)
    assert "Compared: 2 ways" in run_shortened(home, *shlex.split(command)).stdout


def test_a_call_that_the_host_spoiled_is_not_blamed_on_the_link(demo, tmp_path):
    folder = shutil.copytree(demo[1], tmp_path / "demo", ignore=shutil.ignore_patterns("eaves*"))
    (folder / "eavesdropper").mkdir()
    [log] = folder.glob("speech/trials/*none*rate*/received.csv")
    header, first, *rest = (line.split(",") for line in log.read_text().splitlines())
    for row in rest:
        row[1:4] = (str(int(ns) + 10**10) for ns in row[1:4])
    log.write_text("".join(",".join(row) + "\n" for row in (header, first, *rest)))
    story = tell_story(folder, Eavesdropper(folder), Sizes(65, 64, 10), Player())
    assert "fell behind in the call with no encryption" in story.findings["A narrow link"]
    assert "%" not in story.findings["A narrow link"]
    assert "analyze one of these" in refusal("analyze", folder).lower()


def test_the_demos_page_plays_and_fits_a_phone(demo, tmp_path):
    with chromium(tmp_path) as tab:
        tab.emulate(390)
        tab.open(demo[1] / "report.html")
        played = tab.evaluate("""Promise.all([...document.querySelectorAll("video, audio")].map(
            async clip => {
                clip.muted = true;
                if (clip.tagName == "VIDEO") {
                    await clip.play();
                    clip.pause();
                }
                while (!clip.readyState && !clip.error) await new Promise(r => setTimeout(r, 20));
                return [clip.tagName, clip.duration, clip.controls && clip.paused];
            }))""")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    assert [kind for kind, _, _ in played].count("VIDEO") == 5
    assert all(seconds == pytest.approx(1, abs=0.05) and paused for _, seconds, paused in played)


def test_the_demo_grows_with_the_window_and_its_bars_have_the_headlines_figure(demo, tmp_path):
    said, folder = demo
    with chromium(tmp_path) as tab:
        tab.emulate(1920)
        tab.open(folder / "report.html")
        assert tab.layout()["smallest"] >= 22
        bars = tab.page.locator(".bar").all_inner_texts()
        headings = tab.page.locator(".packet h4").all_inner_texts()
        assert not tab.page.locator("#heard .flag, #seen .flag, .excerpts .flag").count()
    assert "A new public key\n65" in bars[1]
    assert "Sealing" in bars[-1]
    assert re.search(r"took (\S+ ms to seal and open)", said)[1] in headings[-1]
