"""The metrics as the CSV files have them: a row for each arm, trial or stream."""

from collections.abc import Sequence

from ..sheet import Sheet
from .arm import ArmResults
from .declarations import METRICS
from .metric import Cell

# trials.csv was released with these columns first, in an order of its own. The rest follow in the
# order of their declarations, so this list never changes.
_FIRST_TRIAL_COLUMNS = (
    *("delay_mean_ms", "added_delay_ms", "paper_delay_ms", "lateness_mean_ms", "seal_mean_us"),
    *("network_mean_ms", "queue_mean_ms", "open_mean_us", "frame_delay_mean_ms", "jitter_ms"),
    *("arrival_jitter_ms", "jitter_mad_ms", "link_jitter_ms", "frame_jitter_ms", "loss_pct"),
    *("r_factor", "mos", "frozen_ms", "overhead_bytes", "packets_per_s", "wire_kbps"),
    *("payload_kbps", "setup_ms", "gc_ms", "server_cpu_us", "client_cpu_us", "others_cores"),
)
_NAMING_COLUMNS = ("curve", "suite", "engine", "media", "link", "trials", "sweep", "sweep_value")


def summary_row(arm: ArmResults) -> dict[str, Cell]:
    return {metric.key: metric.of_arm(arm) for metric in METRICS if metric.value.of_arm}


def summary_sheet(arms: Sequence[ArmResults]) -> Sheet:
    types: dict[str, str] = {
        metric.key: metric.value.dtype for metric in METRICS if metric.value.of_arm
    }
    rows = [list(summary_row(arm).values()) for arm in arms]
    return Sheet.of(types, rows, rounded=True)


def trial_sheet(arms: Sequence[ArmResults]) -> Sheet:
    declared = {metric.key: metric for metric in METRICS if metric.value.of_trial}
    metrics = {key: declared[key] for key in (*_FIRST_TRIAL_COLUMNS, *declared)}
    blocks: dict[object, int] = {}
    rows = [
        (
            arm.label,
            trial.source.name,
            trial.source.block and blocks.setdefault(trial.source.block, len(blocks) + 1),
            *(metric.of_trial(trial) for metric in metrics.values()),
        )
        for arm in arms
        for trial in arm.counted
    ]
    types = {"arm": "str", "trial": "str", "block": "Int64"}
    types |= {key: metric.value.dtype for key, metric in metrics.items()}
    return Sheet.of(types, rows)


def stream_sheet(arms: Sequence[ArmResults]) -> Sheet:
    own = [m for m in METRICS if m.value.in_streams or m.key in _NAMING_COLUMNS]
    rows = [
        (
            arm.label,
            *map(arm.setup.topology.name_of, route),
            *(metric.of_arm(alone) for metric in own),
        )
        for arm in arms
        for route, alone in (*arm.by_route.items(), *arm.other_streams)
    ]
    types = dict.fromkeys(("arm", "sender", "receiver"), "str")
    types |= {metric.key: metric.value.dtype for metric in own}
    return Sheet.of(types, rows, rounded=True)
