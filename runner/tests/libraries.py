"""Builds the example libraries, and others with a fault, as a user would."""

import subprocess

from product import ROOT, need

HEADER = ROOT / "shared-crypto/src/main/c/plugin/curvecall.h"
ASCON = ROOT / "examples/ascon.c"
P256 = ROOT / "examples/p256.c"
TEST_SOURCES = ROOT / "shared-crypto/src/test/c/plugin"


def build(file, source, *flags):
    file.parent.mkdir(parents=True, exist_ok=True)
    command = [need("cc"), "-O2", "-shared", "-fPIC", f"-I{HEADER.parent}", source, *flags]
    subprocess.run([*command, "-o", file], check=True)
    return file


def faulty(file, **macros):
    """See faulty.c."""
    flags = (f"-D{name.upper()}={value}" for name, value in macros.items())
    return build(file, TEST_SOURCES / "faulty.c", "-O0", "-pthread", *flags)
