"""Releases up to 0.3.0 recorded a call that the link had ruined as a failure."""

import json

import pytest
from synthetic_calls import make_call, shaper_counts
from synthetic_results import RELAY, ResultsFolder

from curvecall_analysis.format.folder import open_folder

SILENT = "client: the server fell silent for 10 s"


@pytest.mark.parametrize(
    ("error", "shaper", "is_older", "cut_off"),
    [
        ("none of the 50 packets sent was received", "relay", True, True),
        ("client: no answer to the hello in 10 s", "netem", True, True),
        ("client: the DTLS handshake did not end in 10 s", "relay", True, True),
        (SILENT, "relay", True, True),
        (SILENT, "none", True, False),
        (SILENT, "relay", False, False),
        ("the server was killed", "relay", True, False),
    ],
)
def test_only_a_silence_on_a_shaped_link_was_the_links_doing(
    error, shaper, is_older, cut_off, tmp_path
):
    link = RELAY.model_copy(update={"shaper": shaper})
    ResultsFolder(tmp_path).arm(make_call(link=shaper_counts()), link_record=link).save()
    file = tmp_path / "manifest.json"
    manifest = json.loads(file.read_text())
    manifest["trials"][0] |= {"state": "failed", "error": error}
    if is_older:
        del manifest["trials"][0]["cut_off"]
    file.write_text(json.dumps(manifest))
    [trial] = open_folder(tmp_path).manifest.trials
    assert (trial.state, trial.cut_off) == (("done", error) if cut_off else ("failed", None))
