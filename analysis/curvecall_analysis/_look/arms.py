"""Each arm's colour, dashes and marker."""

from dataclasses import dataclass

LineStyle = str | tuple[int, tuple[int, ...]]

# Okabe and Ito's colours without the yellow, which fades on white; then four of Paul Tol's muted
# set, and a grey. Past seven, colour alone is hard to tell apart, so dashes and markers vary too.
PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288", "#44AA99", "#888888"),
)
# The three lengths share no factor, so no look comes back before the 420th.
_LINE_STYLES: tuple[LineStyle, ...] = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = ("o", "s", "^", "D", "v", "P", "X")


@dataclass(frozen=True)
class Look:
    color: str
    linestyle: LineStyle
    marker: str


def look(index: int) -> Look:
    return Look(
        PALETTE[index % len(PALETTE)],
        _LINE_STYLES[index % len(_LINE_STYLES)],
        _MARKERS[index % len(_MARKERS)],
    )
