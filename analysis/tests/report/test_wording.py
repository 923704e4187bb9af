"""The report's title, terms and method: what they must say, and what they must leave out."""

import re

import pytest
from reading import Page
from synthetic_calls import make_call, shaper_counts
from synthetic_results import RELAY, VIDEO, ResultsFolder

from curvecall_analysis._metrics import experiment
from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._metrics.notes import on_trials
from curvecall_analysis._read.merge import LeftOut
from curvecall_analysis._report.caveats import caveats
from curvecall_analysis._report.method.paragraphs import method
from curvecall_analysis._report.sentences import amount
from curvecall_analysis._report.terms import Glossary
from curvecall_analysis._stats.groups import group_arms
from curvecall_analysis._text import plain as plain_number
from curvecall_analysis.analyze import analyze
from curvecall_analysis.format.manifest import FOR_ANOTHERS_STALL, Algorithms

ALGORITHMS = Algorithms(key_agreement="an exchange", kdf="a KDF", cipher="a cipher", mac="a MAC")


def two_arms(path, **arm):
    folder = ResultsFolder(path)
    for seal_ms, curve in enumerate("AB", start=1):
        calls = (make_call(5, seal_ms=seal_ms * factor) for factor in (1, 1.01))
        folder.arm(*calls, curve=curve, **arm)
    return folder


