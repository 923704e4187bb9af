"""The page holds our samples. Any other medium plays from files beside it."""

import hashlib
import re
import shutil

import pytest
from browser import chromium
from product import CLIP, SPEECH
from synthetic_calls import make_call
from synthetic_media import record_sound, record_video
from synthetic_results import AUDIO, VIDEO, ResultsFolder

from curvecall._media.player import Player
from curvecall_analysis._plots.selection import PlotOptions
from curvecall_analysis.analyze import analyze

HELD = r'data:(audio|video|image/jpeg)|class="wave"'
OURS = [hashlib.sha256(file.read_bytes()).hexdigest() for file in (SPEECH, CLIP)]
THEIRS = ["12" * 32, "34" * 32]


@pytest.fixture(autouse=True)
def _no_plots(draw_only):
    draw_only()


def results(path, digests, names=("speech.wav", "clip.mjpeg"), curve="P-256"):
    folder = ResultsFolder(path)
    calls = make_call(lost=[20]), make_call(4, video_packets=1)
    for call, media, sha256, name in zip(calls, (AUDIO, VIDEO), digests, names, strict=True):
        record = media.model_copy(update={"sha256": sha256, "source": name})
        folder.arm(call, media_record=record, curve=curve)
    record_sound(path / "trials" / "001", seconds=1)
    record_video(path / "trials" / "002", frames=4)
    return path


def page_of(*folders, out, **options):
    options = {"plots": PlotOptions(), "player": Player()} | options
    return analyze(folders, out, **options).report.read_text()


def linked(page):
    return set(re.findall(r"excerpts/(\w+\.\w+)", page))


def saved(out):
    return {file.name for file in (out / "excerpts").iterdir()}


def test_our_samples_are_in_the_page_under_any_name(tmp_path):
    page = page_of(results(tmp_path, OURS, ("a.wav", "b.mjpeg")), out=tmp_path)
    assert set(re.findall(HELD, page)) == {"audio", "video", "image/jpeg", ""}
    assert not (tmp_path / "excerpts").exists()


@pytest.mark.parametrize("digests", [THEIRS, [None, None]], ids=["files", "live"])
def test_other_media_is_beside_the_page_even_under_a_samples_name(tmp_path, digests):
    page = page_of(results(tmp_path / "run", digests), out=(out := tmp_path / "elsewhere"))
    assert not re.search(HELD, page)
    assert linked(page) == saved(out)
    assert sorted(name.split(".")[1] for name in saved(out)) == ["jpg", "mp4", "svg", "wav"]
    assert not (tmp_path / "run" / "excerpts").exists()


def test_a_sample_merged_with_other_media_does_not_let_that_in(tmp_path):
    ours, theirs = results(tmp_path / "a", OURS), results(tmp_path / "b", THEIRS, curve="P-384")
    page = page_of(ours, theirs, out=tmp_path / "both")
    players = re.findall(r'<(audio|video) [^>]*src="(data|excerpts)', page)
    assert sorted(players) == [(k, at) for k in ("audio", "video") for at in ("data", "excerpts")]
    assert linked(page) == saved(tmp_path / "both")


def test_a_new_analysis_leaves_no_clip_of_the_last_and_no_other_file_goes(tmp_path):
    page_of(results(tmp_path, THEIRS), out=tmp_path)
    (tmp_path / "excerpts" / "mine.wav").touch()
    page_of(tmp_path, out=tmp_path, plots=None)
    assert saved(tmp_path) == {"mine.wav"}


@pytest.mark.slow
def test_a_browser_plays_the_linked_clips_after_the_folder_has_moved(tmp_path):
    page_of(results(tmp_path / "run", THEIRS), out=tmp_path / "out")
    moved = shutil.move(tmp_path / "out", tmp_path / "a #2")
    with chromium(tmp_path / "profile") as tab:
        tab.open(moved / "report.html")
        tab.page.click("h1")  # a browser plays sound only once the user has touched the page
        seconds = tab.evaluate("""Promise.all([...document.querySelectorAll("audio, video")].map(
            async each => { each.muted = true; await each.play(); return each.duration; }))""")
    assert seconds == pytest.approx([1, 0.16], abs=0.05)
    assert set(tab.requests) >= {file.as_uri() for file in (moved / "excerpts").iterdir()}
