"""Factoring with a time limit."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ._gp import start_gp

DEFAULT_FACTOR_SECONDS = 30
_STORED = Path(__file__).with_name("stored-primes.txt")


@dataclass(frozen=True)
class ToFactor:
    number: int
    up_to_squares: bool = False  # a square may stay unfactored


@dataclass(frozen=True)
class Factors:
    primes: dict[int, int]  # proven primes, with their exponents
    rest: int  # 1, or a composite that none of them divides

    @property
    def complete(self) -> bool:
        return self.rest == 1


def factor_all(tasks: list[ToFactor], seconds: int) -> list[Factors]:
    """Factors the numbers in parallel, so `seconds` limits the whole call."""
    with ExitStack() as stack:
        workers = [stack.enter_context(start_gp()) for _ in tasks]
        for gp, task in zip(workers, tasks, strict=True):
            hints = [prime for prime in _stored_primes() if task.number % prime == 0]
            gp.send("factor_within", task.number, seconds, task.up_to_squares, *hints)
        return [Factors(dict(primes), rest) for primes, rest in (gp.receive() for gp in workers)]


@cache
def _stored_primes() -> list[int]:
    lines = _STORED.read_text().splitlines()
    return [int(word) for line in lines for word in line.partition("#")[0].split()]
