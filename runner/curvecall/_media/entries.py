"""An entry of --media: a sample or a file, and after a capture's name, which stream and how."""

import hashlib
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from .._common.errors import BadInput
from .._common.installation import SAMPLES
from .._jvm.orders import CODEC_PATTERN
from .capture.codecs import CLOCK_RATES, Given

_MAX_FILE_GB = 64
_OPTIONS = ":0xSSRC, :codec=NAME or :clock=HZ"


@dataclass(frozen=True)
class Entry:
    text: str
    file: str
    stream: str | None  # as `media list` names it
    given: Given

    @property
    def path(self) -> Path:
        return SAMPLES.get(self.file, Path(self.file))

    def check(self) -> None:
        """Refuses a file that cannot be read, or whose digest would take too long."""
        try:
            if self.path.exists() and not self.path.is_file():
                raise BadInput(f"media file {self.file} is not a regular file")
            if self.path.stat().st_size > _MAX_FILE_GB << 30:
                raise BadInput(f"media file {self.file} is over the limit of {_MAX_FILE_GB} GB")
            self.path.open("rb").close()
        except OSError as error:
            samples = " and ".join(SAMPLES)
            raise BadInput(
                f"cannot read media file {self.file}: {error.strerror} (the samples are {samples})"
            ) from None

    def digest(self) -> str:
        self.check()
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def file_of(text: str) -> str:
    """A file's name may itself hold colons, so the longest that exists is meant."""
    ends = [len(text), *reversed([found.start() for found in re.finditer(":", text)])]
    return next((text[:end] for end in ends if os.path.isfile(text[:end])), text)  # noqa: PTH113


def parse_entry(text: str) -> Entry:
    entry = Entry(text, file_of(text), None, Given())
    for option in text[len(entry.file) :].split(":")[1:]:
        name, _, value = option.strip().upper().partition("=")
        if not value and (found := re.fullmatch(r"0X([0-9A-F]{1,8})(-[0-9]{1,6})?", name)):
            entry = replace(entry, stream=f"0x{found[1]:0>8}{found[2] or ''}")
        elif name == "CODEC" and re.fullmatch(CODEC_PATTERN, value := value.replace(".", "")):
            entry = replace(entry, given=entry.given._replace(codec=value))
        elif name == "CLOCK":
            if not re.fullmatch("[0-9]{1,9}", value) or int(value) not in CLOCK_RATES:
                raise BadInput(
                    f"the clock rate in {text} must be a whole number of Hz, "
                    f"from {CLOCK_RATES[0]} to {CLOCK_RATES[-1]}"
                )
            entry = replace(entry, given=entry.given._replace(clock_rate=int(value)))
        else:
            raise BadInput(f"after {entry.file} may come {_OPTIONS}, but not {':' + option!r}")
    return entry
