"""Derives a curve from the options that the user gave, and resumes an interrupted search."""

import hashlib
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ._curve import Curve, EdwardsCurve
from ._errors import LabFailure, LabInputError
from ._integers import parse_integer
from ._recipes import Search, complete, derive_cm, ew_search, nums_search, run_search
from ._search import cores

_REPORT_SECONDS = 5
_SAVE_SECONDS = 1
# The options that each recipe needs, and those that it may have.
RECIPES = {
    "ew": (("prime",), ("from", "to")),
    "nums": (("bits",), ("from", "to")),
    "nums-edwards": (("bits",), ("from", "to")),
    "cm": (("prime", "discriminant"), ()),
}


class Derivation:
    """A recipe with its options. Without a recipe, it completes the equation that they give."""

    def __init__(self, recipe: str | None, options: Mapping[str, str | None]) -> None:
        needed, optional = RECIPES[recipe] if recipe else (("prime", "a", "b"), ())
        what = f"--recipe {recipe}" if recipe else "without --recipe, derive"
        if any(options[option] is None for option in needed):
            raise LabInputError(f"{what} needs {', '.join(f'--{option}' for option in needed)}")
        self._recipe = recipe
        self._given: dict[str, int] = {}
        self.checkpoint: Checkpoint | None = None  # to discard once the curve is saved
        for option, text in options.items():
            if text is None:
                continue
            if option not in (*needed, *optional):
                raise LabInputError(f"{what} takes no --{option}")
            try:
                self._given[option] = parse_integer(text)
            except LabInputError as error:
                raise LabInputError(f"--{option}: {error}") from None

    @property
    def command(self) -> str:
        options = ({"recipe": self._recipe} if self._recipe else {}) | self._given
        return " ".join(["curvecall curve derive", *(f"--{k} {v}" for k, v in options.items())])

    def run(
        self, checkpoints: Path, factor_seconds: int, report: Callable[[str], None]
    ) -> Curve | EdwardsCurve:
        recipe, given = self._recipe, self._given
        if recipe is None:
            return complete(given["prime"], given["a"], given["b"], factor_seconds)
        if recipe == "cm":
            return derive_cm(given["prime"], given["discriminant"])
        bounds = given.get("from"), given.get("to")
        if recipe == "ew":
            search = ew_search(given["prime"], *bounds)
        else:
            search = nums_search(given["bits"], recipe == "nums-edwards", *bounds)
        self.checkpoint = Checkpoint(checkpoints, search)
        return _resume(search, self.checkpoint, report)

    def name_for(self, found: Curve | EdwardsCurve) -> str:
        stem = f"{self._recipe or 'curve'}-{found.p.bit_length()}"
        if isinstance(found, EdwardsCurve):
            return f"{stem}-d{found.d}"
        if self._recipe == "cm":
            return f"{stem}-d{abs(self._given['discriminant'])}"
        b = str(found.signed(found.b))
        return f"{stem}-b{b}" if len(b) <= 12 else f"{stem}-{found.n % 16**8:08x}"


class Checkpoint:
    """Saves a search's progress, in a file whose name no other search has."""

    def __init__(self, folder: Path, search: Search) -> None:
        self._search = search
        digest = hashlib.sha256(f"{search.p} {search.first} {search.last}".encode()).hexdigest()
        self.path = folder / f"{search.recipe}-{digest[:16]}.progress"

    def remaining(self) -> Search:
        try:
            frontier = int(self.path.read_bytes())
        except FileNotFoundError:
            return self._search
        except ValueError:
            frontier = 0
        if not self._search.first <= frontier <= self._search.last + 1:
            raise LabInputError(f"{self.path} is damaged: delete it to start the search again")
        return replace(self._search, first=frontier)

    def save(self, frontier: int) -> None:
        """Records that no coefficient below `frontier` fits."""
        # Rename a draft, so that an interruption cannot leave half a number.
        draft = self.path.with_suffix(f".{os.getpid()}")
        try:
            draft.write_text(f"{frontier}\n")
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def _resume(
    search: Search, checkpoint: Checkpoint, report: Callable[[str], None]
) -> Curve | EdwardsCurve:
    remaining = checkpoint.remaining()
    frontier, symbol = remaining.first, search.coefficient
    verb = "Resuming" if frontier > search.first else "Searching"
    report(f"{verb} from {symbol} = {frontier} on {cores()} cores")
    began = reported = saved = time.monotonic()

    def advance(to: int) -> None:
        nonlocal frontier, reported, saved
        frontier, now = to, time.monotonic()
        if now - saved >= _SAVE_SECONDS:
            saved = now
            checkpoint.save(frontier)
        if now - reported >= _REPORT_SECONDS:
            reported = now
            rate = (frontier - remaining.first) / (now - began)
            report(f"None below {symbol} = {frontier} ({now - began:.0f} s, {rate:.1f} a second)")

    try:
        found = run_search(remaining, advance)
    except KeyboardInterrupt:
        checkpoint.save(frontier)
        report(f"Stopped at {symbol} = {frontier}. The same command resumes from there.")
        raise
    if found is None:
        checkpoint.discard()
        raise LabFailure(f"no {symbol} from {search.first} to {search.last} fits the recipe")
    return found
