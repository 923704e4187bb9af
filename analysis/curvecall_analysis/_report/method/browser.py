"""The method's sentences on calls between browsers."""

from collections.abc import Iterator, Sequence

from ..._metrics.arm import ArmResults
from ..._text import listed
from ...format.manifest import Manifest


def design(manifests: Sequence[Manifest]) -> Iterator[str]:
    suites = [arm.suite for each in manifests for arm in each.arms if arm.in_browser]
    if not suites:
        return
    versions = listed(
        each.versions["chromium"] for each in manifests if "chromium" in each.versions
    )
    yield (
        f"A browser's calls ran between two headless processes of {versions}, through the relay, "
        "with a file as the microphone or camera. The browser encoded it, and chose its own key "
        "frames, its FEC's strength and, within any cap, its bit rate. Every frame passed through "
        "an encoded transform, which noted its times."
    )
    if any("dtls" in suite for suite in suites):
        yield "The browsers' DTLS 1.3 and SRTP were their own; we read the group from the wire."
    if any("+" in suite for suite in suites):
        yield (
            "The transform sealed each frame but for VP8's header, with the bytes of our own "
            "suite, on WebCrypto and for curves on our C as WebAssembly. Its keys did not cross "
            "the link."
        )


def figures(arms: Sequence[ArmResults]) -> Iterator[str]:
    if any(arm.setup.arm.in_browser for arm in arms):
        yield (
            "In a browser, a packet was due once its frame had been encoded, and frames were "
            "matched at the sender, the relay and the receiver by RTP timestamp. The jitter "
            "buffer's delay and concealment are from getStats. The sound that it played "
            "was aligned with its source by cross-correlation, for its score and for the delay "
            "from mouth to ear."
        )
