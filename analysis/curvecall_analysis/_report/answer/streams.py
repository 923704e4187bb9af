"""The answer's sentences on calls with several streams: the worse direction, and conferences."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ..._metrics.arm import ArmResults
from ..._metrics.declarations import figure_of, worst_route
from ..._metrics.notes import offered_bps
from ..._stats.groups import Group, Member
from ..._text import listed

_UNLIMITED_BPS = 100 * 10**9  # a rate that serves only to keep packets in order
_NOTABLE_LOSS_PCT = 1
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
        bound_ms = 2 * max(arm.clock_bound_ms for arm in arms)
        figures = (
            f"a typical delay of {delays[worse]:,.2f} ms against {delays[better]:,.2f} ms{over}"
        )
        sentences.append(
            f"The {worse} is the worse direction, with {figures}."
            if delays[worse] - delays[better] > bound_ms
            else f"The two clocks cannot tell which direction is slower. The round trip is "
            f"{sum(delays.values()):,.2f} ms{over}."
        )
    losses = means("loss_pct")
    better, worse = sorted(losses, key=losses.__getitem__)
    if losses[worse] - losses[better] >= _NOTABLE_LOSS_PCT:
        sentences.append(
            f"The {worse} loses more: {losses[worse]:.1f}% against {losses[better]:.1f}%."
        )
    return " ".join(sentences)


def conference_sentences(groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    """Of conferences with one medium on one link, each with its topic."""
    by_name: dict[str, list[Member]] = {}
    for member in (member for group in groups for member in group.measured):
        by_name.setdefault(member.name, []).append(member)
    largest = {
        n: max(own, key=lambda m: m.results.setup.parties).results for n, own in by_name.items()
    }
    yield "Uplink", " ".join(_uplink(name, arm, groups) for name, arm in largest.items())
    readers: dict[str, list[str]] = {}
    for name, arm in largest.items():
        readers.setdefault(arm.setup.arm.readers or "", []).append(name)
    clauses = (f"{who} with {listed(names)}" for who, names in readers.items())
    yield "Who can read the media", f"{'; '.join(clauses)}."
    if len(groups) == 1:
        worst = max(largest.items(), key=lambda pair: figure_of(pair[1], "worst_delay_ms") or 0)
        if delay_ms := figure_of(worst[1], "worst_delay_ms"):
            route = " to ".join(worst_route(worst[1]) or ())
            yield "Worst stream", f"{route} with {worst[0]}, at a typical {delay_ms:,.2f} ms."


def _uplink(name: str, arm: ArmResults, groups: Sequence[Group]) -> str:
    """The size follows from the measured rate of one copy, so it need not be one that was tried."""
    copies = fmean(len(trial.sent_by_clients) / trial.clients for trial in arm.trials)
    total_bps = fmean(offered_bps(trial, up=True) for trial in arm.trials)
    each = f"{total_bps / copies / 1000:,.0f} kbit/s with its headers"
    rates = {group.link.up_rate_bps for group in groups}
    rate = rates.pop() if len(rates) == 1 else None
    sends = f"{name} sends one copy of {each}"
    if copies > 1:
        sends = f"{name} sends each listener a copy of {each}"
    if not rate or rate >= _UNLIMITED_BPS:
        return f"{sends}."
    uplink = f"the uplink of {rate / 1000:,g} kbit/s"
    if copies > 1:
        return f"{sends}, and overfills {uplink} from {int(rate * copies / total_bps) + 2} parties."
    return f"{sends}, and {'overfills' if total_bps > rate else 'fits'} {uplink} at any size."
