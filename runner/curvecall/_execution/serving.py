"""Keeps the manifest of `serve` current as its calls start and end."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curvecall_analysis.format.manifest import Manifest, Trial

from .._common.console import say
from .._experiment.protections import Cipher
from .by_hand import record_start
from .folder import save_manifest


@dataclass
class ServedCalls:
    folder: Path
    manifest: Manifest
    ciphers: list[Cipher]
    stopping: bool = False
    source_failure: str | None = None
    failures: int = 0

    def follow(self, events: Iterable[tuple[str, Any]]) -> bool:
        """Returns whether the server has said that its last call is over."""
        for event, call in events:
            if event == "finished":
                return True
            if event in ("started", "call"):
                trial = self._trial_of(call)
                if event == "call":
                    self._record_end(trial, call)
                self._save()
        return False

    def _save(self) -> None:
        """The calls go on if it fails, and the next event tries again."""
        try:
            save_manifest(self.folder, self.manifest)
        except OSError as error:
            say(f"warning: the manifest could not be written: {error}")

    def _trial_of(self, call: dict[str, Any]) -> Trial:
        call_id = call["call_id"]
        for trial in reversed(self.manifest.trials):
            if trial.call_id == call_id:
                return trial
        cipher = next(each for each in self.ciphers if _ran(each, call))
        return record_start(self.manifest, cipher, call["media"], call_id, call_id)

    def _record_end(self, trial: Trial, summary: dict[str, Any]) -> None:
        if summary["completed"]:
            trial.state = "done"
        elif summary["source_failure"]:
            self.source_failure = f"the source {summary['source_failure']}"
            trial.state, trial.error = "failed", self.source_failure
        elif summary["failure"]:
            self.failures += 1
            trial.state, trial.error = "failed", f"server: {summary['failure']}"
        elif not self.stopping:
            trial.state, trial.error = "failed", "the client left before the end"
        line = f"Call {trial.call_id}: sent {summary['packets_sent']} packets"
        if refused := summary["packets_refused"]:
            line += f", of which this host refused {refused} ({summary['last_refusal']})"
        say(line if trial.state == "done" else f"{line}; {trial.error or 'interrupted'}")


def _ran(cipher: Cipher, summary: dict[str, Any]) -> bool:
    return (cipher.suite.name, cipher.curve_name) == (summary["suite"], summary["curve"])
