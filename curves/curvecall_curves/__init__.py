"""Audits and derives curves with PARI/GP. It serves the runner, and is not a stable interface."""

from ._audit import audit
from ._curve import Curve, EdwardsCurve
from ._derivation import RECIPES, Derivation
from ._errors import LabFailure, LabInputError
from ._factoring import DEFAULT_FACTOR_SECONDS
from ._findings import CRITERIA, Audit
from ._gp import require_gp
from ._recipes import ew_search, nums_search, run_search
from ._rigidity import RIGIDITY, Rigidity
from ._search import cores

__all__ = [
    "CRITERIA", "DEFAULT_FACTOR_SECONDS", "RECIPES", "RIGIDITY", "Audit", "Curve", "Derivation",
    "EdwardsCurve", "LabFailure", "LabInputError", "Rigidity", "audit", "cores", "ew_search",
    "nums_search", "require_gp", "run_search",
]  # fmt: skip
