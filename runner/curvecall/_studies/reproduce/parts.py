"""Lists the parts, one for each paper, and runs them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis import ResultsError
from curvecall_curves import LabFailure
from curvecall_netem import LinkError

from ..._common.console import say
from ..._common.errors import BadInput, Failure
from .claims import Claim
from .papers import cm1318, ecies, ephemeral, ew256357, nums
from .sampling import Sampling


class Part(NamedTuple):
    name: str
    paper: str
    claims: Callable[[Sampling, Path], Iterator[Claim]]
    caveat: str


PARTS = (
    Part(
        "ew256357",
        "Sen, Dantu and Morozov, on the curve EW256357",
        ew256357.claims,
        "The paper's times fit textbook affine arithmetic, and its calls used Bouncy Castle, "
        "which is generic here. Both generic and tuned reduce faster modulo a prime just under a "
        "power of two than modulo P-256's. The calls cross an emulated Wi-Fi link on one host. "
        "The paper names neither its jitter formula, its AES mode nor its 571-bit curve: we take "
        "the median of RFC 3550's |D|, GCM and B-571. Delay is the median too, as a few stalls of "
        "the host would decide a mean.",
    ),
    Part(
        "ecies",
        "Gayoso Martínez, Hernández Encinas and Queiruga Dios, on ECIES",
        ecies.claims,
        "ECIES runs on generic, and RSA on the JDK, whose modular powers are in assembly. One RSA "
        "key pair serves both ends. A quick run leaves out RSA above 3,072 bits.",
    ),
    Part(
        "nums",
        "LaMacchia and Costello, Deterministic Generation of Elliptic Curves",
        nums.claims,
        "At 256 bits the three curves share one constant-time design, whereas the slides take "
        "P-256's figure from other authors' code. There is no Edwards code for the larger fields.",
    ),
    Part(
        "ephemeral",
        "Miele and Lenstra, Efficient Ephemeral Elliptic Curve Cryptographic Keys",
        ephemeral.claims,
        "The slides do not list their discriminants, so ours differ. Their code is C on GMP.",
    ),
    Part(
        "cm1318",
        "Elliptic-Curve Cryptography, Dr. Dobb's Journal, December 1999",
        cm1318.claims,
        "All of it runs on Java's BigInteger, as the article's ran on GnuPG's integers. The JVM "
        "has assembly for DSA's modular powers, not for a curve's reductions, which favours DSA. "
        "On generic, each verification also validates the public key.",
    ),
)


@dataclass
class Outcome:
    part: Part
    claims: list[Claim] = field(default_factory=list)
    unfinished: str | None = "it was not reached"


def run_parts(
    parts: Sequence[Part], sampling: Sampling, out: Path, save: Callable[[Sequence[Outcome]], None]
) -> list[Outcome]:
    """Saves after each part, however it ends. One that fails does not stop the next."""
    outcomes = [Outcome(part) for part in parts]
    for outcome in outcomes:
        say(f"{outcome.part.name}: {outcome.part.paper}")
        outcome.unfinished = "it was interrupted"  # stays if Ctrl-C comes
        try:
            for claim in outcome.part.claims(sampling, out):
                outcome.claims.append(claim)
            outcome.unfinished = None
        except (BadInput, Failure, LabFailure, LinkError, ResultsError) as error:
            outcome.unfinished = str(error)
            say(f"{outcome.part.name} failed: {error}")
        finally:
            save(outcomes)
    return outcomes
