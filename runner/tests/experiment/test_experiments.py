"""Settings, the plan, and bad input."""

import pytest
from product import ROOT, refusal

from curvecall._common.errors import BadInput
from curvecall._experiment.loading import load_experiment
from curvecall._experiment.plan import make_plan, schedule


def from_text(tmp_path, text, **flags):
    file = tmp_path / "experiment.toml"
    file.write_bytes(text.encode())
    return load_experiment(file, flags)


def test_a_flag_beats_the_environment_beats_the_file_beats_the_default(tmp_path, monkeypatch):
    monkeypatch.setenv("REPEATS", "2")
    monkeypatch.setenv("LINK", "delay 5ms loss 1%,3g")
    monkeypatch.setenv("MTU", "")
    experiment = from_text(
        tmp_path, 'repeats = 1\nlink = "ideal"\nmtu = 900\npcap = true', repeats=3, pcap=False
    )
    assert (experiment.repeats, experiment.link, experiment.mtu) == (
        3,
        ["delay 5ms loss 1%", "3g"],
        900,
    )
    assert (experiment.duration, experiment.pcap) == (5, False)


def test_a_file_as_windows_saves_it_means_the_same(tmp_path):
    clean = from_text(tmp_path, 'curve = ["P-256", "P-384"]\nseed = 0\nshaper = "relay"\n')
    assert (
        from_text(tmp_path, '\ufeffCurve = " P-256, P-384"\r\n SEED = 0 \r\nshaper = "Relay"')
        == clean
    )


def test_media_is_found_beside_the_file(tmp_path):
    (tmp_path / "a,b.wav").touch()
    assert from_text(tmp_path, 'media = ["a,b.wav", "Video"]').media == [
        f"{tmp_path}/a,b.wav",
        "video",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("repaets = 3", "did you mean repeats"),
        ("repeats = true", "should be auto, or a whole number"),
        ("duration = true", "should be a number"),
        ("curve = 256", "curve in"),
        ("curve = []", "empty"),
        ("duration = nan", "duration"),
        ("seed = 1\nSeed = 2", "twice"),
        ("[links.x]\nnetme = 'delay 1ms'", "did you mean netem"),
        ("curve = P-256", "line 1"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, text, said):
    with pytest.raises(BadInput, match=said):
        from_text(tmp_path, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "file", sorted((ROOT / "experiments").glob("*.toml")), ids=lambda f: f.name
)
def test_the_ready_experiments_make_plans(tmp_path, file):
    assert len(make_plan(load_experiment(file, {"allow_code": True}), tmp_path).arms) > 1


def test_lists_multiply_and_aliases_and_curveless_suites_do_not(tmp_path):
    flags = {
        "curve": ["p256,secp256r1", "PRIME256V1,p-384"],
        "suite": ["ecies,none"],
        "engine": ["generic"],
        "media": ["audio"],
    }
    labels = [arm.label for arm in make_plan(load_experiment(None, flags), tmp_path).arms]
    assert labels == [
        "P-256/ecies/generic/audio/wifi",
        "P-384/ecies/generic/audio/wifi",
        "none/audio/wifi",
    ]


def test_the_default_plan_is_the_papers_in_seeded_blocks(tmp_path):
    experiment = load_experiment(None, {})
    arms = list(make_plan(experiment, tmp_path).arms)
    assert {(arm.curve, arm.media, arm.link) for arm in arms} == {
        (curve, media, "wifi") for curve in ("EW256357", "P-256") for media in ("audio", "video")
    }
    trials = schedule(arms, 5, seed=1)
    assert len(trials) == 20
    assert trials == schedule(arms, 5, seed=1) != schedule(arms, 5, seed=2)
    blocks = list(zip(trials[::2], trials[1::2], strict=True))
    assert all(
        (a.block, a.link_seed) == (b.block, b.link_seed) and a.arm != b.arm for a, b in blocks
    )
    assert len({a.link_seed for a, _ in blocks}) == 10
    assert {a.arm.split("/")[0] for a, _ in blocks} == {"EW256357", "P-256"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--curve", "P-255"], ["did you mean P-256", "EW256357", "P-521"]),
        (["--suite", "eceis"], ["did you mean ecies", "none"]),
        (["--link", "wify"], ["did you mean wifi", "ideal"]),
        (["--link", "delay 5ms wobble 3"], ["'wobble'"]),
        (["--engine", "generik"], ["did you mean generic"]),
        (["--codec", "pcm"], ["pcmu", "l16"]),
        (["--shaper", "tc"], ["relay"]),
        (["--duration", "0"], ["--duration"]),
        (["--repeats", "many"], ["--repeats"]),
        (["--media", "absent.wav"], ["absent.wav", "No such file"]),
        (["--media", ROOT / "pom.xml"], ["pom.xml"]),
        (["--link", "delay 20s"], ["the delay should be", "10000 ms"]),
        (["absent.toml"], ["absent.toml", "No such file"]),
        (["--curves", "P-256"], ["--curve"]),
    ],
)
def test_bad_input_is_one_line_and_nothing_starts(tmp_path, arguments, said):
    message = refusal("run", *arguments, cwd=tmp_path)
    assert all(words in message for words in said), message
    assert not list(tmp_path.iterdir())


def test_results_are_never_overwritten(tmp_path):
    (tmp_path / "manifest.json").write_text("mine")
    assert "already holds results" in refusal("run", "--out", tmp_path)
    assert (tmp_path / "manifest.json").read_text() == "mine"


def test_a_profile_that_shapes_nothing_is_refused(tmp_path):
    with pytest.raises(BadInput, match="shapes nothing"):
        make_plan(from_text(tmp_path, 'link = "train"\n[links.train]\n'), tmp_path)
