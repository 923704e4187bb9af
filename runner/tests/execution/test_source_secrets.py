"""No password in the description of a live source reaches a results folder or a message."""

import pytest
from product import SPEECH, Results, need, quickest, refusal, serving
from synthetic_calls import make_call
from synthetic_results import AUDIO, ResultsFolder

from curvecall_analysis.analyze import analyze

PLAIN = ("--suite", "none")
SECRET = "hunter2"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (f"audiotestsrc user-pw={SECRET}", 'no property "user-pw" in element "audiotestsrc"'),
        (f"audiotestsrc freq=a:{SECRET}", 'could not set property "freq"'),
        (f"audiotestsrc name=two {SECRET}", "no element"),
        (f"audiotestsrc name='{SECRET}", "no closing quotation"),
        (f"audiotestsrc name={SECRET} --help", "description of GStreamer elements"),
        (f"nosuch://me:{SECRET}@camera/", "no source element for URI"),
        (f"audiotestsrc ! application/x-srtp,key={SECRET}", "could not link audiotestsrc0"),
        (f"audiotestsrc ! nosuch key={SECRET}", 'no element "nosuch"'),
    ],
)
def test_a_refusal_gives_the_cause_without_the_values(tmp_path, source, said):
    need("gst-launch-1.0")
    line = refusal("serve", "--source", source, cwd=tmp_path)
    assert said in line
    assert SECRET not in line


@pytest.mark.slow
def test_neither_end_keeps_it_even_when_gstreamers_error_quotes_it(tmp_path):
    need("gst-launch-1.0")
    (file := tmp_path / f"my {SECRET}.wav").symlink_to(SPEECH)
    served, out = tmp_path / "out" / "served", tmp_path / "out"
    flags = (*PLAIN, "--source", f"filesrc location='{file}'", "--duration", 0.2)
    with serving(served, *flags) as (server, address):
        quickest("call", address, *PLAIN, "--out", out / "good")
        file.unlink()
        file.mkdir()
        called = quickest("call", address, *PLAIN, "--out", out / "bad", status=None)
        assert server.wait(120) == 1
        said = server.stderr.read()
    quickest("analyze", served, out / "good", out / "bad", "--out", out / "all", status=None)

    assert "is a directory" in said
    assert SECRET not in said + called.stderr
    manifest = Results(served).manifest
    assert manifest["media"]["audio"]["source"] == "filesrc location=(hidden)"
    assert "is a directory" in manifest["trials"][1]["error"]
    assert "filesrc location=(hidden)" in (out / "all" / "report.html").read_text()
    written = [each for each in out.rglob("*") if each.is_file()]
    assert [each for each in written if SECRET.encode() in each.read_bytes()] == []


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        (
            f"rtspsrc location=rtsp://me:{SECRET}@camera/ latency=50 user-pw='a ! {SECRET}'",
            "rtspsrc location=(hidden) latency=50 user-pw=(hidden)",
        ),
        (f"https://radio/{SECRET}?a=b ! queue", "(hidden) ! queue"),
        (f"srtsrc passphrase = {SECRET}", "srtsrc (hidden) (hidden) (hidden)"),
        (f"somesrc device=me:{SECRET}@camera", "somesrc device=(hidden)"),
        (f"audiotestsrc!identity name={SECRET}", "(hidden) name=(hidden)"),
        (
            f"udpsrc ! 'application/x-srtp, rate=(int)8000, srtp-key=(buffer){SECRET}' ! srtpdec",
            "udpsrc ! application/x-srtp,rate=(int)8000,srtp-key=(hidden) ! srtpdec",
        ),
    ],
)
def test_the_report_of_an_older_folder_hides_what_that_saved(tmp_path, saved, shown):
    live = {"source": saved, "sha256": None, "conversion": ("captured live by GStreamer",)}
    folder = ResultsFolder(tmp_path / "old").arm(
        make_call(), media_record=AUDIO.model_copy(update=live)
    )
    folder.trial(None, "failed", f'the source failed after 0.30 s: src0: No stream "{SECRET}".')
    analysis = analyze([folder.path], out := tmp_path / "out", plots=None)
    page = analysis.report.read_text()
    assert f">{shown}</td>" in page
    assert "the source failed after 0.30 s" in page
    assert SECRET not in str(analysis.as_json)
    assert [each for each in out.iterdir() if SECRET in each.read_text()] == []
