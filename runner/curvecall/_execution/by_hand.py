"""What `serve` and `call` share: each writes a results folder, and `analyze` merges the two."""

from dataclasses import replace
from typing import Literal

from curvecall_analysis.format.manifest import LinkRecord, Manifest, Trial

from .._common.call_key import KEY_BYTES
from .._common.errors import BadInput
from .._common.installation import COMMAND
from .._experiment.loading import REAL_PATH, Experiment
from .._experiment.protections import Cipher, choose_ciphers
from .folder import now
from .host import this_host

NO_KEY = bytes(KEY_BYTES)


def ciphers_of(experiment: Experiment) -> list[Cipher]:
    if len(experiment.engine) > 1:
        raise BadInput("one end of a call runs one engine")
    # The two ends' results must name an arm alike, however each spelled its suite.
    return [replace(cipher, spelled=cipher.suite.name) for cipher in choose_ciphers(experiment)]


def new_manifest(
    end: Literal["serve", "call"], experiment: Experiment, ciphers: list[Cipher], *, real_path: bool
) -> Manifest:
    host = this_host()
    own = (
        {"media", "codec", "ptime", "duration", "mtu", "precompute"}
        if end == "serve"
        else {"pcap", "keylog"}
    )
    if any(cipher.curve for cipher in ciphers):
        own |= {"curve", "engine"}
    return Manifest(
        written_by=end,
        command=COMMAND,
        created=now(),
        experiment=experiment.model_dump(mode="json", include={"suite", "warmup", *own}),
        seed=0,
        versions=host.versions,
        cpu=host.cpu,
        client_host=host if end == "call" else None,
        server_host=host if end == "serve" else None,
        real_path=real_path,
        shaper="none",
        shaper_note="A call by hand is not shaped.",
        media={},
        links={
            REAL_PATH if real_path else "ideal": LinkRecord(
                down="", up="", in_order=True, shaper="none"
            )
        },
        arms=[],
        trials=[],
    )


def record_start(
    manifest: Manifest, cipher: Cipher, media: str, trial_id: str, call_id: str
) -> Trial:
    """The call stands as interrupted until its end is known."""
    arm = cipher.arm(media, next(iter(manifest.links)))
    if arm not in manifest.arms:
        manifest.arms.append(arm)
    number = len(manifest.trials) + 1
    trial = Trial(
        id=trial_id,
        arm=arm.label,
        block=number,
        repeat=number,
        link_seed=0,
        state="interrupted",
        call_id=call_id,
    )
    manifest.trials.append(trial)
    return trial
