"""An interval for a mean that holds at every count at once, so a run may stop whenever it likes.

It is the confidence sequence of Lindon, Ham, Tingley and Bojinov, "Anytime-Valid Inference in
Linear Models with Applications to Regression-Adjusted Causal Inference" (arXiv:2210.08589).
"""

import math

CITATION = "Lindon, Ham, Tingley and Bojinov, arXiv:2210.08589"

_G = 0.5  # their g: the interval is at its narrowest at about 5 to 20 repeats
_EARLY_SHARE = 0.1  # of alpha
_LAST_EARLY_COUNT = 10  # the sequence is the narrower one well before this


def students_radius(freedom: float, alpha: float) -> float:
    """In standard errors, for a count that was fixed in advance."""
    from scipy.special import stdtrit  # late, as one repeat needs none; scipy.stats is slower still

    return -float(stdtrit(freedom, alpha / 2))


def sequence_radius(count: int, freedom: int, alpha: float, g: float) -> float:
    """In standard errors. It is infinite for the first few values."""
    shrinkage = g / (g + count)
    power: float = (shrinkage * alpha**2) ** (1 / (freedom + 1))
    if power <= shrinkage:
        return math.inf
    return math.sqrt(freedom * (1 - power) / (power - shrinkage))


def sequential_radius(count: int, alpha: float) -> float:
    """Student's t covers the first few counts, on a share of alpha that halves with each.

    The two shares add up to alpha, so the narrower of the two intervals may be taken.
    """
    radius = sequence_radius(count, count - 1, (1 - _EARLY_SHARE) * alpha, _G)
    if count > _LAST_EARLY_COUNT:
        return radius
    early_alpha = _EARLY_SHARE * alpha * 0.5 ** (count - 1)
    return min(radius, students_radius(count - 1, early_alpha))
