"""Reads a netem string. A refusal names the word that was not understood."""

import re
from collections import deque
from collections.abc import Mapping
from typing import get_args

from pydantic import ValidationError

from ._errors import LinkError
from ._jitter import Distribution
from ._shape import Shape

KEYWORDS = (
    "delay", "distribution", "loss", "duplicate", "corrupt", "reorder", "gap", "rate", "limit",
)  # fmt: skip

_SYNONYMS = {"latency": "delay", "drop": "loss"}
# tc takes any prefix of a keyword, and tries them in this order.
_TC_KEYWORDS = (
    "limit", "latency", "delay", "loss", "drop", "ecn", "reorder", "corrupt", "gap", "duplicate",
    "distribution", "rate", "slot", "seed", "packetoverhead", "cellsize", "celloverhead",
)  # fmt: skip
_TC_VERBS = ("add", "change", "replace", "link", "delete", "list", "show")
_QUANTITY = re.compile(
    r"((?:\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})(?:e[-+]?\d\d?)?)([a-z%]*)", re.ASCII
)
TIME_UNITS = {
    prefix + second: ms
    for prefix, ms in (("", 1e3), ("m", 1.0), ("u", 1e-3), ("n", 1e-6))
    for second in ("s", "sec", "secs")
}
RATE_UNITS = {"": 1.0, "bit": 1.0} | {
    prefix + unit: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for unit, base in (("bit", 1000.0), ("ibit", 1024.0))
}
_PERCENT = {"%": 1.0, "": 1.0}
_NO_CORRELATION = (
    "a correlation of 0 or none, as netem's change the rate asked for ('loss gemodel' gives bursts)"
)


def starts_like_netem(text: str) -> bool:
    return any(word in KEYWORDS or word in _SYNONYMS for word in text.lower().split()[:1])


def parse_netem(text: str) -> Shape:
    """Takes netem's options, a tc command that sets them, or their line in `tc qdisc show`."""
    words = _Words(_options_in(text))
    values: dict[str, object] = {}
    seen = set()
    while words.left:
        keyword = words.keyword()
        if keyword in seen:
            raise LinkError(f"{keyword!r} comes twice")
        seen.add(keyword)
        values |= _read_option(keyword, words)
        if words.number_is_next():
            raise LinkError(f"{words.left[0]!r} is one number too many for {keyword!r}")
    shape = checked_shape(values)
    for keyword, needs, unmet in (
        ("distribution", "a jitter, as in 'delay 50ms 10ms'", not shape.jitter_ms),
        ("reorder", "a delay for packets to skip", shape.reorder and not shape.delay_ms),
        ("gap", "'reorder'", "gap" in values and not shape.reorder),
    ):
        if keyword in seen and unmet:
            raise LinkError(f"{keyword!r} needs {needs}")
    return shape


def checked_shape(values: Mapping[str, object]) -> Shape:
    try:
        return Shape.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name, _, unit = str(problem["loc"][0]).partition("_")
        reason = problem["msg"].removeprefix("Input ")
        raise LinkError(f"the {name} {reason} {unit.replace('bps', 'bit/s')}".strip()) from None


def _options_in(text: str) -> list[str]:
    # After "netem", drop comments and the counts of `tc -s`. Before it, a # is a shell's prompt.
    before, netem, after = text.lower().partition("netem")
    after = re.sub(r"\s(#.*|sent \d+ bytes.*|backlog \d.*)", "", after)
    words = (before + netem + after).replace("\\", " ").split()
    if words[:1] == ["netem"]:
        return words[1:]
    starts = [
        place
        for place, word in enumerate(words)
        if word == "qdisc" or ("qdisc".startswith(word) and "qdisc" not in words)
    ]
    if starts_like_netem(text) or not starts:
        return words
    if len(starts) > 1:
        raise LinkError("it has several qdiscs: give only the line with netem")
    # A prompt, sudo, or tc's path and flags may come before.
    return _options_of_qdisc(deque(words[starts[0] + 1 :]))


def _options_of_qdisc(words: deque[str]) -> list[str]:
    """Drops the words that say where the qdisc is attached, since a run makes its own devices."""
    verb = _completed(words[0], _TC_VERBS) if words else "show"
    if verb and verb not in ("add", "change", "replace"):
        raise LinkError(f"'tc qdisc {verb}' sets no link: give an add, change or replace")
    first = words.popleft()
    if not verb and words and words[0].endswith(":"):
        words.popleft()  # a listing's handle
    while words and words[0] in ("root", "dev", "parent", "handle", "refcnt"):
        if words.popleft() != "root" and words:
            words.popleft()
    kind = first if not verb else words.popleft() if words else ""
    if kind != "netem":
        raise LinkError(f"the qdisc must be netem, not {kind!r}")
    if verb:
        return list(words)
    # A listing shows the seed that the kernel drew, and a run draws its own.
    return re.sub(r"\bseed \d+\b", "", " ".join(words)).split()


