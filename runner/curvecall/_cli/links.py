"""The commands `link list` and `link calibrate`."""

import json as json_text
from pathlib import Path
from typing import Annotated, Any

import typer

from curvecall_analysis.format import files
from curvecall_netem import Profile

from .._common.console import print_json, print_table, say
from .._execution.folder import folder_for_plots, refuse_if_taken
from .._execution.testbed import local_testbed, testbed_for
from .._experiment.links import all_profiles, resolve_links, warn_about
from .._experiment.loading import experiment_file, load_settings, setting
from . import options as o

OwnProfiles = Annotated[
    Path | None,
    typer.Option("--experiment", metavar="FILE", help="Also take this file's profiles."),
]


def list_links(file: OwnProfiles = None, json: o.Json = False) -> None:
    """List the link profiles."""
    own = load_settings({}, experiment_file(file)).links
    entries = [_entry(*each) for each in all_profiles(own).items()]
    if json:
        print_json(entries)
        return
    rows = []
    for e in entries:
        shape = e["down"] if e["down"] == e["up"] else f"down: {e['down']}\nup: {e['up']}"
        shape = f"{e['recording']} {shape}".strip() if "recording" in e else shape
        rows.append([e["name"], e["description"], shape, "yes" if e["in_order"] else "no"])
    print_table(["link", "what", "shape", "in order"], rows)


def _entry(name: str, profile: Profile) -> dict[str, Any]:
    shapes = profile.link()
    return {
        "name": name,
        "description": profile.description,
        "down": str(shapes.down),
        "up": str(shapes.up),
        "in_order": shapes.in_order,
        "source": profile.source,
    } | ({"recording": profile.recording} if profile.recording else {})


def calibrate(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME...]",
            help="Profiles, netem strings or recordings.  [default: every profile]",
        ),
    ] = None,
    file: OwnProfiles = None,
    shaper: o.Shaper = None,
    pps: Annotated[
        int, typer.Option(metavar="N", min=1, max=20_000, help="Probes a second, for the delay.")
    ] = 50,
    seconds: Annotated[
        int,
        typer.Option(
            "--duration", metavar="SECONDS", min=1, max=25, help="Of each train of probes."
        ),
    ] = 5,
    seed: o.Seed = None,
    json: o.Json = False,
    out: o.Out = None,
) -> int:
    """Send probes through links, and compare what they did with what was asked."""
    flags = {"shaper": shaper, "seed": seed} | ({"link": names} if names else {})
    experiment = load_settings(flags, experiment_file(file))
    out = setting("out", out)  # a file's `out` is for its run
    links = resolve_links(
        experiment.link if names else list(all_profiles(experiment.links)), experiment.links
    )
    refuse_if_taken(out)
    # Imported late, as numpy and matplotlib take a second.
    from .._studies.calibrate.plot import plot
    from .._studies.calibrate.session import calibrate as probe

    opened = testbed_for(
        experiment,
        links,
        lambda settings, shaped: local_testbed(settings.shaper, shaped),
        parties=1,
        carried=None,
    )
    with opened as testbed, folder_for_plots(out) as folder:
        choice = testbed.choice
        say(f"Shaper: {choice.shaper}. {choice.reason}")
        warn_about(links)
        calibrations, dead = probe(testbed, links, pps, seconds, experiment.seed % 2**31)
    unshaped = [name for name, each in links.items() if not each.shapes]
    rows = [
        row
        for each in calibrations
        for row in each.rows("none" if each.link in unshaped else choice.shaper)
    ]
    (folder / "calibration.json").write_text(json_text.dumps(rows, indent=2) + "\n")
    if json:
        print_json(rows)
    else:
        _print_readings(rows)
    if calibrations:
        plot(calibrations, choice.shaper, folder / files.PLOTS / "calibration")
        say(f"Plot: {folder / files.PLOTS / 'calibration.png'}")
    return 0 if not dead and all(row["ok"] for row in rows) else 1


def _print_readings(rows: list[dict[str, Any]]) -> None:
    cells = []
    for row in rows:
        names = [row["link"], row["direction"], f"{row['quantity']} ({row['unit']})"]
        values = (row["asked"], row["measured"], row["tolerance"])
        figures = ["-" if value is None else f"{value:.2f}" for value in values]
        pps, verdict = f"{row['probes_per_s']:.0f}", "ok" if row["ok"] else "OUTSIDE"
        cells.append([*names, pps, *figures, verdict])
    headings = ["link", "way", "quantity", "probes/s", "asked", "measured", "within", ""]
    print_table(headings, cells, text_columns=3)
