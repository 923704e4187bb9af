"""The temporary folder of a process. It holds the user's media, so none may be left behind."""

import atexit
import fcntl
import os
import shutil
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

# Hosts that share a temporary folder may not see each other's locks, so each tidies only its own.
_PREFIX = f"curvecall-scratch-{zlib.crc32(os.fsencode(os.uname().nodename)):08x}-"


def gather_temporary_files() -> None:
    """Puts ours and our children's in one folder. If we are killed, the next run removes it."""
    with suppress(OSError):  # a command that needs temporary files will say what is wrong
        _remove_abandoned(Path(tempfile.gettempdir()))
        folder = _locked_folder()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder)


def _locked_folder() -> Path:
    """The lock tells other runs that it is in use. It ends with this process, however that dies."""
    draft = Path(tempfile.mkdtemp())
    with suppress(OSError):  # where a file system has no locks, no other run gets one either
        fcntl.flock(_open_folder(draft), fcntl.LOCK_EX)
    # Until it is locked, it must not have the name that other runs look for.
    return draft.rename(draft.with_name(_PREFIX + draft.name))


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it is in use, or another run has just removed it
            descriptor = _open_folder(folder)
            try:
                if os.fstat(descriptor).st_uid == os.geteuid():
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            finally:
                os.close(descriptor)


def _open_folder(folder: Path) -> int:
    return os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
