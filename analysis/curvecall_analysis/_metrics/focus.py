"""The figures that tell most of a trial: of its media, of its handshakes, or of its link alone."""

from typing import NamedTuple

from .._read.setup import ArmSetup


class Focus(NamedTuple):
    """Metrics, by their keys."""

    first: tuple[str, ...]  # in the report's first figure
    leading: tuple[str, ...]  # in `compare`
    lesser: tuple[str, ...]
    live: tuple[str, ...]  # on the live page
    swept: tuple[str, ...]  # in a sweep's plots
    if_any: tuple[str, ...] = ()  # more of the lesser, for the arms that can have them
    call: str | None = None  # as the column `call` has it, if not by the topology's name


ON_MEDIA = Focus(
    first=("typical_delay_ms", "typical_jitter_ms"),
    leading=("typical_delay_ms", "typical_added_delay_ms", "typical_jitter_ms"),
    lesser=(
        *("delay_mean_ms", "tail_delay_ms", "loss_pct", "played_pct", "mos"),
        *("overhead_bytes", "wire_kbps"),
    ),
    live=("typical_delay_ms", "typical_added_delay_ms", "delay_mean_ms", "jitter_ms", "loss_pct"),
    swept=(
        *("mos", "played_pct", "typical_delay_ms", "typical_added_delay_ms", "typical_jitter_ms"),
        *("loss_pct", "wire_kbps", "stoi", "visqol", "playout_ms"),
    ),
    if_any=("stoi", "visqol", "playout_ms"),
)
ON_HANDSHAKES = Focus(
    first=("handshake_ms", "handshake_p95_ms"),
    leading=("handshake_ms", "handshake_failed_pct"),
    lesser=("handshake_p50_ms", "handshake_p95_ms", "handshake_datagrams", "handshake_bytes"),
    live=("handshake_ms", "handshake_p50_ms", "handshake_failed_pct"),
    swept=("handshake_ms", "handshake_p95_ms", "handshake_failed_pct", "handshake_datagrams"),
    call="setup-only",
)
FROM_OUTSIDE = Focus(
    first=("network_mean_ms", "link_jitter_ms"),
    leading=("network_mean_ms", "link_jitter_ms"),
    lesser=("loss_pct", "packet_bytes", "wire_kbps"),
    live=("network_mean_ms", "link_jitter_ms", "loss_pct"),
    swept=(
        *("network_mean_ms", "link_jitter_ms", "loss_pct", "wire_kbps", "stoi", "visqol"),
        "first_media_ms",
    ),
    if_any=(
        *("stoi", "visqol", "first_media_ms", "first_media_bytes"),
        *("server_command_cpu_ms", "client_command_cpu_ms"),
        *("server_command_peak_rss_mb", "client_command_peak_rss_mb"),
    ),
)


def focus_of(*setups: ArmSetup) -> Focus:
    """That which they all have."""
    if not all(setup.has_media for setup in setups):
        return ON_HANDSHAKES
    return FROM_OUTSIDE if any(setup.arm.commands for setup in setups) else ON_MEDIA
