"""The manual's tables of settings, suites and columns follow from their declarations."""

import subprocess
import sys

from product import ROOT


def test_no_table_is_stale_and_every_column_has_a_meaning():
    command = [sys.executable, ROOT / "scripts" / "manual-tables.py", "--check"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