def method_of(*folders):
    results = measure_experiment([folder.path for folder in folders])
    return " ".join(method(results, group_arms(results.arms), tested=True))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Audio alone, on a link without a shaper."""
    path = two_arms(tmp_path_factory.mktemp("runs") / "<monday>").path
    return analyze([path], path, plots=None).report


def test_the_title_has_the_folder_the_arms_the_link_and_the_time(plain):
    assert "<title>&lt;monday&gt;: A and B on ideal, 2026-01-02 03:04:05 UTC" in plain.read_text()


def test_each_listed_term_is_linked_once(plain):
    page = plain.read_text()
    linked = re.findall('href="#(term-.*?)"', page)
    assert sorted(linked) == sorted(re.findall('id="(term-.*?)"', page))
    assert {"term-jitter", "term-typical", "term-mos", "term-paper-delay"} <= set(linked)


def test_no_term_is_linked_in_a_heading_a_name_or_a_command(plain):
    out_of_sight = r"<(h\d|summary|nav|code|pre|th(?= scope))\b.*?</\1>"
    parts = [found[0] for found in re.finditer(out_of_sight, plain.read_text(), re.S)]
    assert any("Typical figures" in part for part in parts)
    assert [part for part in parts if 'class="term"' in part] == []


def test_a_term_is_linked_at_its_first_use():
    glossary, text = Glossary(), "a/jitter, link jitter, Jitter, jitter; 2 got through"
    pieces = list(glossary.split(text))
    assert "".join(words for words, _ in pieces) == text
    assert pieces[0] == ("a/jitter, ", None)
    assert [words for words, term in pieces if term] == ["link jitter", "Jitter", "got through"]
    assert list(glossary.split("more jitter")) == [("more jitter", None)]
    assert [term.name for term, _ in glossary.meanings()] == [
        "Jitter",
        "Arrival jitter, link jitter",
        "Tampered, got through",
    ]


def test_nothing_is_said_of_a_feature_that_the_run_did_not_use(plain):
    text = Page(plain).text
    # The command names every setting, so that a later release's defaults cannot change the run.
    text = re.sub(r"\./curvecall run .*? What was run", "", text[text.index("Compared:") :])
    unused = "dtls|video|frame|SSIM|tamper|saturated|CALL_KEY|--control|Opus|the relay|Shaper drops"
    assert re.findall(unused, text, re.I) == []


def test_the_method_names_the_algorithms_even_if_an_older_folder_lacks_them(tmp_path):
    old, new = two_arms(tmp_path / "old"), two_arms(tmp_path / "new", algorithms=ALGORITHMS)
    new.manifest.seed = 8
    assert "do not record the cipher, MAC and KDF of ecies" in method_of(old)
    merged = method_of(old, new.save())
    assert "Each configuration gave 4 usable calls" in merged
    assert "do not record" not in merged
    assert [words for _, words in ALGORITHMS if merged.count(words) != 1] == []


def test_the_method_has_the_caveats_and_the_notes_that_are_not_on_single_trials(
    tmp_path, monkeypatch
):
    notes = ["The host was busy. trials.csv says which.", "A new kind of note. It has two parts."]
    on_a_trial = on_trials("{} odd", [LeftOut("001", "A", "it hummed")])
    monkeypatch.setattr(experiment, "notes_on", lambda *_: [*notes, *on_a_trial])
    folder = two_arms(tmp_path, warnings=("A is old",))
    folder.arm(make_call(5, video_packets=1), media_record=VIDEO, link_record=RELAY)
    text = method_of(folder)
    assert f"The host was busy. {notes[1]}" in text
    assert "For audio (pcmu) on ideal: A is old." in text
    assert "was odd" not in text
    groups = group_arms(measure_experiment([tmp_path]).arms)
    assert [each for group in groups for each in caveats(group) if each not in text] == []


@pytest.mark.parametrize(
    ("rival_ms", "said"),
    [([2, 2.01, 2.02], "(1.510 ms). The"), ([0.5, 1.1, 2], "cannot tell it from B. The")],
)
def test_the_quickest_is_named_with_those_that_noise_could_put_first(rival_ms, said, tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, times_ms in (("A", [1, 1.01, 1.02]), ("B", rival_ms), ("C", [5, 5.1, 5])):
        folder.arm(*(make_call(5, seal_ms=each) for each in times_ms), curve=curve)
    folder.arm(make_call(5, seal_ms=0.1), curve="A", label="again", control=True)
    text = Page(analyze([tmp_path], tmp_path, plots=None).report).text
    assert re.search(r"in this run: A had the least typical added delay \(1.510", text)
    assert said in text


def test_the_cheapest_is_ranked_by_its_typical_packet_and_not_its_mean(tmp_path):
    folder = ResultsFolder(tmp_path)
    for curve, seal_ms in (("A", 2), ("B", [1] * 4 + [15]), ("C", 3)):
        folder.arm(make_call(5, seal_ms=seal_ms), curve=curve)
    text = Page(analyze([tmp_path], tmp_path, plots=None).report).text
    assert "B had the least typical added delay (1.500 ms)" in text


def test_a_like_note_about_many_arms_is_said_once(tmp_path):
    folder, narrow = ResultsFolder(tmp_path), RELAY.model_copy(update={"rate_bps": 10**5})
    for arm in range(25):
        call = make_call(seal_ms=25, link=shaper_counts())
        folder.arm(call, curve=f"C{arm}", link_record=narrow)
        folder.trial(None, "failed", f"port {5000 + arm} is in use")
    left_out, saturated, overfilled, outside = analyze([tmp_path], tmp_path, plots=None).notes
    assert left_out.startswith("25 trials (C0 audio, C1 audio and 23 others) were left out: in 002")
    assert "23 others are saturated: the sender could not keep up in 25 of 25 trials" in saturated
    assert "to a link of 100 kbit/s" in overfilled
    assert "23 others are outside the E-model" in outside


@pytest.mark.parametrize(
    ("number", "decimals", "text"),
    [(1e6, 3, "1,000,000"), (0.4974, 1, "0.5"), (135.0, 1, "135"), (100, 0, "100"), (0.01, 1, "0")],
)
def test_a_number_has_no_exponent_and_no_needless_digit(number, decimals, text):
    assert plain_number(number, decimals) == text


def test_a_stall_is_one_note_with_the_calls_that_ran_again_for_it():
    stall = "the host stood still for 153 ms"
    trials = [LeftOut("001", "A", FOR_ANOTHERS_STALL + stall), LeftOut("002", "B", stall)]
    assert list(on_trials("{} set aside", trials)) == [
        f"2 trials (B and A) were set aside: in 002, {stall}."
    ]


def test_a_difference_that_rounds_to_zero_has_no_sign():
    assert [amount(each, 1, signed=True) for each in (-0.01, 0.01, 0.1)] == ["0.0", "0.0", "+0.1"]
