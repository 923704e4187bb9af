"""Turns an experiment's settings into what the driver asks of each end."""

import random
from collections.abc import Iterable, Mapping

from curvecall_analysis.format.settings import HANDSHAKES_PER_S, Settings
from curvecall_netem import Link

from .._jvm.catalogue import Protection
from .._jvm.orders import MOST_PATIENCE_MS, CallTerms, ClientOrder, Flow, Medium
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
_PHASES = (0.2, 0.8)  # at 0, the client would seal just as each of the server's packets arrives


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
    offers: Iterable[StoredOffer],
    links: Iterable[Link] = (),
    max_calls: int = 1,
    total_calls: int | None = None,
    *,
    supervised: bool = True,
) -> ServerRequest:
    return ServerRequest(
        offers=list(offers),
        flow=_flow(settings),
        setup_only=settings.setup_only,
        precompute=settings.precompute,
        warmup=settings.warmup,
        slowdown=settings.server_slowdown,
        patience_ms=_patience_ms(_SERVER_PATIENCE_MS, settings, links),
        supervised=supervised,
        max_calls=max_calls,
        total_calls=total_calls,
    )


def calls_in_a_trial(settings: Settings) -> int:
    if settings.setup_only:
        return max(round(HANDSHAKES_PER_S * settings.duration), 1)
    return settings.parties or 1


def client_order(
    settings: Settings,
    testbed: Testbed,
    protection: Protection,
    media: Mapping[str, Prepared] | None = None,
) -> ClientOrder:
    """The media are by the names that the server offers them under."""
    speaks = _flow(settings) != "ONE_WAY" and not settings.setup_only
    own = [
        Medium(name=name, format=each.format, packets=cut.file, max_payload=cut.max_payload)
        for name, each in (media or {}).items()
        for cut in [each.packets[protection]]
    ]
    return ClientOrder(
        call_key=testbed.server.call_key,
        protection=protection,
        media=own if speaks else [],
        setup_only=settings.setup_only,
        mtu=settings.mtu,
        precompute=settings.precompute,
        pcap=settings.pcap or settings.keylog,
        keylog=settings.keylog,
        warmup=settings.warmup,
        slowdown=settings.client_slowdown,
    )


def call_terms(
    settings: Settings,
    testbed: Testbed,
    media: str,
    link: Link | None = None,
    seed: int = 0,
    *,
    supervised: bool = True,
) -> CallTerms:
    linger_ms = _LINGER_ON_A_REAL_PATH_MS if testbed.real_path else LINGER_MS
    if link and _flow(settings) != "ONE_WAY":
        linger_ms += round(link.longest_round_trip_ms)
    return CallTerms(
        media=media,
        flow=_flow(settings),
        # Real phones' clocks have a phase by chance. All the arms of a block get the same one.
        phase=random.Random(seed).uniform(*_PHASES),
        patience_ms=_patience_ms(_CLIENT_PATIENCE_MS, settings, [link] if link else []),
        supervised=supervised,
        linger_ms=round(linger_ms + (link.longest_down_ms(settings.mtu) if link else 0)),
    )


def _flow(settings: Settings) -> Flow:
    return "CONFERENCE" if settings.parties else "TWO_WAY" if settings.two_way else "ONE_WAY"


def _patience_ms(least_ms: int, settings: Settings, links: Iterable[Link]) -> int:
    longest_ms = max((link.longest_round_trip_ms for link in links), default=0)
    slowed_ms = _KEY_AGREEMENT_MS * (max(settings.client_slowdown, settings.server_slowdown) - 1)
    return min(round(least_ms + 2 * longest_ms + slowed_ms), MOST_PATIENCE_MS)
