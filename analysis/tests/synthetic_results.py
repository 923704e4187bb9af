"""Writes results folders from synthetic calls, and reads their summary back."""

from pathlib import Path
from tempfile import TemporaryDirectory

from synthetic_calls import SyntheticCall

from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis._metrics.sheets import summary_row
from curvecall_analysis.format.manifest import Arm, Host, LinkRecord, Manifest, MediaRecord, Trial

AUDIO = MediaRecord(
    kind="audio",
    codec="pcmu",
    clock_rate=8000,
    format="8000 Hz mono, 20 ms packets",
    source="speech.wav",
    sha256="ab" * 32,
    conversion=("resampled from 22050 Hz",),
)
VIDEO = MediaRecord(
    kind="video",
    codec="jpeg",
    clock_rate=90_000,
    format="320x240 at 25 fps",
    source="clip.mjpeg",
    sha256="cd" * 32,
)
IDEAL = LinkRecord(down="", up="", in_order=True, shaper="none")
RELAY = LinkRecord(down="delay 10ms 2ms loss 1%", up="delay 10ms", in_order=True, shaper="relay")
NETEM = RELAY.model_copy(update={"shaper": "netem"})


def host(clock_id: str) -> Host:
    return Host(
        cpu="Test CPU", cores=2, system="Linux 6.1", versions={"java": "17.0.9"}, clock_id=clock_id
    )


class ResultsFolder:
    """Is valid on disk after every step."""

    def __init__(self, path: Path, written_by="run", two_clocks=False, **experiment):
        self.path = path
        self.manifest = Manifest(
            written_by=written_by,
            created="2026-01-02T03:04:05Z",
            experiment={"mtu": 1200, "duration": 1.0} | experiment,
            seed=7,
            versions={"curvecall": "0.1.0"},
            cpu="Test CPU",
            client_host=None if written_by == "serve" else host("b" if two_clocks else "a"),
            server_host=None if written_by == "call" else host("a"),
            shaper="relay",
            shaper_note="This kernel has no netem.",
            media={},
            links={},
            arms=[],
            trials=[],
        )
        self.save()

    def arm(
        self,
        *calls: SyntheticCall,
        media_record=AUDIO,
        link_record=IDEAL,
        **settings: str,
    ) -> "ResultsFolder":
        settings = {
            "curve": "P-256",
            "suite": "ecies",
            "engine": "generic",
            "media": media_record.kind,
            "link": "ideal" if link_record is IDEAL else "wifi",
        } | settings
        arm = Arm(**{"label": f"{settings['curve']} {settings['media']}"} | settings)
        self.manifest.arms.append(arm)
        self.manifest.media[arm.media] = media_record
        self.manifest.links[arm.link] = link_record
        for call in calls:
            self.trial(call)
        return self.save()

    def trial(self, call: SyntheticCall | None, state="done", error=None) -> "ResultsFolder":
        """Adds a trial to the last arm."""
        label = self.manifest.arms[-1].label
        repeat = sum(trial.arm == label for trial in self.manifest.trials)
        trial = Trial(
            id=f"{len(self.manifest.trials) + 1:03}",
            arm=label,
            block=repeat,
            repeat=repeat,
            link_seed=100 + repeat,
            state=state,
            error=error,
            call_id=call and call.server["call_id"],
        )
        self.manifest.trials.append(trial)
        if call and self.manifest.written_by != "call":
            call.write_server(self.path / "trials" / trial.id)
        if call and self.manifest.written_by != "serve":
            call.write_client(self.path / "trials" / trial.id)
        return self.save()

    def save(self) -> "ResultsFolder":
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "manifest.json").write_text(self.manifest.model_dump_json())
        return self


def rows_of(*folders: ResultsFolder) -> list[dict]:
    return [
        summary_row(arm) for arm in measure_experiment([folder.path for folder in folders]).arms
    ]


def row_for(*calls: SyntheticCall, two_clocks=False, **arm) -> dict:
    """The summary's row for an arm with these trials."""
    with TemporaryDirectory() as path:
        [row] = rows_of(ResultsFolder(Path(path), two_clocks=two_clocks).arm(*calls, **arm))
        return row
