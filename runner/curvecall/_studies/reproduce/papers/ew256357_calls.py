"""Figures 1 to 5 of the EW256357 paper, from real calls."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from curvecall_analysis import Frames, load
from curvecall_analysis.analyze import analyze
from curvecall_analysis.format.files import REPORT
from curvecall_analysis.format.named_arm import NamedArm

from ...._common.errors import Failure
from ...._execution.run import run_experiment
from ...._experiment.loading import Experiment
from ..claims import LESS, SAME, Claim, Estimate, Range, estimated, mean_ratio, unmeasured
from ..sampling import Sampling

_NEGLIGIBLE = Range(-1.5, 1.5)  # ms: a hundredth of what ITU-T G.114 allows

# EW256357 less P-256, in ms. Figure 5's caption has 0.07 where the text has 0.04.
_FIGURES = (
    (2, "audio", "typical_delay_ms", "has more delay than P-256", 0.07, Range(low=0)),
    (2, "audio", "typical_delay_ms", "differs negligibly in delay", 0.07, _NEGLIGIBLE),
    (3, "video", "typical_delay_ms", "has more delay than P-256", 1.25, Range(low=0)),
    (3, "video", "typical_delay_ms", "differs negligibly in delay", 1.25, _NEGLIGIBLE),
    (4, "audio", "typical_jitter_ms", "has less jitter than P-256", -0.03, Range(high=0)),
    (5, "video", "typical_jitter_ms", "has less jitter than P-256", -0.04, Range(high=0)),
)

# B-571 has no tuned engine, and AES uses its curve only in the handshake.
_AES = ("P-256", "aes-gcm", "tuned")
_GENERIC = ("P-256", "ecies", "generic")
_TUNED = ("P-256", "ecies", "tuned")
_LARGE = ("B-571", "ecies", "generic")
_RATES = (
    ("P-256 on generic delivers nearly the data rate of AES", _GENERIC, _AES, SAME),
    ("P-256 on tuned delivers nearly the data rate of AES", _TUNED, _AES, SAME),
    ("B-571 delivers a lower data rate than P-256, both on generic", _LARGE, _GENERIC, LESS),
    ("B-571 on generic delivers a lower data rate than P-256 on tuned", _LARGE, _TUNED, LESS),
)


def delay_and_jitter(engine: str, sampling: Sampling, out: Path) -> Iterator[Claim]:
    folder = out / f"calls-{engine}"
    frames = _call(
        folder,
        curve=["P-256", "EW256357"],
        engine=[engine],
        time_limit=sampling.time_limit,
        # So that a run goes on until even the smallest published difference would show.
        margin=min(abs(published) for *_, published, _ in _FIGURES),
        duration=sampling.duration_s,
    )
    for claim in judge_differences(f"Figures 2 to 5, on {engine}", frames):
        yield replace(claim, report=f"{folder.name}/{REPORT}")


def judge_differences(source: str, frames: Frames) -> Iterator[Claim]:
    rows = {(row["media"], row["metric"]): row for row in frames.comparisons.to_dict("records")}
    saturated, stalled = (
        set(frames.summary.loc[frames.summary[mark].fillna(False), "media"])
        for mark in ("saturated", "stalled")
    )
    for figure, media, metric, text, published, holds in _FIGURES:
        claim, row = f"Figure {figure}: with {media}, EW256357 {text}", rows.get((media, metric))
        if row is None or pd.isna(row["ci_low"]):
            yield unmeasured(source, claim, published, "Under two pairs of calls succeeded.")
            continue
        note = f"EW256357 less P-256, over {row['pairs']} pairs of calls."
        if metric == "typical_jitter_ms" and (rfc := rows.get((media, "jitter_ms"))):
            note += (
                " The paper does not define jitter. RFC 3550's, over single packets, differs by "
                f"{rfc['ci_low']:+.3f} to {rfc['ci_high']:+.3f} ms."
            )
        if media in saturated:
            note += " An arm was saturated: it fell ever further behind."
        if media in stalled:
            note += " An arm was stalled: the host held up one of its calls."
        found = Estimate(row["difference"], (row["ci_low"], row["ci_high"]), note)
        judged = estimated(source, claim, published, found, holds, "ms")
        yield judged if holds is _NEGLIGIBLE else _unless_smaller(judged, published)


def _unless_smaller(claim: Claim, published: float) -> Claim:
    """No count of calls gives a tie a direction, but enough of them rule out the published size."""
    assert claim.interval
    rule = f"{claim.rule}; it fails too if the interval falls short of the published size"
    if claim.verdict == "inconclusive" and max(end / published for end in claim.interval) < 1:
        note = f"{claim.note} Any difference in that direction is smaller than published."
        return replace(claim, verdict="not confirmed", rule=rule, note=note)
    return replace(claim, rule=rule)


def data_rate(sampling: Sampling, out: Path) -> Iterator[Claim]:
    folder = out / "calls-data-rate"
    wanted = (_AES, _GENERIC, _TUNED, _LARGE)
    frames = _call(
        folder,
        arm=[NamedArm(suite, curve, engine) for curve, suite, engine in wanted],
        media=["video"],
        repeats=sampling.rate_repeats,
        duration=sampling.rate_duration_s,
    )
    arms = frames.summary.set_index("arm")[["curve", "suite", "engine"]]
    kbps: dict[tuple[str, ...], dict[int, float]] = {protection: {} for protection in wanted}
    for trial in frames.trials.to_dict("records"):
        opened = frames.packets[frames.packets["trial"] == trial["trial"]]
        kbps[tuple(arms.loc[trial["arm"]])][trial["block"]] = delivered_kbps(opened)
    source = f"Figure 1, over the first {sampling.rate_duration_s:g} s of video"
    for claim, protection, other, holds in _RATES:
        published = "nearly the same" if holds is SAME else "lower"
        blocks = sorted(kbps[protection].keys() & kbps[other].keys())
        pairs = pd.DataFrame([(kbps[protection][block], kbps[other][block]) for block in blocks])
        if pairs.empty:
            yield unmeasured(source, claim, published, "No pair of calls succeeded.")
            continue
        note = f"{pairs[0].mean():.0f} against {pairs[1].mean():.0f} kbit/s"
        found = mean_ratio((pairs[0] / pairs[1]).tolist(), note)
        judged = estimated(source, claim, published, found, holds)
        yield replace(judged, report=f"{folder.name}/{REPORT}")


def delivered_kbps(opened: pd.DataFrame) -> float:
    """The video that was opened, over the time from when the first frame was due to the last open.

    The rate on the wire would mislead: it follows the media's clock, so a larger key raises it.
    """
    return float(8 * opened["plain_bytes"].sum() / (opened["media_ms"] + opened["delay_ms"]).max())


def _call(folder: Path, **settings: object) -> Frames:
    experiment = Experiment.model_validate(settings | {"out": str(folder)})  # reads no variables
    failure = run_experiment(experiment).failure
    analyze([folder], folder)
    frames = load(folder)
    if frames.trials.empty:
        raise Failure(failure or f"no trial in {folder} could be used")
    return frames
