"""Curves as plain records. Their numbers are not validated."""

from dataclasses import dataclass

MAX_FIELD_BITS = 1024
MIN_PRIME = 5  # below it, y^2 = x^3 + ax + b does not describe every curve


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + ax + b modulo p, with a base point of order n and cofactor h.

    If `binary`, it is y^2 + xy = x^3 + ax^2 + b, and p holds the reduction polynomial's bits.
    """

    p: int
    a: int
    b: int
    n: int
    h: int
    gx: int
    gy: int
    binary: bool = False

    @property
    def field_bits(self) -> int:
        return self.p.bit_length() - self.binary

    @property
    def field_order(self) -> int:
        return 1 << self.field_bits if self.binary else self.p

    def signed(self, value: int) -> int:
        """Writes a value just under p as the small negative number that it equals."""
        return value - self.p if (self.p - value) ** 2 < self.p else value


@dataclass(frozen=True)
class EdwardsCurve:
    """-x^2 + y^2 = 1 + d x^2 y^2 modulo p."""

    p: int
    d: int
    n: int
    h: int
    gx: int
    gy: int
