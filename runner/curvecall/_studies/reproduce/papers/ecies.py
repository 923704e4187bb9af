"""Gayoso Martínez, Hernández Encinas and Queiruga Dios: ECIES on Brainpool, and against RSA."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from ...._common.console import say
from ...bench.jar import ask_bench
from ..claims import LESS, MORE, SAME, Claim, about, estimated, exact
from ..interleaved import PaperCase, Timings, order, time_cases
from ..sampling import Sampling

_LENGTHS = (16, 32, 64, 128, 256, 512, 1024)
_TIMED = 1024
_OPS = {"seal": "encryption", "open": "decryption"}

# The cryptogram's bytes, and then its expansion, by the curve's bits and for each length.
_TABLE_7 = {
    160: [137, 153, 185, 249, 377, 633, 1145],
    192: [145, 161, 193, 257, 385, 641, 1153],
    224: [153, 169, 201, 265, 393, 649, 1161],
    256: [161, 177, 209, 273, 401, 657, 1169],
    320: [177, 193, 225, 289, 417, 673, 1185],
    384: [193, 209, 241, 305, 433, 689, 1201],
    512: [225, 241, 273, 337, 465, 721, 1233],
}
_TABLE_8 = {
    160: [8.56, 4.78, 2.89, 1.95, 1.47, 1.24, 1.12],
    192: [9.06, 5.03, 3.02, 2.01, 1.5, 1.25, 1.13],
    224: [9.56, 5.28, 3.14, 2.07, 1.54, 1.27, 1.13],
    256: [10.06, 5.53, 3.27, 2.13, 1.57, 1.28, 1.14],
    320: [11.06, 6.03, 3.52, 2.26, 1.63, 1.31, 1.16],
    384: [12.06, 6.53, 3.77, 2.38, 1.69, 1.35, 1.17],
    512: [14.06, 7.53, 4.27, 2.63, 1.82, 1.41, 1.2],
}
# In ms, to encrypt and to decrypt.
_TABLE_9 = {
    160: (7.59, 7.36),
    192: (10.33, 10.47),
    224: (13.91, 13.31),
    256: (17.14, 17.27),
    320: (26.90, 28.21),
    384: (40.95, 39.75),
    512: (81.70, 82.84),
}
# By RSA's bits: the bits of a curve as strong, then the bytes of ECIES and of RSA-AES.
_TABLE_11 = {
    1024: (160, [1145, 1296]),
    2048: (224, [1161, 1552]),
    3072: (256, [1169, 1808]),
    7680: (384, [1201, 2960]),
    15360: (512, [1233, 4880]),
}
# ECIES's time over RSA-AES's, to encrypt and to decrypt, and what the paper concludes.
_TABLE_12 = {
    1024: ((7.41 / 1.81, 7.36 / 1.81), "is slower than", MORE),
    2048: ((13.73 / 6.42, 13.31 / 6.53), "is slower than", MORE),
    3072: ((16.96 / 18.88, 17.27 / 19.01), "takes a time similar to", about(1)),
    7680: ((40.77 / 240.55, 39.75 / 239.76), "is faster than", LESS),
    15360: ((81.52 / 1827.05, 82.84 / 1834.13), "is faster than", LESS),
}


def claims(sampling: Sampling, _: Path) -> Iterator[Claim]:
    rsa_sizes = [bits for bits in _TABLE_11 if bits <= sampling.most_rsa_bits]
    primes = {str(bits): _rsa_primes(bits) for bits in rsa_sizes}
    to_seal = [_ecies("seal", bits, length) for bits in _TABLE_7 for length in _LENGTHS]
    to_seal += [_rsa("seal", bits) for bits in rsa_sizes]
    sizes = ask_bench(list[int], "sizes", stdin=order(to_seal, primes))
    sealed = dict(zip(to_seal, sizes, strict=True))
    yield from _tables_7_and_8(sealed)
    for bits in rsa_sizes:
        curve_bits, published = _TABLE_11[bits]
        claim = f"The cryptograms of ECIES at {curve_bits} bits and of RSA-AES at {bits}"
        found = [sealed[_ecies("seal", curve_bits)], sealed[_rsa("seal", bits)]]
        yield exact("Table 11", claim, published, found, "bytes")

    cases = [_ecies(op, bits) for op in _OPS for bits in _TABLE_9]
    cases += [_rsa(op, bits) for op in _OPS for bits in rsa_sizes]
    times = time_cases("Tables 9 and 12", cases, sampling, primes)
    yield from _table_9(times)
    for bits in rsa_sizes:
        (curve_bits, _sizes), (ratios, relation, holds) = _TABLE_11[bits], _TABLE_12[bits]
        for (op, name), published_ratio in zip(_OPS.items(), ratios, strict=True):
            claim = f"ECIES {name} at {curve_bits} bits {relation} RSA-AES at {bits}"
            measured = times.ratio(_ecies(op, curve_bits), _rsa(op, bits))
            yield estimated("Table 12", claim, published_ratio, measured, holds)


def _tables_7_and_8(sealed: Mapping[PaperCase, int]) -> Iterator[Claim]:
    sizes = {bits: [sealed[_ecies("seal", bits, n)] for n in _LENGTHS] for bits in _TABLE_7}
    of_what = f"{', '.join(map(str, _LENGTHS))} bytes"
    for bits, published in _TABLE_7.items():
        claim = f"The cryptograms of {of_what} at {bits} bits"
        yield exact("Table 7", claim, published, sizes[bits], "bytes")
    for bits, factors in _TABLE_8.items():
        found = [
            float((Decimal(size) / length).quantize(Decimal("0.01"), ROUND_HALF_UP))
            for size, length in zip(sizes[bits], _LENGTHS, strict=True)
        ]
        yield exact("Table 8", f"The expansion of {of_what} at {bits} bits", factors, found)


def _table_9(times: Timings) -> Iterator[Claim]:
    for bits, (seal_ms, open_ms) in _TABLE_9.items():
        claim = f"Decryption takes practically the time of encryption at {bits} bits"
        found = times.ratio(_ecies("open", bits), _ecies("seal", bits))
        yield estimated("Table 9", claim, open_ms / seal_ms, found, SAME)
    for column, (op, name) in enumerate(_OPS.items()):
        for bits in sorted(_TABLE_9.keys() - {256}):
            published = _TABLE_9[bits][column] / _TABLE_9[256][column]
            found = times.ratio(_ecies(op, bits), _ecies(op, 256))
            claim = f"The cost of {name} at {bits} bits against 256"
            yield estimated("Table 9", claim, published, found, about(published))


def _ecies(op: str, bits: int, length: int = _TIMED) -> PaperCase:
    return PaperCase(op, f"brainpoolP{bits}r1", "generic", length)


def _rsa(op: str, bits: int) -> PaperCase:
    return PaperCase(op, str(bits), "rsa", _TIMED)


def _rsa_primes(bits: int) -> list[str]:
    say(f"making an RSA key of {bits} bits")
    return ask_bench(list[str], "rsa-primes", bits, flags=())  # not timed, so no flags
