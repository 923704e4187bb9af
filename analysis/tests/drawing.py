"""Spares a test the files of a plot that it does not read, as they are most of its time."""

import re
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from matplotlib.figure import Figure


@contextmanager
def left_empty(pattern):
    """The files whose names match are written, but nothing is drawn in them."""

    def savefig(figure, file, real=Figure.savefig, **options):
        if isinstance(file, str) and re.fullmatch(pattern, Path(file).name):
            Path(file).touch()
        else:
            real(figure, file, **options)

    with patch.object(Figure, "savefig", savefig):
        yield
