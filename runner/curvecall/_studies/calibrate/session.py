"""Calibrates one link after another."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np

from curvecall_netem import Link, Shape
from curvecall_netem.reference_model import Floats, simulate

from ..._common.console import progress, say
from ..._common.errors import Failure
from ..._execution.testbed import Testbed
from .checks import DELAY, LOSS, Reading, read, read_rate
from .probing import Direction, Probers, probers
from .recorded import check_replay
from .trains import Train, delay_train, loss_train, rate_train

_SIMULATIONS = 40  # pooled, to plot the delays that were asked
_BOTH_WAYS: tuple[Direction, ...] = ("down", "up")


@dataclass(frozen=True)
class Calibration:
    link: str
    direction: Direction
    readings: list[Reading]
    asked_delays_ms: Floats
    measured_delays_ms: Floats

    def rows(self, shaper: str) -> list[dict[str, object]]:
        place = {"link": self.link, "direction": self.direction, "shaper": shaper}
        return [place | asdict(reading) | {"ok": reading.ok} for reading in self.readings]


def calibrate(
    testbed: Testbed, links: Mapping[str, Link], pps: float, seconds: float, seed: int
) -> tuple[list[Calibration], list[str]]:
    """Also returns the names of the links that could not be probed."""
    ways = {name: _ways(link) for name, link in links.items()}
    trains = {delay_train(shape, pps, seconds) for each in ways.values() for shape in each.values()}
    plain = delay_train(Shape(), pps, seconds)
    trains |= {plain for link in links.values() if link.recording}
    calibrations, dead = [], []
    with probers(testbed) as ends, progress(len(links) + 1) as begin:
        begin("no shaper, for the host's own delay")
        with ends.through(Link(down=Shape(), up=Shape()), seed):
            own_ms = {t: float(np.median(ends.trace("down", t, 0).delays_ms)) for t in trains}
        for name, link in links.items():
            begin(name)
            try:
                found = []
                if recording := link.recording:
                    for way in _BOTH_WAYS if recording.up else _BOTH_WAYS[:1]:
                        checked = check_replay(ends, recording, way, plain, own_ms[plain], seed)
                        found.append(Calibration(name, way, *checked))
                on_top = Link(down=link.down, up=link.up)
                if on_top.shapes or not recording:
                    label = f"{name}, without its recording" if recording else name
                    with ends.through(on_top, seed):
                        for direction, shape in ways[name].items():
                            train = delay_train(shape, pps, seconds)
                            own = own_ms[train]
                            found.append(_one_way(ends, label, direction, shape, train, own))
                calibrations += found  # `through` has raised if the relay itself dropped probes
            except Failure as error:
                say(f"link {name!r} could not be probed: {error}")
                dead.append(name)
    return calibrations, dead


def _ways(link: Link) -> dict[Direction, Shape]:
    """The way up is probed only if it differs from the way down."""
    return {"down": link.down} if link.up == link.down else {"down": link.down, "up": link.up}


def _one_way(
    ends: Probers, name: str, direction: Direction, shape: Shape, paced: Train, own_ms: float
) -> Calibration:
    longest_ms = shape.longest_ms(paced.bytes)
    trace = ends.trace(direction, paced, longest_ms)
    trace = replace(trace, arrival_ms=trace.arrival_ms - own_ms)
    readings = read(DELAY, shape, paced, trace)
    fast = loss_train(shape, paced.seconds)
    readings += read(LOSS, shape, fast, ends.trace(direction, fast, longest_ms))
    if overload := rate_train(shape):
        readings.append(read_rate(shape, overload, ends.trace(direction, overload, longest_ms)))
    chance = np.random.default_rng(0)
    asked = [simulate(shape, trace.sent_ms, paced.bytes, chance) for _ in range(_SIMULATIONS)]
    asked_ms = np.concatenate([each.delays_ms for each in asked])
    return Calibration(name, direction, readings, asked_ms, trace.delays_ms)
