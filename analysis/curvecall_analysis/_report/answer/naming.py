"""Names arms, and the points of a sweep at which something holds for them."""

from collections.abc import Iterable, Sequence

from ..._text import listed, listed_briefly
from ...format.sweep import SweepPoint

_MOST_LISTED = 4


def arms_at_their_points(arms: Iterable[tuple[str, SweepPoint | None]]) -> str:
    """Each name once. Empty for none."""
    points: dict[str, list[SweepPoint]] = {}
    for name, point in arms:
        points.setdefault(name, []).extend([point] if point else [])
    names = [f"{name} at {points_in_words(at)}" if at else name for name, at in points.items()]
    return listed_briefly(names) if names else ""


def points_in_words(some: Iterable[SweepPoint]) -> str:
    points = sorted(some, key=lambda point: point.value)
    if len(points) > _MOST_LISTED:
        return f"{len(points)} values from {span_of(points)}"
    return points[0].with_unit(listed(point.number for point in points))


def span_of(points: Sequence[SweepPoint]) -> str:
    first, last = points[0], points[-1]
    return last.with_unit(f"{first.number} to {last.number}") if points[1:] else last.amount
