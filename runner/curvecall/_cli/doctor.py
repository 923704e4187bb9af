"""The command `doctor`."""

from dataclasses import asdict

from .._common.console import print_json, print_table
from .._common.errors import Failure
from .._studies.doctor import examine
from . import options as o


def doctor(json: o.Json = False) -> None:
    """Say what this host has, what it lacks, and what that costs."""
    findings = list(examine())
    if json:
        print_json([asdict(each) for each in findings])
    else:
        print_table(["check", "state", "detail"], ([f.check, f.state, f.detail] for f in findings))
    if missing := [each.check for each in findings if each.state == "missing"]:
        raise Failure(f"calls need {' and '.join(missing)}")