def _completed(start: str, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if name.startswith(start)), None)


def _read_option(keyword: str, words: "_Words") -> dict[str, object]:
    match keyword:
        case "delay":
            delay = words.time()
            jitter = words.time() if words.number_is_next() else 0
            words.skip_zero(_PERCENT, _NO_CORRELATION)
            return {"delay_ms": delay, "jitter_ms": jitter}
        case "distribution":
            return {"distribution": words.one_of(get_args(Distribution))}
        case "loss":
            return {"loss": _read_loss(words)}
        case "rate":
            return {"rate_bps": _read_rate(words)}
        case "gap" | "limit":
            packets = words.quantity({"": 1.0}, "a number of packets")
            return {} if (keyword, packets) == ("gap", 0) else {keyword: packets}
        case _:
            return {keyword: _read_chance(words)}


def _read_chance(words: "_Words") -> float:
    chance = words.percent()
    words.skip_zero(_PERCENT, _NO_CORRELATION)
    return chance


def _read_loss(words: "_Words") -> object:
    if words.number_is_next() or words.one_of(("random", "gemodel"), "a percentage, ") == "random":
        return _read_chance(words)
    # A listing puts a label before each chance.
    words.skip("p")
    chances = {"to_bad": words.percent()}
    for name, label, default in (
        ("to_good", "r", round(100 - chances["to_bad"], 6)),
        ("loss_when_bad", "1-h", 100),
        ("loss_when_good", "1-k", 0),
    ):
        chances[name] = words.percent() if words.skip(label) or words.number_is_next() else default
    return chances


def _read_rate(words: "_Words") -> int:
    wanted = "a rate in bit, kbit, mbit or gbit"
    if words.left and words.left[0].endswith("bps"):
        wanted += " (to tc, bps means bytes a second, which few who type it mean)"
    rate = round(words.quantity(RATE_UNITS, wanted))
    for extra in ("packet overhead", "cell size", "cell overhead"):
        words.skip_zero({"": 1.0}, f"a {extra} of 0 or none")
    return rate


class _Words:
    def __init__(self, words: list[str]) -> None:
        self.left = deque(words)
        self._keyword = ""

    def keyword(self) -> str:
        word = self.left.popleft()
        whole = _completed(word, _TC_KEYWORDS)
        if not whole:
            raise LinkError(f"unknown word {word!r} (known: {', '.join(KEYWORDS)})")
        self._keyword = _SYNONYMS.get(whole, whole)
        if self._keyword not in KEYWORDS:
            instead = ": the run's --seed seeds the link" if whole == "seed" else ""
            raise LinkError(f"netem's {whole!r} is not supported{instead}")
        return self._keyword

    def number_is_next(self) -> bool:
        return bool(self.left) and self.left[0][0] in "0123456789.-"

    def skip(self, word: str) -> bool:
        return bool(self.left and self.left[0] == word and self.left.popleft())

    def skip_zero(self, units: Mapping[str, float], wanted: str) -> None:
        """Skips an optional number, which we support only if it is 0."""
        if self.number_is_next():
            self.quantity(units, wanted, most=0)

    def one_of(self, choices: tuple[str, ...], other: str = "") -> str:
        wanted = other + " or ".join(choices)
        word = self._take(wanted)
        if word not in choices:
            raise self._wrong(word, wanted)
        return word

    def time(self) -> float:
        return self.quantity(TIME_UNITS, "a time with its unit, such as 50ms")

    def percent(self) -> float:
        return self.quantity(_PERCENT, "a percentage from 0 to 100", most=100)

    def quantity(
        self, units: Mapping[str, float], wanted: str, most: float = float("inf")
    ) -> float:
        word = self._take(wanted)
        if word == "0":
            return 0
        found = _QUANTITY.fullmatch(word)
        if not found or found[2] not in units or float(found[1]) > most:
            raise self._wrong(word, wanted)
        return round(float(found[1]) * units[found[2]], 6)

    def _take(self, wanted: str) -> str:
        if not self.left:
            raise LinkError(f"{self._keyword!r} needs {wanted}")
        return self.left.popleft()

    def _wrong(self, word: str, wanted: str) -> LinkError:
        return LinkError(f"{self._keyword!r} needs {wanted}, not {word!r}")
