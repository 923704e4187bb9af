"""The spelling of an arm: SUITE@CURVE@ENGINE, and then perhaps "as" and a label."""

import re
from typing import NamedTuple

from .._common.errors import BadInput
from .._jvm.catalogue import catalogue

_AS = " as "
_LONGEST_LABEL = 80


class NamedArm(NamedTuple):
    suite: str
    curve: str = ""
    engine: str = ""
    label: str = ""

    def __str__(self) -> str:
        parts = "@".join((self.suite, self.curve, self.engine)).rstrip("@")
        return f"{parts}{_AS}{self.label}" if self.label else parts


def parse_arm(text: str) -> NamedArm:
    spelled, _, label = text.partition(_AS)
    parts = [part.strip() for part in spelled.split("@")]
    if len(parts) > 3 or not parts[0]:
        raise BadInput(f"an arm is SUITE@CURVE or SUITE@CURVE@ENGINE, not {text!r}")
    if len(label) > _LONGEST_LABEL:
        raise BadInput(f"the label of the arm {spelled!r} is over {_LONGEST_LABEL} characters")
    return NamedArm(*parts)._replace(label=label.strip())


def split_arms(entry: str) -> list[str]:
    """A label may hold commas, so within one a comma separates only if an arm follows it."""
    arms: list[str] = []
    for part in filter(str.strip, entry.split(",")):
        family = re.split(f"[:@]|{_AS}", part.strip())[0].lower()
        is_in_label = bool(arms) and _AS in arms[-1] and "@" not in part and _AS not in part
        if is_in_label and all(family != suite.name for suite in catalogue().suites):
            arms[-1] += f",{part.rstrip()}"
        else:
            arms.append(part.strip())
    return arms


def arm_of_table(table: dict[str, str]) -> str:
    """From an experiment file's [[arm]]."""
    if "suite" not in table or not all(isinstance(value, str) for value in table.values()):
        raise BadInput("each [[arm]] needs a suite, and all its values must be text in quotes")
    return str(NamedArm(**table))
