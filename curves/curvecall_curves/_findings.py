"""An audit's criteria and results."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ._factoring import Factors

Verdict = Literal["pass", "fail", "unknown"]


class Criterion(NamedTuple):
    title: str
    advisory: bool = False


CRITERIA = {
    "field_size": Criterion("field size"),
    "p_prime": Criterion("p is prime"),
    "nonsingular": Criterion("nonsingular"),
    "base_point": Criterion("base point"),
    "n_prime": Criterion("n is prime"),
    "order": Criterion("order"),
    "rho": Criterion("rho cost"),
    "additive_transfer": Criterion("additive transfer"),
    "multiplicative_transfer": Criterion("multiplicative transfer"),
    "embedding_degree": Criterion("embedding degree", advisory=True),
    "cm_discriminant": Criterion("CM discriminant", advisory=True),
    "twist_order_prime": Criterion("twist order is prime", advisory=True),
    "twist_rho": Criterion("twist rho cost", advisory=True),
    "ladder": Criterion("ladder", advisory=True),
    "completeness": Criterion("completeness", advisory=True),
    "indistinguishability": Criterion("indistinguishability", advisory=True),
}


class Check(NamedTuple):
    verdict: Verdict
    detail: str


@dataclass
class Audit:
    """A figure is None, and a check unknown, until something settles it."""

    checks: dict[str, Check] = field(
        default_factory=lambda: dict.fromkeys(CRITERIA, Check("unknown", "not reached"))
    )
    order: int | None = None
    trace: int | None = None
    rho_bits: float | None = None
    embedding_degree: int | None = None
    cm_discriminant: int | None = None
    cm_discriminant_bits: float | None = None
    twist_order: int | None = None
    twist_order_prime: bool | None = None
    twist_rho_bits: float | None = None
    factors: dict[str, Factors] = field(default_factory=dict)

    @property
    def failures(self) -> list[str]:
        """The failed checks that are not advisory."""
        return [
            name
            for name, check in self.checks.items()
            if check.verdict == "fail" and not CRITERIA[name].advisory
        ]

    def settle(self, name: str, passed: bool, detail: str = "") -> bool:
        self.checks[name] = Check("pass" if passed else "fail", detail)
        return passed

    def leave_open(self, name: str, reason: str) -> None:
        self.checks[name] = Check("unknown", reason)
