"""Shapes the UDP that leaves a link's namespace, with tc."""

import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ._errors import LinkError
from ._link import Link
from ._shape import MAX_RATE_BPS, Shape
from ._system import Network

# The bands of the root qdisc, each with the handle of its netem. A third band is unshaped.
_MEDIA, _CONTROL = ("1:1", "10:"), ("1:2", "20:")
_UDP = ("match", "ip", "protocol", "17", "0xff")
_RTP_VERSION = ("match", "u8", "0x80", "0xc0", "at", "28")  # after IP's and UDP's headers
_RTP = (*_UDP, *_RTP_VERSION)


def check_netem(network: Network, client: str, server: str) -> None:
    """Tries a real qdisc, and says what is missing if that fails."""
    delay = Shape(delay_ms=1)
    try:
        with shaping(network, Link(down=delay, up=delay), client, server, seed=0):
            pass
    except LinkError as error:
        if "Operation not permitted" in str(error):
            raise LinkError("no NET_ADMIN privilege to run tc") from None
        if "kind is unknown" in str(error) or "No such file" in str(error):
            raise LinkError("the kernel has no sch_netem") from None
        raise


@contextmanager
def shaping(
    network: Network, link: Link, client: str, server: str, seed: int, *, two_way: bool = False
) -> Iterator[Callable[[], dict[str, Any]]]:
    """Yields a function that reads the counts so far. With `two_way`, media goes up too."""
    to_client, to_server = network.device_toward(client), network.device_toward(server)
    if to_client == to_server:
        raise LinkError(f"the client and the server are both behind {to_client}")
    seeds = random.Random(seed)  # the kernel's generator starts alike from seeds that are alike
    # The server stops listening when the client says so, which must not overtake a queue of media.
    queues_up = two_way and link.up.rate_bps not in (None, MAX_RATE_BPS)
    down = _Direction(network, to_client, link.down)
    up = _Direction(network, to_server, link.up, one_queue=queues_up)

    def read_counts() -> dict[str, Any]:
        seeded = down.met_the_seeds_draws() and (not two_way or up.met_the_seeds_draws())
        counts = {"down": down.counts(), "up": up.counts()}
        return {"seeded": seeded, "media_apart": down.media_apart, **counts}

    with ExitStack() as undo:
        down.install(undo, seeds)
        up.install(undo, seeds)
        yield read_counts


def remove_shaping(network: Network, client: str, server: str) -> None:
    """Removes the qdiscs that `shaping` failed to remove, or raises LinkError."""
    for device in map(network.device_toward, (client, server)):
        if "prio" in network.run("tc", "qdisc", "show", "dev", device, "root"):
            network.run("tc", "qdisc", "del", "dev", device, "root")


@dataclass
class _Direction:
    """Media has a netem to itself where it can, so that no control message takes its draws."""

    network: Network
    device: str
    shape: Shape
    one_queue: bool = False
    _media_seed: int = 0

    @property
    def media_apart(self) -> bool:
        """Newer kernels refuse a netem that duplicates beside any other."""
        return not self.one_queue and not self.shape.duplicate

    def install(self, undo: ExitStack, seeds: random.Random) -> None:
        # All but UDP takes the last band, so that ARP and the agents' TCP stay unshaped.
        prio = ("prio", "bands", "3", "priomap", *["2"] * 16)
        self._tc("qdisc", "add", "root", "handle", "1:", *prio)
        undo.callback(self._tc, "qdisc", "del", "root")
        self._media_seed, control_seed = seeds.getrandbits(63), seeds.getrandbits(63)
        if self.media_apart:
            self._add_netem(_MEDIA, _RTP, self._media_seed)
            self._add_netem(_CONTROL, _UDP, control_seed)
        else:
            self._add_netem(_MEDIA, _UDP, self._media_seed)

    def met_the_seeds_draws(self) -> bool:
        """Whether the nth media packet's delay and loss were those of any call with this seed."""
        shape = self.shape
        if not (shape.jitter_ms or shape.loss or shape.duplicate or shape.corrupt or shape.reorder):
            return True
        media = self._netems()[_MEDIA[1]]
        # An old kernel ignores the seed, and then reports none.
        took_seed = media["options"].get("seed") == self._media_seed
        # A packet that finds the queue full draws no delay, which shifts all later draws.
        return self.media_apart and took_seed and self._queue_dropped(media) == 0

    def counts(self) -> dict[str, int | None]:
        netems = self._netems().values()
        known = [n for n in map(self._queue_dropped, netems) if n is not None]
        return {
            "packets": sum(map(_offered, netems)),
            "dropped": sum(netem["drops"] for netem in netems),
            # None where netem cannot tell it from random loss.
            "queue_dropped": sum(known) if len(known) == len(netems) else None,
        }

    def _add_netem(self, place: tuple[str, str], matches: tuple[str, ...], seed: int) -> None:
        band, handle = place
        shape = self.shape.begun_anywhere(seed)
        options = ("limit", str(shape.limit), *shape.words())
        netem = ("parent", band, "handle", handle, "netem", *options)
        self._tc("qdisc", "add", *netem)
        with suppress(LinkError):  # an old tc refuses the word
            self._tc("qdisc", "change", *netem, "seed", str(seed))
        priority = band.removeprefix("1:")  # the lower one is tried first
        u32 = ("protocol", "ip", "prio", priority, "u32", *matches, "flowid", band)
        self._tc("filter", "add", "parent", "1:", *u32)

    def _netems(self) -> dict[str, Any]:
        """By handle."""
        qdiscs = self.network.json("tc", "-statistics", "qdisc", "show", "dev", self.device)
        return {q["handle"]: q for q in qdiscs if q["handle"] in (_MEDIA[1], _CONTROL[1])}

    def _queue_dropped(self, netem: Any) -> int | None:
        """netem keeps one counter for random loss and for a full queue."""
        if not self.shape.loss:
            return int(netem["drops"])
        return 0 if _offered(netem) <= self.shape.limit else None

    def _tc(self, kind: str, verb: str, *words: str) -> None:
        self.network.run("tc", kind, verb, "dev", self.device, *words)


def _offered(netem: Any) -> int:
    return int(netem["packets"] + netem["drops"] + netem["qlen"])
