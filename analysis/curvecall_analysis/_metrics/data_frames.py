"""The metrics as pandas frames: a row for each arm, trial or packet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._csv import DECIMALS
from .._read.packets import PARTS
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
_PACKET_TIMES = ("media_ms", "delay_ms", "added_delay_ms", *(f"{part}_ms" for part in PARTS))


def summary_row(arm: ArmResults) -> dict[str, Cell]:
    return {metric.key: metric.of_arm(arm) for metric in METRICS if metric.value.of_arm}


def summary_frame(arms: Sequence[ArmResults]) -> pd.DataFrame:
    types = {metric.key: metric.value.dtype for metric in METRICS if metric.value.of_arm}
    rows = [summary_row(arm) for arm in arms]
    return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types).round(DECIMALS)


def trial_frame(arms: Sequence[ArmResults]) -> pd.DataFrame:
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
        for trial in arm.trials
    ]
    types = {"arm": "str", "trial": "str", "block": "Int64"}
    types |= {key: metric.value.dtype for key, metric in metrics.items()}
    return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)


def packet_frame(arms: Sequence[ArmResults]) -> pd.DataFrame:
    trials = [(arm.label, trial) for arm in arms for trial in arm.trials]
    counts = [len(trial.opened.seq) for _, trial in trials]

    def joined(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *(getattr(t.opened, name) for _, t in trials)])

    return pd.DataFrame(
        {
            "arm": pd.Categorical([label for label, _ in trials]).repeat(counts),
            "trial": pd.Categorical([trial.source.name for _, trial in trials]).repeat(counts),
            "seq": joined("seq", np.int64),
            **{name: joined(name, np.float64) for name in _PACKET_TIMES},
            "plain_bytes": joined("plain_bytes", np.int64),
        }
    )
