"""The answer's sentences on calls with several streams: the worse direction, and conferences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from ..._metrics.arm import ArmResults
from ..._metrics.declarations import figure_of, metric_named, worst_route
from ..._metrics.notes import offered_bps
from ..._metrics.trial import TrialResults
from ..._stats.groups import Group, Member
from ..._text import listed

_UNLIMITED_BPS = 100 * 10**9  # a rate that serves only to keep packets in order
_NOTABLE_LOSS_PCT = _NOTABLE_GAP_MS = 1
_DIRECTIONS = {("server", "client"): "downlink", ("client", "server"): "uplink"}


def directions_sentence(groups: Sequence[Group]) -> str:
    """Of two-way calls with one medium on one link. A sweep's points count together."""
    arms = [member.results for group in groups for member in group.measured]

    def means(key: str) -> dict[str, float]:
        found = {
            name: [
                float(v) for arm in arms if (v := figure_of(arm.by_route[route], key)) is not None
            ]
            for route, name in _DIRECTIONS.items()
        }
        return {name: fmean(values) for name, values in found.items() if values}

    over = ", over all arms" if len(arms) > 1 else ""
    sentences = []
    if len(delays := means("typical_delay_ms")) > 1:
        better, worse = sorted(delays, key=delays.__getitem__)
        figures = f"{delays[worse]:,.2f} ms against {delays[better]:,.2f} ms{over}"
        if all(_is_clearly_slower(worse, trial) for arm in arms for trial in arm.trials):
            sentences.append(
                f"The {worse} is the worse direction, with a typical delay of {figures}."
            )
        else:
            why = ", as far as the two clocks can tell" * any(arm.clock_bound_ms for arm in arms)
            sentences.append(
                f"Neither direction is slower in every call{why}. The {worse}'s typical delay is "
                f"{figures}."
            )
    losses = means("loss_pct")
    better, worse = sorted(losses, key=losses.__getitem__)
    if losses[worse] - losses[better] >= _NOTABLE_LOSS_PCT:
        sentences.append(
            f"The {worse} loses more: {losses[worse]:.1f}% against {losses[better]:.1f}%."
        )
    return " ".join(sentences)


def _is_clearly_slower(direction: str, trial: TrialResults) -> bool:
    typical_ms = metric_named("typical_delay_ms").of_trial
    found = {_DIRECTIONS[s.route]: typical_ms(replace(trial, streams=[s])) for s in trial.streams}
    own, (other,) = found.pop(direction), found.values()
    if own is None or other is None:
        return other is not None
    return own - other > _NOTABLE_GAP_MS + 2 * trial.clock_bound_ms


def conference_sentences(groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    """Of conferences with one medium on one link, each with its topic."""
    by_name: dict[str, list[Member]] = {}
    for member in (member for group in groups for member in group.measured):
        by_name.setdefault(member.name, []).append(member)
    largest = {
        n: max(own, key=lambda m: m.results.setup.parties).results for n, own in by_name.items()
    }
    yield "Uplink", " ".join(_uplink(name, arm, groups) for name, arm in largest.items())
    if rate := _fixed_rate({group.link.rate_bps for group in groups}):
        sizes = (f"{name} from {_size_beyond(rate, arm)}" for name, arm in largest.items())
        yield (
            "Downlink",
            (
                f"Each party gets all the streams, so the downlink of {rate / 1000:,g} kbit/s is "
                f"overfilled by {listed(sizes)} parties."
            ),
        )
    readers: dict[str, list[str]] = {}
    for name, arm in largest.items():
        readers.setdefault(arm.setup.arm.readers or "", []).append(name)
    clauses = (f"{who} with {listed(names)}" for who, names in readers.items())
    yield "Who can read the media", f"{'; '.join(clauses)}."
    for name, arm in largest.items() if len(groups) == 1 else ():
        worst_ms, mean_ms = (figure_of(arm, key) for key in ("worst_delay_ms", "typical_delay_ms"))
        if worst_ms and mean_ms and float(worst_ms) - float(mean_ms) > _NOTABLE_GAP_MS:
            route = " to ".join(worst_route(arm) or ())
            yield "Slowest stream", f"With {name}, it was {route}, at a typical {worst_ms:,.2f} ms."


def _uplink(name: str, arm: ArmResults, groups: Sequence[Group]) -> str:
    for_each = any(len(trial.sent_by_clients) > trial.clients for trial in arm.trials)
    sends = (
        f"{name} sends {'each listener a' if for_each else 'one'} copy of "
        f"{_copy_bps(arm) / 1000:,.0f} kbit/s with its headers"
    )
    if not (rate := _fixed_rate({group.link.up_rate_bps for group in groups})):
        return f"{sends}."
    uplink = f"the uplink of {rate / 1000:,g} kbit/s"
    if for_each:
        return f"{sends}, and overfills {uplink} from {_size_beyond(rate, arm)} parties."
    return f"{sends}, and {'overfills' if _copy_bps(arm) > rate else 'fits'} {uplink} at any size."


def _copy_bps(arm: ArmResults) -> float:
    return fmean(offered_bps(t, up=True) * t.clients / len(t.sent_by_clients) for t in arm.trials)


def _size_beyond(rate_bps: int, arm: ArmResults) -> int:
    """The least at which a copy for each other party exceeds the rate. It need not have run."""
    return int(rate_bps / _copy_bps(arm)) + 2


def _fixed_rate(rates: set[int | None]) -> int | None:
    """None if there is no limit, or if it is swept."""
    rate = min(filter(None, rates), default=None) if len(rates) == 1 else None
    return rate if rate and rate < _UNLIMITED_BPS else None
