"""The command `curve audit`."""

from typing import Annotated

import typer

import curvecall_curves as lab

from ..._common.console import print_json, print_table, progress, say
from ..._experiment.curves import read_curves, refuse_ephemeral
from ..._studies.curve_lab import built_in_name, to_lab
from .. import options as o

FactorSeconds = Annotated[
    int, typer.Option(metavar="SECONDS", min=0, max=10**6, help="The time limit of factoring.")
]


def audit(
    spelled: Annotated[
        list[str], typer.Argument(metavar="NAME|FILE...", help="Built-in curves or curve files.")
    ],
    factor_seconds: FactorSeconds = lab.DEFAULT_FACTOR_SECONDS,
    json: o.Json = False,
) -> int:
    """Check curves' claims and the SafeCurves criteria, side by side. Needs PARI/GP."""
    lab.require_gp()
    curves = [curve for each in spelled for curve in read_curves(each)]
    refuse_ephemeral(curves)
    names = [curve.name for curve in curves]
    cited = [lab.RIGIDITY.get(built_in_name(curve) or "") for curve in curves]
    audits = []
    with progress(len(curves)) as begin:
        for curve in curves:
            begin(curve.name)
            audits.append(lab.audit(to_lab(curve), factor_seconds))
    if json:
        print_json(list(map(_entry, names, audits, cited)))
    else:
        _print_side_by_side(names, audits, cited)
    for name, found in zip(names, audits, strict=True):
        if found.failures:
            say(f"curvecall: {name} fails: {', '.join(found.failures)}")
    return int(any(found.failures for found in audits))


def _entry(name: str, found: lab.Audit, rigidity: lab.Rigidity | None) -> dict[str, object]:
    integers = ("order", "trace", "twist_order", "embedding_degree", "cm_discriminant")
    return {
        "name": name,
        "rho_bits": found.rho_bits,
        "twist_rho_bits": found.twist_rho_bits,
        "twist_order_prime": found.twist_order_prime,
        "cm_discriminant_bits": found.cm_discriminant_bits,
        "checks": {key: check.verdict for key, check in found.checks.items()},
        "details": {key: check.detail for key, check in found.checks.items() if check.detail},
        "advisory": [key for key, criterion in lab.CRITERIA.items() if criterion.advisory],
        # As text, since many readers of JSON round large numbers.
        **{key: None if (value := getattr(found, key)) is None else str(value) for key in integers},
        "factors": {
            key: {
                "primes": {str(prime): exponent for prime, exponent in factors.primes.items()},
                "unfactored": str(factors.rest),
            }
            for key, factors in found.factors.items()
        },
        "rigidity": rigidity
        and {"claim": rigidity.claim, "source": rigidity.source, "command": rigidity.command},
    }


def _print_side_by_side(
    names: list[str], audits: list[lab.Audit], cited: list[lab.Rigidity | None]
) -> None:
    rows = [
        [
            criterion.title + " *" * criterion.advisory,
            *(": ".join(filter(None, found.checks[key])) for found in audits),
        ]
        for key, criterion in lab.CRITERIA.items()
    ]
    rows.append(["rigidity (cited)", *(each.claim if each else "unknown" for each in cited)])
    print_table(["criterion", *names], rows)
    print("\n* Advisory: a failure leaves the exit status at 0.")
    for name, rigidity in zip(names, cited, strict=True):
        if rigidity:
            check = f" To check: {rigidity.command}" if rigidity.command else ""
            print(f"Rigidity of {name}: {rigidity.source}.{check}")
