"""report.html: a page that needs no network, within a budget of bytes."""

from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path

from pydantic import JsonValue

from .._look.pages import page_environment
from .._metrics.experiment import ExperimentResults
from .._plots.selection import Plot, PlotSelection
from ..format.playing import Player
from ..format.settings import SETTINGS, default_of
from .answer.whole import Answer
from .caveats import MOST_NOTES
from .excerpts import Excerpt, excerpts_of, link_own_media, remove_linked_clips
from .method import method
from .ranking import rankings
from .repeat_command import repeat_command
from .sections import Section, SweepSection, bytes_of
from .subject import report_title, subject_of
from .terms import Glossary

BUDGET_BYTES = 9_500_000

_TEXT_SHARE = 0.7  # of the budget
_EXCERPT_SHARE = 0.36  # of what the text leaves
_MARKUP_BYTES = 1500  # around a plot, at the most, besides its names
_FRAME_BYTES = 20_000  # the style sheets, the terms and the templates' other text
_LONGEST_REASON = 4000  # characters
_MOST_SENTENCES = 42  # with more headline verdicts, a table is shown and they are folded away
_TOPICS = {
    "streams": "Streams",
    "delay": "Delay",
    "jitter": "Jitter",
    "packets": "Packets and loss",
    "playout": "What the listener or viewer gets",
    "cost": "Cost",
    "setup": "Call set-up",
}


def write_report(
    results: ExperimentResults,
    answer: Answer | None,
    budget_lines: Sequence[str],
    sweeps: Sequence[SweepSection],
    sections: Sequence[Section],
    selection: PlotSelection | None,
    file: Path,
    player: Player | None = None,
) -> None:
    """Text comes first, then the excerpts, then as many plots as fit. No selection: only text."""
    tested = any(section.verdicts.resolutions for section in sections)
    paragraphs = method(results, [section.group for section in sections], tested)
    commands = dict.fromkeys(
        command
        for folder in results.folders
        if (command := repeat_command(folder.manifest, results.margin_ms, results.playout_ms))
    )
    common_bytes = _common_bytes(results, answer, [*budget_lines, *paragraphs, *commands])
    sizes = list(accumulate((each.text_bytes for each in sections), initial=common_bytes))
    shown = sections[: sum(size <= _TEXT_SHARE * BUDGET_BYTES for size in sizes[1:])]
    groups, room = [section.group for section in shown], BUDGET_BYTES - sizes[len(shown)]
    excerpts: dict[str, Excerpt] = {}
    remove_linked_clips(file)
    if selection:
        excerpts = excerpts_of(groups, int(_EXCERPT_SHARE * room), player)
        excerpts = link_own_media(excerpts, groups, file)
        room -= sum(excerpt.page_bytes for excerpt in excerpts.values())
    parts: list[Section | SweepSection] = [*sweeps, *sections]
    embedded = _plots_that_fit([*sweeps, *shown], room)
    measured = [section for section in shown if section.group.measured]
    headlines = sum(len(c.headline) for section in shown for c in section.verdicts.candidates)
    page = _TEMPLATES.get_template("report.html").render(
        results=results,
        title=report_title(results, [section.group for section in sections]),
        subject=subject_of(results),
        answer=answer,
        glossary=Glossary() if any(arm.counted for arm in results.arms) else None,
        rankings=list(rankings(groups, results.sequential)),
        most_listed=MOST_NOTES,
        longest_reason=_LONGEST_REASON,
        budget_lines=budget_lines,
        sweeps=sweeps,
        trials_counted=sum(arm.outcome.counted for arm in results.arms),
        sections=shown,
        measured=measured,
        groups_left_out=len(sections) - len(shown),
        common_caveats=[
            caveat
            for caveat in (measured[0].caveats if measured else ())
            if all(caveat in section.caveats for section in measured)
        ],
        tested=tested,
        in_sentences=headlines <= _MOST_SENTENCES,
        topics=_TOPICS,
        selection=selection,
        excerpts=excerpts,
        embedded=embedded,
        plots_left_out=sum(len(each.plots) for each in parts) - len(embedded),
        method=paragraphs,
        commands=commands,
        links=dict.fromkeys((group.setup.arm.link_key, group.link) for group in groups),
    )
    file.write_bytes(page.encode(errors="replace"))  # a folder's name need not be valid Unicode


def _common_bytes(results: ExperimentResults, answer: Answer | None, texts: list[str]) -> int:
    """The most that the text outside the groups' sections can take."""
    texts += results.notes[:MOST_NOTES]
    for trial in results.left_out[:MOST_NOTES]:
        texts += [trial.name + trial.arm, trial.reason[:_LONGEST_REASON]]
    texts += (
        folder.manifest.model_dump_json(exclude={"arms", "trials"}) for folder in results.folders
    )
    if answer:
        texts += [answer.subject, *answer.lines]
    if answer and answer.table:
        texts += chain(answer.table.headings, *answer.table.rows)
    return _FRAME_BYTES + bytes_of(texts)


def _plots_that_fit(sections: Sequence[Section | SweepSection], room: int) -> set[Plot]:
    fitting = set()
    for plot in sorted((p for s in sections for p in s.plots), key=lambda plot: plot.rank):
        assert plot.drawings
        # Escaping makes at most five bytes of a character, and each drawing has the title.
        size = plot.drawings.page_bytes + _MARKUP_BYTES + 10 * len(plot.title)
        if size <= room:
            room -= size
            fitting.add(plot)
    return fitting


def _in_use(settings: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """Without those that are unset, or that are off as they are by default."""
    return {
        name: value
        for name, value in settings.items()
        if value not in (None, "", [], {})
        and not (value is False and name in SETTINGS and default_of(name) is False)
    }


def _in_words(value: JsonValue) -> str:
    match value:
        case None | [] | "":
            return "not set"
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(_in_words(item) for item in value)
        case dict():
            return "; ".join(f"{key}: {_in_words(item)}" for key, item in value.items()) or "none"
        case _:
            return str(value)


_TEMPLATES = page_environment()
_TEMPLATES.filters |= {"in_use": _in_use, "in_words": _in_words}
