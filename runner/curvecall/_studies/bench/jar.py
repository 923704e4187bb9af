"""Runs a command of bench.jar, and checks the type of its answer."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import TypeAdapter

from ..._jvm.launch import MEASURED_FLAGS, run_jar

_T = TypeVar("_T")


def ask_bench(
    answer: type[_T], *arguments: object, stdin: bytes = b"", flags: Sequence[str] = MEASURED_FLAGS
) -> _T:
    output = run_jar("bench", *map(str, arguments), stdin=stdin, flags=flags)
    return TypeAdapter(answer).validate_json(output.splitlines()[-1])
