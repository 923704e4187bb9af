"""The settings that a browser changes or refuses."""

from collections.abc import Mapping
from typing import TypeVar

from curvecall_analysis.format.named_arm import NamedArm
from curvecall_analysis.format.settings import Settings, default_of, flag_of

from ..._common.errors import BadInput
from ..._jvm.catalogue import STACKED, catalogue
from ..._media.prepared import Prepared
from ..own_code.permission import is_library

LONGEST_CALL_S = 120  # its sound is recorded in memory, and its pictures are read from a raw file

_Settings = TypeVar("_Settings", bound=Settings)

_DEFAULT_SUITE = "ecies+dtls-srtp"
# Our own suites need these options to do what a browser does.
_AS_IN_A_BROWSER = {"dtls-srtp": "version=1.3", "sframe": "unit=frame", "ecies": "unit=frame"}
SUITES = "none, dtls-srtp, sframe+dtls-srtp and ecies+dtls-srtp"
_ONLY_OURS = {
    "parties": "it has no forwarding server to call",
    "server": "both browsers run on this host",
    "tamper": "its relay alters nothing",
    "keylog": "Chromium gives out no keys",
    **dict.fromkeys(("client_slowdown", "server_slowdown"), "only our own ends can be slowed"),
    "precompute": "it makes no keys in advance",
    "keyframe_interval": "it chooses its own key frames",
    "repair": "it chooses what to repair",
    "mtu": "it chooses its packets' sizes",
}
_PTIMES_MS = range(10, 61, 10)  # it would round any other
_SWEPT = "ptime", "bitrate", "video_bitrate"  # besides the link


def for_a_browser(settings: _Settings) -> _Settings:
    """Our own ends get the same suites and codecs, so that the two kinds can be compared."""
    if "browser" not in settings.endpoint:
        return settings
    for name, why in _ONLY_OURS.items():
        if getattr(settings, name) != default_of(name):
            raise BadInput(f"{flag_of(name)} does not work with a browser, as {why}")
    if settings.duration > LONGEST_CALL_S:
        raise BadInput(f"a browser's call lasts at most {LONGEST_CALL_S} s")
    given = settings.model_fields_set
    changes = {
        "suite": list(map(spelled_out, settings.suite if "suite" in given else [_DEFAULT_SUITE])),
        "arm": [_for_both(arm, has_java="java" in settings.endpoint) for arm in settings.arm],
        "video_codec": settings.video_codec if "video_codec" in given else "vp8",
    }
    return settings.model_copy(update=changes)


def _for_both(arm: NamedArm, *, has_java: bool) -> NamedArm:
    """Only our own ends agree SFrame's key on a curve, so without them any will do."""
    suite = spelled_out(arm.suite)
    needs_none = suite.lower().startswith("sframe") and not has_java
    return arm._replace(suite=suite, curve=arm.curve or ("P-256" if needs_none else ""))


def spelled_out(suite: str) -> str:
    if is_library(suite):
        raise BadInput(f"a browser cannot run a library. It runs {SUITES}")
    layers = []
    for layer in suite.split(STACKED):
        option = _AS_IN_A_BROWSER.get(catalogue().suite(layer.partition(":")[0]).name)
        is_lacking = option and f"{option.partition('=')[0]}=" not in layer.lower()
        layers.append(f"{layer}:{option}" if is_lacking else layer)
    return STACKED.join(layers)


def refuse_what_a_browser_lacks(media: Mapping[str, Prepared], swept: str | None) -> None:
    """`swept` names what a sweep varies, unless that is the link."""
    if swept and swept not in _SWEPT:
        raise BadInput(
            f"a browser takes a sweep of the link or of {', '.join(_SWEPT)}, not {swept}"
        )
    for label, medium in media.items():
        is_raw = medium.write_spoken or medium.pictures
        if medium.record.codec not in ("pcmu", "pcma", "opus", "vp8") or not is_raw:
            raise BadInput(
                f"a browser encodes sound as pcmu, pcma or opus, and pictures as vp8. It cannot "
                f"send {label} as {'it is' if medium.record.capture else medium.record.codec}"
            )
        if (ptime := medium.record.ptime_ms) and ptime not in _PTIMES_MS:
            raise BadInput(f"a browser's ptime is 10, 20, 30, 40, 50 or 60 ms, not {ptime:g}")
