"""Makes text from users and libraries fit for messages, labels and file names."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from pydantic import ValidationError

_MAX_SLUG_LENGTH = 40
_MOST_NAMED = 3


def one_line(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    return one_line(f"{place}: {problem['msg']}" if place else problem["msg"])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def plain(number: float, decimals: int = 3) -> str:
    """With no exponent, and no zeros at its end."""
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def decimals_for(scale: float, most: int) -> int:
    """Down to the second significant digit of a scale that is not 0."""
    return min(max(1 - math.floor(math.log10(abs(scale))), 0), most)


def listed(items: Iterable[str]) -> str:
    """Names each once."""
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} and {last}" if others else last


def listed_briefly(names: Iterable[str]) -> str:
    """Of many, it names the first two and counts the others."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > _MOST_NAMED:
        distinct[_MOST_NAMED - 1 :] = [f"{len(distinct) - _MOST_NAMED + 1} others"]
    return listed(distinct)


def slug(name: str) -> str:
    """Lower case, since some file systems ignore case. Of a long path, it keeps the end."""
    words = re.sub(r"[^a-z0-9]+", "-", name.lower())
    return words[-_MAX_SLUG_LENGTH:].strip("-") or "unnamed"


def numbered(name: str, taken: Counter[str]) -> str:
    """Counts it as taken. From its second use, it has a number."""
    taken[name] += 1
    return name if taken[name] == 1 else f"{name}_{taken[name]}"


def format_bound(bound_ms: float) -> str:
    """Rounds whole nanoseconds up to microseconds, so that the printed bound still holds."""
    return f"± {math.ceil(round(bound_ms * 1000, 3)) / 1000:.3f}"
