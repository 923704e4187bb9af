"""Turns an experiment's settings into what the driver asks of each end."""

import random
from collections.abc import Iterable, Mapping

from curvecall_analysis.format.settings import Settings
from curvecall_analysis.format.topology import Topology
from curvecall_netem import Link

from .._jvm.catalogue import Protection
from .._jvm.orders import MOST_PATIENCE_MS, CallTerms, CallTopology, ClientOrder, Medium, Options
from .._media.prepared import Prepared
from .agents.interface import ServerRequest, StoredOffer
from .testbed import Testbed

# How long each end waits for a silent peer, beyond two of the link's round trips.
_CLIENT_PATIENCE_MS = 10_000
_SERVER_PATIENCE_MS = 5_000
_KEY_AGREEMENT_MS = 200  # at the most, before it is slowed down
# How long the client waits for the last packets, beyond the link's longest delay.
LINGER_MS = 250
_LINGER_ON_A_REAL_PATH_MS = 1_000
_LAGS = (0.2, 0.8)  # at 0, the client would seal just as each of the server's packets arrives


def store_offers(testbed: Testbed, name: str, medium: Prepared) -> dict[Protection, StoredOffer]:
    """Gives the medium's packets to the server's agent. Callers will ask for it by `name`."""
    packets = medium.packets
    ids = {file: testbed.server.store(file) for file in {each.file for each in packets.values()}}
    return {
        protection: StoredOffer(
            protection=protection,
            media=name,
            format=medium.format,
            packets_id=ids[each.file],
            max_payload=each.max_payload,
        )
        for protection, each in packets.items()
    }


def server_request(
    settings: Settings,
    topology: Topology,
    offers: Iterable[StoredOffer],
    links: Iterable[Link] = (),
    max_calls: int = 1,
    total_calls: int | None = None,
    *,
    supervised: bool = True,
) -> ServerRequest:
    return ServerRequest(
        offers=list(offers),
        options=_options(settings, topology, settings.server_slowdown, supervised),
        patience_ms=_patience_ms(_SERVER_PATIENCE_MS, settings, links),
        max_calls=max_calls,
        total_calls=total_calls,
    )


def client_order(
    settings: Settings,
    topology: Topology,
    testbed: Testbed,
    protection: Protection,
    media: Mapping[str, Prepared] | None = None,
    *,
    supervised: bool = True,
) -> ClientOrder:
    """The media are by the names that the server offers them under."""
    own = [
        Medium(name=name, format=each.format, packets=cut.file, max_payload=cut.max_payload)
        for name, each in (media or {}).items()
        for cut in [each.packets[protection]]
    ]
    return ClientOrder(
        call_key=testbed.server.call_key,
        protection=protection,
        options=_options(settings, topology, settings.client_slowdown, supervised),
        media=own if topology.speaking_parties else [],
        mtu=settings.mtu,
        pcap=settings.pcap or settings.keylog,
    )


def call_terms(
    settings: Settings,
    topology: Topology,
    testbed: Testbed,
    media: str,
    link: Link | None = None,
    seed: int = 0,
) -> CallTerms:
    linger_ms: float = _LINGER_ON_A_REAL_PATH_MS if testbed.real_path else LINGER_MS
    if link:
        linger_ms += link.longest_down_ms(settings.mtu)
        linger_ms += link.longest_round_trip_ms if topology.speaking_parties else 0
    return CallTerms(
        media=media,
        topology=CallTopology.of(topology),
        # Real phones' clocks lag each other by chance. All the arms of a block get the same lag.
        lag=random.Random(seed).uniform(*_LAGS),
        patience_ms=_patience_ms(_CLIENT_PATIENCE_MS, settings, [link] if link else []),
        linger_ms=round(linger_ms),
    )


def _options(settings: Settings, topology: Topology, slowdown: float, supervised: bool) -> Options:
    return Options(
        topology=CallTopology.of(topology),
        precompute=settings.precompute,
        keylog=settings.keylog,
        warmup=settings.warmup,
        slowdown=slowdown,
        supervised=supervised,
    )


def _patience_ms(least_ms: int, settings: Settings, links: Iterable[Link]) -> int:
    longest_ms = max((link.longest_round_trip_ms for link in links), default=0)
    slowed_ms = _KEY_AGREEMENT_MS * (max(settings.client_slowdown, settings.server_slowdown) - 1)
    return min(round(least_ms + 2 * longest_ms + slowed_ms), MOST_PATIENCE_MS)
