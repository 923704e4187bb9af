"""The plots' fonts: a small one for most text, and this host's for what matplotlib's lacks."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from zlib import crc32

import matplotlib
from fontTools import subset
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from .._text import one_line
from ..style import FONT

_MOST_SHOWN = 6  # characters
_USUAL = bytes(range(32, 256)).decode("latin-1") + "\N{MINUS SIGN}\N{EN DASH}…"


class Fonts(NamedTuple):
    families: list[str]  # in the order to try them
    lack: str | None  # a line, if a character is in none of them


def fonts_for(text: str) -> Fonts:
    families = [_usual_font(), FONT]
    missing = _missing(one_line(text), font_manager.get_font(font_manager.findfont(FONT)))
    # Not from matplotlib's list, which lacks any font that was installed after its first use.
    for path in sorted(font_manager.findSystemFonts()) if missing else ():
        with suppress(OSError, RuntimeError, NotImplementedError):  # as for a font of bitmaps
            font = FT2Font(path)
            if font.scalable and (left := _missing(missing, font)) != missing:
                entry = font_manager.ttfFontProperty(font)
                # As bold too, or matplotlib logs that it lacks that weight.
                weights = (replace(entry, weight=weight) for weight in ("normal", "bold"))
                font_manager.fontManager.ttflist += weights
                families.append(font.family_name)
                missing = left
        if not missing:
            break
    if not missing:
        return Fonts(families, None)
    return Fonts(
        families,
        f"No font on this host has {' '.join(missing[:_MOST_SHOWN])}, so the plots' PNG and PDF "
        "files show boxes there. Install one, such as Debian's fonts-noto-cjk for Chinese, "
        "Japanese and Korean, and run `analyze` again.",
    )


@cache
def _usual_font() -> str:
    """Each PDF cuts down its fonts, which for the whole of ours is a third of a plot's time."""
    family = f"{FONT} Latin"
    edition = f"{matplotlib.__version__}-{crc32(_USUAL.encode()):x}"
    for weight in ("normal", "bold"):
        file = Path(matplotlib.get_cachedir(), f"curvecall-latin-{edition}-{weight}.ttf")
        if not file.exists():
            _cut_down(font_manager.findfont(font_manager.FontProperties(FONT, weight=weight)), file)
        entry = font_manager.ttfFontProperty(FT2Font(str(file)))
        font_manager.fontManager.ttflist.append(replace(entry, name=family))
    return family


def _cut_down(whole: str, file: Path) -> None:
    options = subset.Options(notdef_outline=True, glyph_names=True, hinting=True, name_IDs=["*"])
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    cutter = subset.Subsetter(options)
    cutter.populate(text=_USUAL)
    with (
        subset.load_font(str(whole), options) as font,
        NamedTemporaryFile(dir=file.parent, delete=False) as draft,
    ):
        cutter.subset(font)
        font.save(draft)
    Path(draft.name).replace(file)  # whole or not at all, as another analysis may be reading it


def _missing(text: str, font: FT2Font) -> str:
    return "".join(each for each in dict.fromkeys(text) if not font.get_char_index(ord(each)))
