"""Shapes the UDP that leaves a link's namespace, with tc."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypedDict

from ._errors import LinkError
from ._link import Link
from ._shape import Shape
from ._system import Network

_NETEM_HANDLE = "10:"


class _DirectionCounts(TypedDict):
    packets: int
    dropped: int
    queue_dropped: int | None  # None where netem cannot tell it from random loss


class _Counts(TypedDict):
    seeded: bool
    down: _DirectionCounts
    up: _DirectionCounts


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
    network: Network, link: Link, client: str, server: str, seed: int
) -> Iterator[Callable[[], _Counts]]:
    """Yields a function that reads the counts so far."""
    down, up = network.device_toward(client), network.device_toward(server)
    if down == up:
        raise LinkError(f"the client and the server are both behind {down}")
    with ExitStack() as undo:
        _install(network, undo, down, link.down)
        _install(network, undo, up, link.up)
        seeded = _seed(network, down, link.down, 2 * seed) and _seed(
            network, up, link.up, 2 * seed + 1
        )
        yield lambda: _Counts(
            seeded=seeded, down=_counts(network, down, link.down), up=_counts(network, up, link.up)
        )


def remove_shaping(network: Network, client: str, server: str) -> None:
    """Removes the qdiscs that `shaping` failed to remove, or raises LinkError."""
    for device in map(network.device_toward, (client, server)):
        if "prio" in network.run("tc", "qdisc", "show", "dev", device, "root"):
            network.run("tc", "qdisc", "del", "dev", device, "root")


def _install(network: Network, undo: ExitStack, device: str, shape: Shape) -> None:
    # All but UDP takes the second band, so that ARP and the agents' TCP stay unshaped.
    prio = ("prio", "bands", "2", "priomap", *["1"] * 16)
    network.run("tc", "qdisc", "add", "dev", device, "root", "handle", "1:", *prio)
    undo.callback(network.run, "tc", "qdisc", "del", "dev", device, "root")
    network.run("tc", "qdisc", "add", *_netem(device, shape))
    udp = ("protocol", "ip", "u32", "match", "ip", "protocol", "17", "0xff")
    network.run("tc", "filter", "add", "dev", device, "parent", "1:", *udp, "flowid", "1:1")


def _netem(device: str, shape: Shape) -> list[str]:
    place = ["dev", device, "parent", "1:1", "handle", _NETEM_HANDLE]
    return [*place, "netem", "limit", str(shape.limit), *shape.words()]


def _seed(network: Network, device: str, shape: Shape, seed: int) -> bool:
    """An old tc refuses `seed` and an old kernel ignores it, so check that it was set."""
    try:
        network.run("tc", "qdisc", "change", *_netem(device, shape), "seed", str(seed))
    except LinkError:
        return False
    return f"seed {seed}" in network.run("tc", "qdisc", "show", "dev", device)


def _counts(network: Network, device: str, shape: Shape) -> _DirectionCounts:
    qdiscs = network.json("tc", "-statistics", "qdisc", "show", "dev", device)
    netem = next(qdisc for qdisc in qdiscs if qdisc["handle"] == _NETEM_HANDLE)
    packets = netem["packets"] + netem["drops"] + netem["qlen"]
    # netem keeps one counter for random loss and for a full queue.
    queue_dropped = netem["drops"] if not shape.loss else 0 if packets <= shape.limit else None
    return _DirectionCounts(packets=packets, dropped=netem["drops"], queue_dropped=queue_dropped)
