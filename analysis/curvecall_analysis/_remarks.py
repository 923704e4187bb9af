"""What a reader must know about the figures, a sentence or two each."""

from collections.abc import Sequence

from curvecall_analysis._arm import ArmResults
from curvecall_analysis._text import counted
from curvecall_analysis._trial import TrialFigures
from curvecall_analysis.format.folder import Folder

_UNRECORDED_HEADER_BYTES = 42  # older folders do not say, and are taken for IPv4
_BUSY_CORES = 0.5
_PROBE_BPS = 3500  # four replies a second


def remarks_on(arms: Sequence[ArmResults], folders: Sequence[Folder]) -> list[str]:
    return [
        *(remark for arm in arms for remark in _remarks_on(arm)),
        *_busy_remarks([trial for arm in arms for trial in arm.trials]),
        *_folder_remarks(folders),
        *(remark for arm in arms for remark in _model_remarks(arm)),
    ]


def _folder_remarks(folders: Sequence[Folder]) -> list[str]:
    remarks = [
        f"The JVM ran with options from the environment, which can change its times: "
        f"{' '.join(host.java_options)}"
        for folder in folders
        for host in (folder.manifest.server_host, folder.manifest.client_host)
        if host and host.java_options
    ]
    remarks += [
        f"--keylog was on: each trial's keys.json in {folder.path} opens that trial's capture."
        for folder in folders
        if folder.manifest.experiment.get("keylog")
    ]
    return list(dict.fromkeys(remarks))


def _model_remarks(arm: ArmResults) -> list[str]:
    if not arm.trials_outside_model:
        return []
    reasons = dict.fromkeys(reason for trial in arm.trials for reason in trial.outside_model)
    return [
        f"The R and MOS of {arm.label} are outside the E-model in {arm.trials_outside_model} of "
        f"{counted(len(arm.trials), 'trial')} ({'; '.join(reasons)}), so they are a rough guide."
    ]


def _stall_remarks(arm: ArmResults) -> list[str]:
    stalled = [trial for trial in arm.trials if trial.stalled]
    if not stalled:
        return []
    names = dict.fromkeys(name for trial in stalled for name in trial.stalled)
    longest_ms = max(trial.stall_max_ms for trial in stalled)
    return [
        f"{arm.label} is stalled: in {len(stalled)} of {counted(len(arm.trials), 'trial')}, the "
        f"{' and the '.join(names)} stood still or ran late, by up to {longest_ms:.0f} ms. That is "
        "in its delay, jitter and MOS, but comes from neither the link nor the cipher."
    ]


def _remarks_on(arm: ArmResults) -> list[str]:
    remarks = []
    for side, count in (
        ("sender", sum(trial.sender_saturated for trial in arm.trials)),
        ("receiver", sum(trial.receiver_saturated for trial in arm.trials)),
    ):
        if count:
            remarks.append(
                f"{arm.label} is saturated: its {side} could not keep up in {count} of "
                f"{counted(len(arm.trials), 'trial')}, so its delay depends on the call's length."
            )
    if overflowed := sum(trial.overflowed for trial in arm.trials):
        remarks.append(
            f"{arm.label} overflowed the testbed's own buffers: {overflowed} of its lost packets "
            "were not lost by the link. On Linux, a larger net.core.rmem_max helps with bursts."
        )
    remarks += _stall_remarks(arm)
    remarks += _rate_remarks(arm)
    remarks += [
        f"Trial {attempt.name} ({arm.label}) was set aside to run again: "
        f"{attempt.reason.rstrip('.')}."
        for attempt in arm.rerun
    ]
    if arm.setup.client_engine != arm.setup.arm.engine:
        remarks.append(
            f"{arm.label} sealed on the engine {arm.setup.arm.engine} and opened on "
            f"{arm.setup.client_engine}; the summary names the server's."
        )
    remarks += [
        f"Trial {trial.call.name} ({arm.label}): {remark}."
        for trial in arm.trials
        for remark in trial.remarks
    ]
    return remarks


def _busy_remarks(trials: Sequence[TrialFigures]) -> list[str]:
    busy = [cores for trial in trials if (cores := trial.others_cores or 0) >= _BUSY_CORES]
    if not busy:
        return []
    return [
        f"{len(busy)} of {counted(len(trials), 'trial')} ran on a busy host: other work took up to "
        f"{max(busy):.1f} cores, which can lengthen times. trials.csv says which."
    ]


def _header_bytes(trial: TrialFigures) -> int:
    return (trial.shaper and trial.shaper.header_bytes) or _UNRECORDED_HEADER_BYTES


def _rate_remarks(arm: ArmResults) -> list[str]:
    link = arm.setup.link
    if not link.rate_bps or not arm.trials:
        return []
    offered_bps = max(
        1000 * trial.wire_kbps + 8 * _header_bytes(trial) * trial.packets_per_s
        for trial in arm.trials
    )
    offered_bps += _PROBE_BPS if link.shaper == "netem" else 0
    if offered_bps <= link.rate_bps:
        return []
    return [
        f"{arm.label} offers {offered_bps / 1000:.1f} kbit/s, headers "
        f"included, to a link of {link.rate_bps / 1000:g} kbit/s. Its delay and loss depend on the "
        "link's queue and on the call's length."
    ]
