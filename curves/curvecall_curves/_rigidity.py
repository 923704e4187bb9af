"""What is published about how the built-in curves were chosen. It cannot be computed."""

from typing import NamedTuple


class Rigidity(NamedTuple):
    claim: str
    source: str
    derive_options: str | None = None  # the options of `curve derive` that check the claim

    @property
    def command(self) -> str | None:
        return self.derive_options and f"curvecall curve derive {self.derive_options}"


_EW_PAPER = "Sen, Dantu and Morozov, section 7.2 and Table 3"
_NUMS_SLIDES = (
    "LaMacchia and Costello, Deterministic Generation of Elliptic Curves, "
    "slides 'Our Requirements (1 of 2)' and 'NUMS Curves'"
)
# docs/reference/curve-lab.md says which sources were available.
_SAFECURVES = "Bernstein and Lange, SafeCurves (not checked against its page on rigidity)"
_SEC_2 = f"{_SAFECURVES}; SEC 2 version 2.0, section 2.1, says how the curve was chosen"

RIGIDITY = {
    "EW256357": Rigidity(
        "fully rigid",
        f"{_EW_PAPER}; their own verdict, though section 6.1 picks the prime by no rule",
        "--recipe ew --prime 2^256-357",
    ),
    "P-224": Rigidity("manipulatable", _SEC_2),
    "P-256": Rigidity("manipulatable", f"{_EW_PAPER}, whose word is 'manipulative'"),
    "P-384": Rigidity("manipulatable", _SEC_2),
    "secp256k1": Rigidity("somewhat rigid", _SEC_2),
    "Curve25519": Rigidity("fully rigid", _SAFECURVES),
    "cm1318": Rigidity(
        "found by trial",
        "Elliptic-Curve Cryptography, Dr. Dobb's Journal, December 1999, "
        "section 'Picking Cryptosystem Parameters'",
        "--recipe cm --prime 2^255+95 --discriminant 1318",
    ),
} | {
    f"numsp{bits}{form}": Rigidity("rigid", _NUMS_SLIDES, f"--recipe {recipe} --bits {bits}")
    for bits in (256, 384, 512)
    for form, recipe in (("d1", "nums"), ("t1", "nums-edwards"))
}
