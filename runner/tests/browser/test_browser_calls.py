"""Real calls between two Chromiums, in a network namespace that has only loopback."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from product import ffmpeg, need, rows, run

import curvecall_analysis
from curvecall._media.player import Player
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._report.excerpts.gathering import excerpts_of
from curvecall_analysis._stats.groups import group_arms

pytestmark = pytest.mark.slow

BRIEF = ("--endpoint", "browser", "--repeats", 1, "--seed", 1)
WITH_ANOTHER_KEY = """
import sys
from curvecall.__main__ import run_command
from curvecall._execution.endpoints import browser
specs = browser.cipher_specs
browser.cipher_specs = lambda *suite: (specs(*suite)[0], specs(*suite)[1])
sys.exit(run_command(sys.argv[1:]))
"""


def stated(record, end, kind):
    return next(each for each in record[f"{end}_statistics"] if each["type"] == kind)


def record_in(folder):
    return json.loads((folder / "browser.json").read_text())


def excerpt_of(results):
    groups = group_arms(measure_experiment([results.folder]).arms)
    [excerpt] = excerpts_of(groups, 10**6, Player()).values()
    return excerpt


@pytest.fixture(scope="module")
def sound(tmp_path_factory, alone):
    folder = tmp_path_factory.mktemp("b")
    flags = ("--suite", "sframe+dtls-srtp", "--media", "audio", "--duration", 3, "--two-way")
    link = ("--link", "delay 40ms loss 5%", "--pcap")
    (temporary := folder / "temporary").mkdir()  # too long a path for a Unix socket under it
    return run(folder, *BRIEF, *flags, *link, enter=alone, env={"TMPDIR": str(temporary)})


def test_nothing_goes_round_the_relay_and_the_browser_sees_the_link(sound):
    for folder in (sound.trial(), sound.trial() / "up"):
        record = record_in(folder)
        assert record["packets_relayed"] == record["packets_sent"]
        assert record["packets_received"] < 0.99 * record["packets_sent"]
    pair = stated(record, "sender", "candidate-pair")
    assert 0.08 <= pair["totalRoundTripTime"] / pair["responsesReceived"] < 1


def test_tshark_counts_the_packets_that_the_browser_received(sound):
    record = record_in(sound.trial())
    inbound = stated(record, "receiver", "inbound-rtp")
    wanted = f"udp.payload[8:4] == {inbound['ssrc'].to_bytes(4).hex(':')}"
    reading = [need("tshark"), "-r", sound.trial() / "wire.pcap", "-Y", wanted]
    assert len(subprocess.check_output(reading).splitlines()) == record["packets_received"]


def test_the_usual_columns_keep_their_meaning_and_the_others_are_empty(sound):
    row = sound.row()
    assert (row["endpoint"], row["suite"], row["call"]) == (
        "browser",
        "sframe+dtls-srtp",
        "two-way",
    )
    assert 40 <= float(row["network_mean_ms"]) <= float(row["delay_mean_ms"])
    assert 1 < float(row["loss_pct"]) < 12
    assert 10 + 16 < float(row["overhead_bytes"]) < 10 + 16 + 5  # two tags, and SFrame's header
    assert float(row["handshake_ms"]) >= 120
    assert float(row["concealed_pct"]) > 0
    assert float(row["stoi"]) > 0.3
    assert [row[name] for name in ("late", "mos", "timer_error_p99_ms", "gc_ms")] == [""] * 4
    assert curvecall_analysis.load(sound.folder).packets["late"].isna().all()
    report = (sound.folder / "report.html").read_text()
    assert "Jitter buffer" in report
    assert "--endpoint browser" in report


def test_the_report_plays_what_the_browser_played_and_marks_its_losses(sound):
    excerpt = excerpt_of(sound)
    assert excerpt.original.waveform != excerpt.played[0].clip.waveform
    assert excerpt.fates == ["lost"]


def test_no_browser_or_profile_outlives_the_run(sound):
    temporary = sound.folder.with_name("temporary")
    assert not list(temporary.rglob("*"))
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            assert os.fsencode(temporary) not in environment.read_bytes()


def test_video_under_ecies_is_repaired_and_shown_after_a_post_quantum_handshake(tmp_path, alone):
    suite = ("--suite", "ecies+dtls-srtp:group=x25519-mlkem768", "--curve", "EW256357")
    flags = ("--media", "video", "--duration", 2, "--link", "delay 10ms loss 5%")
    results = run(tmp_path, *BRIEF, *suite, *flags, enter=alone)
    row = results.row()
    assert (row["engine"], row["repair"], row["rejected"]) == ("wasm", "nack", "0")
    assert 0 < int(row["frames_shown"]) <= int(row["frames_complete"]) <= 50
    assert float(row["handshake_bytes"]) > 1184 + 1088  # ML-KEM-768's key and ciphertext
    assert 0 < float(row["picture_height"]) <= 240
    assert float(row["end_to_end_ms"]) > 10
    assert 0.5 < float(row["ssim"]) < 1
    film = ffmpeg("-i", results.trial() / "received.webm", "-f", "framecrc", "-")
    assert film.count(b"\n0,") >= int(row["frames_shown"])
    excerpt = excerpt_of(results)
    assert excerpt.original.poster != excerpt.played[0].clip.poster


def test_what_a_narrow_link_still_holds_is_late_and_not_lost(tmp_path, alone):
    flags = ("--suite", "dtls-srtp", "--media", "audio", "--duration", 1.5)
    results = run(tmp_path, *BRIEF, *flags, "--link", "delay 5ms rate 50kbit", enter=alone)
    row = results.row()
    assert float(row["loss_pct"]) == 0
    assert float(row["delay_p99_ms"]) > 1000
    assert row["seal_mean_us"] == ""  # SRTP's cannot be timed
    inbound = stated(record_in(results.trial()), "receiver", "inbound-rtp")
    concealed_pct = 100 * inbound["concealedSamples"] / inbound["totalSamplesReceived"]
    assert float(row["concealed_pct"]) == pytest.approx(concealed_pct, abs=0.01)


def test_with_the_wrong_key_no_frame_is_decoded(tmp_path, alone):
    flags = ("--suite", "sframe+dtls-srtp", "--media", "video", "--duration", 1, "--link", "ideal")
    words = map(str, ("run", *BRIEF, *flags, "--out", tmp_path / "out"))
    subprocess.run([*alone, sys.executable, "-c", WITH_ANOTHER_KEY, *words], capture_output=True)
    [trial] = (tmp_path / "out/trials").iterdir()
    inbound = stated(record_in(trial), "receiver", "inbound-rtp")
    assert inbound["packetsReceived"] > 0 == inbound.get("framesDecoded", 0)
    assert {each["status"] for each in rows(trial / "received.csv")} - {"incomplete"} == {
        "rejected"
    }
