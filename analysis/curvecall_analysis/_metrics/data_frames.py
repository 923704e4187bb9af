"""The metrics as pandas frames: a row for each arm, trial, stream or packet."""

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
_NAMING_COLUMNS = ("curve", "suite", "engine", "media", "link", "trials", "sweep", "sweep_value")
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
        for trial in arm.counted
    ]
    types = {"arm": "str", "trial": "str", "block": "Int64"}
    types |= {key: metric.value.dtype for key, metric in metrics.items()}
    return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)


def stream_frame(arms: Sequence[ArmResults]) -> pd.DataFrame:
    own = [m for m in METRICS if m.value.in_streams or m.key in _NAMING_COLUMNS]
    rows = [
        (arm.label, *route, *(metric.of_arm(alone) for metric in own))
        for arm in arms
        for route, alone in arm.by_route.items()
    ]
    types = dict.fromkeys(("arm", "sender", "receiver"), "str")
    types |= {metric.key: metric.value.dtype for metric in own}
    return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types).round(DECIMALS)


def packet_frame(arms: Sequence[ArmResults]) -> pd.DataFrame:
    streams = [(a.label, t.source.name, s) for a in arms for t in a.trials for s in t.streams]
    counts = [len(stream.opened.seq) for *_, stream in streams]

    def joined(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *(getattr(s.opened, name) for *_, s in streams)])

    def repeated(names: list[str]) -> "pd.Categorical[str]":
        return pd.Categorical(names).repeat(counts)

    return pd.DataFrame(
        {
            "arm": repeated([label for label, _, _ in streams]),
            "trial": repeated([trial for _, trial, _ in streams]),
            "seq": joined("seq", np.int64),
            **{name: joined(name, np.float64) for name in _PACKET_TIMES},
            "plain_bytes": joined("plain_bytes", np.int64),
            "sender": repeated([stream.source.sender for *_, stream in streams]),
            "receiver": repeated([stream.source.receiver for *_, stream in streams]),
        }
    )
