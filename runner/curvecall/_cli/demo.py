"""The command `demo`."""

from typing import Annotated

import typer

from curvecall_analysis.format import files
from curvecall_analysis.format.playing import CannotPlay

from .._common.console import print_wrapped, say
from .._common.errors import Failure
from .._execution.agents.host import this_host
from .._execution.folder import claim_folder
from .._experiment.loading import setting
from . import options as o


def demo(
    duration: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=1, max=10, help="Of each call.  [default: 2 or 3]"),
    ] = None,
    warmup: Annotated[
        bool, typer.Option(help="Without it, calls start sooner but time the JIT.")
    ] = True,
    out: o.Out = None,
) -> None:
    """Hear and see, in about a minute, why calls are encrypted and what that costs."""
    from .._studies.demo.calls import run_demo  # late, as it takes a second

    this_host()  # fails if there is no Java, before a folder is made
    folder = claim_folder(setting("out", out), first=files.EAVESDROPPER)
    try:
        story = run_demo(folder, duration, warmup=warmup)
    except CannotPlay as error:
        raise Failure(f"the demo's calls are in {folder}, but it has no report. {error}") from None
    for note in story.notes:
        say(f"note: {note}")
    print_wrapped("", *(f"{topic}: {text}" for topic, text in story.findings.items()))
    print(f"\n{story.caution}\n{story.command}\n\nReport: {story.report}")
