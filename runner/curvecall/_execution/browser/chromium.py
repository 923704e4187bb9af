"""Finds Chromium, and says how it is started."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# So that an encoded frame says which of the camera's pictures it is of.
PICTURE_TIMES = "--enable-blink-features=RTCEncodedVideoFrameAdditionalMetadata"

_OLDEST = 141  # the first with RTCRtpScriptTransform
_NAMES = "chromium", "chromium-browser", "google-chrome"
_FLAGS = (
    "--disable-gpu",
    PICTURE_TIMES,
    # It contacts nothing but the relay.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--no-proxy-server", "--disable-quic", "--allow-loopback-in-peer-connection"),
    # It opens no real device.
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
    *("--disable-audio-output", "--autoplay-policy=no-user-gesture-required"),
)


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


def chromium_version() -> str:
    command = [str(chromium_path()), "--version"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def obstacle_to_browser() -> str | None:
    if sys.platform != "linux":
        return "a browser's clock can be set against ours only on Linux"
    if not find_spec("playwright"):
        return (
            'Playwright is not installed: pip install ".[browser]" in a clone of curvecall, or '
            "with Docker use the service browser"
        )
    if not chromium_path():
        return "neither chromium nor google-chrome is on the PATH. On Debian: chromium"
    if (found := re.search(r" (\d+)\.\d+\.", chromium_version())) and int(found[1]) < _OLDEST:
        return f"Chromium {found[1]} is too old, as encoded transforms need {_OLDEST} or later"
    return None


def flags_for(kind: str, file: Path | None, group: str | None) -> list[str]:
    """`group` is that of DTLS's key agreement, or None for no encryption."""
    # Only one --disable-features counts.
    disabled = ["WebRtcHideLocalIpsWithMdns", *(["WebRtcPqcForDtls"] if group == "x25519" else [])]
    return [
        *_FLAGS,
        f"--disable-features={','.join(disabled)}",
        *([f"--use-file-for-fake-{kind}-capture={file}"] if file else []),
        *([] if group else ["--disable-webrtc-encryption"]),
    ]


def can_have_sandbox() -> bool:
    """Chromium refuses to start as root with it."""
    return os.geteuid() != 0
