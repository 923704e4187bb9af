"""The narrowband E-model of ITU-T G.107 (06/2015), whose names and numbering it keeps.

docs/method/metrics.md says what each formula and constant was checked against.
"""

from math import exp, log2, log10, sqrt
from typing import NamedTuple

# The default telephone and room: Table 3, clause 7.7.
_SLR, _RLR, _STMR, _LSTR, _DS, _TELR, _WEPL, _QDU = 8, 2, 15, 18, 3, 65, 110, 1
_NC, _NFOR, _PS, _PR = -70, -64, 35, 35
_OLR = _SLR + _RLR

# The permitted ranges, from the same table. Its notes allow long bursts only where loss is low.
_MOST_DELAY_MS, _MOST_LOSS_PCT, _MOST_BURST_RATIO = 500, 20, 8
_LONG_BURST_RATIO, _LOW_LOSS_PCT = 2, 2


class Impairment(NamedTuple):
    name: str
    ie: float
    bpl: float


# ITU-T G.113, Appendix I.
G711 = Impairment("G.711 with loss concealment", 0, 25.1)
G729 = Impairment("G.729A with voice activity detection", 11, 19)

# No call within the ranges reaches this Ie-eff. Above it, (7-29) falls as more packets are lost.
_HOPELESS_IE_EFF = 95 * (1 - _MOST_LOSS_PCT / 100)


def burst_ratio_of(loss_pct: float, mean_burst: float) -> float:
    """The mean burst against that of random loss, which is 1 / (1 - loss): clause 7.5.

    The loss is capped at the model's limit. Otherwise heavy loss would count as random, and score
    better than lighter loss in bursts of the same length.
    """
    return max(mean_burst * (1 - min(loss_pct, _MOST_LOSS_PCT) / 100), 1)


def rating(
    delay_ms: float = 0, loss_pct: float = 0, burst_ratio: float = 1, codec: Impairment = G711
) -> float:
    """R, from 0 up, for a delay from mouth to ear. The echo takes the same path, there and back."""
    ie_eff = codec.ie + (95 - codec.ie) * loss_pct / (loss_pct / burst_ratio + codec.bpl)  # (7-29)
    if ie_eff >= _HOPELESS_IE_EFF:
        return 0
    no = _noise()
    ro = 15 - 1.5 * (_SLR + no)  # (7-2)
    return max(ro - _simultaneous(ro, no, delay_ms) - _delayed(ro, no, delay_ms) - ie_eff, 0)


def outside_ranges(delay_ms: float, loss_pct: float, burst_ratio: float) -> list[str]:
    """Each way in which these inputs are beyond what G.107 permits."""
    limits = {
        f"a delay over {_MOST_DELAY_MS} ms": delay_ms > _MOST_DELAY_MS,
        f"over {_MOST_LOSS_PCT}% lost or late": loss_pct > _MOST_LOSS_PCT,
        "bursts of loss that are too long": burst_ratio
        > (_MOST_BURST_RATIO if loss_pct < _LOW_LOSS_PCT else _LONG_BURST_RATIO),
    }
    return [reason for reason, exceeded in limits.items() if exceeded]


def mos(r: float) -> float:
    """Annex B, (B-4). The formula dips under 1 for R up to 6.5, and the scale ends there."""
    r = min(max(r, 0), 100)
    return max(1.0, 1 + 0.035 * r + 7e-6 * r * (r - 60) * (100 - r))


def _power_sum(*levels_db: float) -> float:
    return 10 * log10(sum(10 ** (level / 10) for level in levels_db))


def _knee(x: float, power: int) -> float:
    return float((1 + x**power) ** (1 / power))


def _noise() -> float:
    """No: clause 7.2, (7-3)."""
    nos = _PS - _SLR - _DS - 100 + 0.004 * (_PS - _OLR - _DS - 14) ** 2
    pre = _PR + _power_sum(0, 10 - _LSTR)
    nor = _RLR - 121 + pre + 0.008 * (pre - 35) ** 2
    return _power_sum(_NC, nos, nor, _NFOR + _RLR)


def _simultaneous(ro: float, no: float, t: float) -> float:
    """Is: clause 7.3, (7-8)."""
    x_olr = _OLR + 0.2 * (64 + no - _RLR)
    i_olr = 20 * (_knee(x_olr / 8, 8) - x_olr / 8)
    stmr_o = -10 * log10(10 ** (-_STMR / 10) + exp(-t / 4) * 10 ** (-_TELR / 10))
    i_st = (
        12 * _knee((stmr_o - 13) / 6, 8)
        - 28 * _knee((stmr_o + 1) / 19.4, 35)
        - 13 * _knee((stmr_o - 3) / 33, 13)
        + 29
    )
    q = 37 - 15 * log10(_QDU)
    g = 1.07 + 0.258 * q + 0.0602 * q**2
    i_q = 15 * log10(1 + 10 ** ((ro - 100) / 15 + 46 / 8.4 - g / 9) + 10 ** (46 / 30 - g / 40))
    return i_olr + i_st + i_q


def _delayed(ro: float, no: float, t: float) -> float:
    """Id: clause 7.4, (7-18) to (7-28)."""
    terv = _TELR - 40 * log10((1 + t / 10) / (1 + t / 150)) + 6 * exp(-0.3 * t**2)
    talker = -1.5 * (no - _RLR) - (80 + 2.5 * (terv - 14))
    i_dte = (talker / 2 + sqrt(talker**2 / 4 + 100) - 1) * (1 - exp(-t))
    listener = ro - 10.5 * (_WEPL + 7) / sqrt(sqrt(2 * t + 1))
    i_dle = listener / 2 + sqrt(listener**2 / 4 + 169)
    x = log2(max(t, 100) / 100)
    return i_dte + i_dle + 25 * (_knee(x, 6) - 3 * _knee(x / 3, 6) + 2)
