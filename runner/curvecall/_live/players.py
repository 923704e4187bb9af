"""call --play and --forward: gets the players ready while the client holds the stream back."""

import shlex
import socket
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from curvecall_analysis.format.files import write_atomically
from curvecall_analysis.format.records import Stream

from .._common.address import LOOPBACK, Endpoint, resolve_address
from .._common.console import say
from .._common.errors import BadInput, Failure
from .._media.formats import format_of
from .gstreamer import Pipeline, require_gstreamer, split_description

_JITTER_BUFFER_MS = 200
_UNATTENDED_WAIT_S = 3
_MAX_WAIT_S = 3600
_SOCKET_BUFFER_BYTES = 4 << 20


class Players(ExitStack):
    def __init__(
        self, play: bool, sink: str | None, forward: str | None, wait_s: float | None
    ) -> None:
        """Checks what can be checked before the call."""
        super().__init__()
        self._play = play or sink is not None
        if self._play:
            require_gstreamer("--play")
        self._sink = None if sink is None else split_description("--sink", sink)
        self._forward = None if forward is None else _forward_address(forward)
        if wait_s is not None and (forward is None or not 0 <= wait_s <= _MAX_WAIT_S):
            raise BadInput(f"--wait goes with --forward, and takes 0 to {_MAX_WAIT_S} seconds")
        self._wait_s = wait_s
        self._player: Pipeline | None = None

    @property
    def wanted(self) -> bool:
        return self._play or self._forward is not None

    def get_ready(self, stream: Stream, folder: Path) -> list[Endpoint]:
        """Returns where the players listen, once they do."""
        if obstacle := format_of(stream).obstacle_to_players(stream):
            say(f"warning: {obstacle}")
        addresses = [self._start_player(stream)] if self._play else []
        if self._forward:
            addresses.append(self._forward)
            sdp = folder / "stream.sdp"
            # A script may be waiting for the file, and must never read half of it.
            write_atomically(sdp, format_of(stream).sdp(stream, self._forward))
            self._await_user(sdp)
        return addresses

    def finish(self) -> None:
        """Raises if the player had failed."""
        if self._player and (failure := self._player.stop()):
            raise Failure(f"{failure}; the call's results are whole")

    def _start_player(self, stream: Stream) -> Endpoint:
        declared = format_of(stream)
        kind, caps = declared.kind, declared.gst_caps(stream)
        convert = "videoconvert" if kind == "video" else "audioconvert ! audioresample"
        elements = (
            f"udpsrc name=call address={LOOPBACK} port=0 reuse=false caps={caps} "
            f"buffer-size={_SOCKET_BUFFER_BYTES} ! "
            f"rtpjitterbuffer latency={_JITTER_BUFFER_MS} do-lost=true ! "
            f"{declared.gst_decoder} ! {convert} !"
        )
        sink = self._sink or [f"auto{kind}sink"]
        player = self._player = self.enter_context(
            Pipeline("the player", "--eos-on-shutdown", *elements.split(), *sink)
        )
        port = int(player.await_saying(r":call: port = (\d+)\n")[1])
        player.await_saying("New clock")
        if reason := player.missing_device():
            raise BadInput(f"GStreamer finds no {kind} output ({reason}); name one with --sink")
        return Endpoint(host=LOOPBACK, port=port)

    def _await_user(self, sdp: Path) -> None:
        ffplay = shlex.join(["ffplay", "-protocol_whitelist", "file,udp,rtp", str(sdp)])
        say(f"Open {sdp} in VLC, or: {ffplay}")
        if self._wait_s is None and sys.stdin and sys.stdin.isatty():
            say("Then press Enter to start the stream.")
            sys.stdin.readline()
        else:
            wait_s = _UNATTENDED_WAIT_S if self._wait_s is None else self._wait_s
            say(f"The stream starts in {wait_s:g} s.")
            time.sleep(wait_s)


def _forward_address(text: str) -> Endpoint:
    address = resolve_address(text, default_port=0)
    if not address.port:
        raise BadInput(f"--forward needs a port, as in {LOOPBACK}:5004, not {text!r}")
    family = socket.AF_INET6 if address.host.version == 6 else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as route:
            route.connect((str(address.host), address.port))  # sends nothing
    except OSError as error:
        raise BadInput(f"cannot forward to {address}: {error.strerror}") from None
    if not address.host.is_loopback:
        say(f"warning: the media goes to {address} unencrypted")
    return address
