"""The user's own programs, as the endpoints of a run's calls."""

import os
import secrets
import shutil
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Commands
from curvecall_analysis.format.observed import CommandsRecord, Usage
from curvecall_analysis.format.topology import SERVER
from curvecall_netem import CLIENT_ADDRESS, SERVER_ADDRESS

from ..._common.call_key import VARIABLE
from ..._common.errors import Failure
from ..._experiment.arm_plan import ArmPlan
from ..._experiment.own_code.commands import filled, runnable
from ..._jvm.events import MediaBegan
from ..agents.carrier import Carrier
from ..programs.journal import Datagram, datagrams_in, read_journal, write_capture
from ..programs.medium import files_for_programs
from ..programs.side import End, Side
from ..programs.streams import Found, find_streams, write_packets
from ..replays import LinkRequests
from .interface import Call, Collected

PATIENCE_S = 10  # for the first media, beyond two of the link's round trips

_STEP_S = 0.1
_PLAYING_OUT_S = 0.5  # a phone that is hung up on drops what its jitter buffer holds
_EARLY_S, _EARLY_SHARE = 1, 0.1  # a sender that reads ahead ends a little before its time
_RUINOUS_LOSS = 0.25  # of a direction's datagrams


@dataclass
class CommandLauncher:
    links: LinkRequests
    scratch: Path
    # What earlier calls have shown of an arm's commands.
    waits_for_client: set[Commands] = field(default_factory=set)
    have_sent_rtp: set[Commands] = field(default_factory=set)
    _media: dict[str, dict[str, str]] = field(default_factory=dict)

    def __call__(self, arms: Sequence[ArmPlan]) -> "CommandEndpoints":
        return CommandEndpoints(self)

    def files_of(self, plan: ArmPlan) -> dict[str, str]:
        if (key := plan.arm.media_key) not in self._media:
            self._media[key] = files_for_programs(plan.medium, plan.settings.duration, self.scratch)
        return self._media[key]


class CommandEndpoints:
    """Each call has processes and namespaces of its own."""

    server_calls = None

    _call: Call
    _commands: Commands
    _sides: dict[End, Side]
    _carrier: Carrier
    _journal: Path
    _trouble: str | None

    def __init__(self, launcher: CommandLauncher) -> None:
        self._launcher = launcher
        self._running = ExitStack()

    def prepare(self, call: Call) -> None:
        plan, seed, enter = call.plan, call.trial.link_seed, self._running.enter_context
        assert plan.arm.commands
        self._call, self._commands = call, plan.arm.commands
        self._journal = Path(enter(TemporaryDirectory(dir=self._launcher.scratch)), "journal")
        server, client = enter(Side("server")), enter(Side("client"))
        self._sides = {"server": server, "client": client}
        replays = self._launcher.links.replays(plan.link, seed, plan.settings.duration)
        devices, whole = (server.device, client.device), self._is_captured
        self._carrier = Carrier(
            devices, plan.link, replays, seed, self._journal, keeps_payloads=whole
        )
        enter(self._carrier)

    @property
    def _is_captured(self) -> bool:
        return self._call.plan.settings.pcap or self._call.plan.settings.keylog

    @property
    def _in_order(self) -> list[Side]:
        sides = list(self._sides.values())
        return sides[::-1] if self._commands in self._launcher.waits_for_client else sides

    def await_ready(self) -> None:
        """The side that listens starts first. Only trying tells if that is not the server."""
        self._carrier.await_ready()
        first, _ = self._in_order
        self._start(first)
        while first.spoke_while_starting is None and not first.ending:
            first.listen(timeout_s=None)
        if first.name == "server" and first.spoke_while_starting:
            self._launcher.waits_for_client.add(self._commands)
            self.stop()
            shutil.rmtree(self._call.folder / first.name)
            self.prepare(self._call)
            self.await_ready()
        elif early := self._early_ending([first], time.monotonic()):
            raise Failure(early)

    def _start(self, side: Side) -> None:
        plan, folder = self._call.plan, self._call.folder / side.name
        variables = {
            "SERVER_ADDRESS": SERVER_ADDRESS,
            "CLIENT_ADDRESS": CLIENT_ADDRESS,
            **self._launcher.files_of(plan),
            "DURATION": f"{plan.settings.duration:g}",
        }
        inherited = {name: value for name, value in os.environ.items() if name != VARIABLE}
        folder.mkdir()
        words = filled(runnable(getattr(self._commands, side.name)), variables)
        side.start(words, inherited | variables | {"PWD": str(folder.resolve())}, folder)

    def dial(self) -> None:
        self._start(self._in_order[1])

    def play(self) -> None:
        pass

    def wait(self) -> None:
        self._trouble = self._follow_call()
        if self._trouble:
            return
        time.sleep(_PLAYING_OUT_S)
        self._sides["server"].stop()
        self._carrier.drain()
        self._sides["client"].stop()

    def _follow_call(self) -> str | None:
        """Until the call's time is over. Returns why it ended sooner, if it did."""
        plan, sides = self._call.plan, list(self._sides.values())
        silent = {route.sender != SERVER for route in plan.topology.streams}  # whether it goes up
        patience_s = PATIENCE_S + 2 * plan.link.longest_round_trip_ms / 1000
        end_s = time.monotonic() + patience_s
        while (left_s := end_s - time.monotonic()) > 0:
            for side in sides:
                side.listen()
            began = self._carrier.may_get(MediaBegan, min(left_s, _STEP_S))
            if began and began.up in silent:
                silent.remove(began.up)
                end_s = end_s if silent else time.monotonic() + plan.settings.duration
            due_s = end_s if silent else end_s - self._slack_s
            if not began and (early := self._early_ending(sides, due_s)):
                return early
        return None

    @property
    def _slack_s(self) -> float:
        return max(_EARLY_S, _EARLY_SHARE * self._call.plan.settings.duration)

    def _early_ending(self, sides: Sequence[Side], due_s: float) -> str | None:
        for side in sides:
            if not (ending := side.ending) or ending.was_told_to_stop:
                continue
            who = f"the {side.name}'s command"
            if ending.status < 0:
                cause = f"signal {-ending.status} ({signal.strsignal(-ending.status)})"
                return f"{who} was ended by {cause}{side.last_words}"
            if ending.status:
                return f"{who} exited with status {ending.status}{side.last_words}"
            if ending.left:
                names = ", ".join(map(repr, dict.fromkeys(ending.left)))
                return f"{who} exited and left {names} running, which was killed"
            if ending.exited_s < due_s:
                return f"{who} exited before the call's end{side.last_words}"
        return None

    def collect(self) -> Collected:
        call, folder = self._call, self._call.folder
        counts = self._carrier.finish()
        (folder / files.LINK).write_text(counts.model_dump_json(indent=2) + "\n")
        packets = read_journal(self._journal)
        if self._is_captured:
            write_capture(packets, time.time_ns() - time.monotonic_ns(), folder / files.CAPTURE)
        datagrams = datagrams_in(packets)
        streams = find_streams(datagrams, call.plan.settings.duration)
        self._check(streams, datagrams)
        self._launcher.have_sent_rtp.add(self._commands)
        server, client = map(_usage_of, self._sides.values())
        record = CommandsRecord(
            call_id=secrets.token_hex(8),
            seconds=call.plan.settings.duration,
            server=server,
            client=client,
            streams=[each.record for each in streams],
        )
        write_packets(streams, folder / files.RTP)
        (folder / files.COMMANDS).write_text(record.model_dump_json(indent=2) + "\n")
        options = {"relay": self._carrier.options}
        self.stop()
        return Collected(record.call_id, client.cpu_ms, server.cpu_ms, java_options=options)

    def _check(self, streams: Sequence[Found], datagrams: Sequence[Datagram]) -> None:
        ending = self._trouble or self._early_ending(list(self._sides.values()), due_s=0)
        senders = {each.record.sender for each in streams}
        has_media = all(route.sender in senders for route in self._call.plan.topology.streams)
        if not (problem := ending or self._silence(streams)):
            return
        losses = [_loss_of(datagrams, is_up=is_up) for is_up in (False, True)]
        if has_media:  # a phone may give up on a peer that it never hears
            is_the_links = max(losses) == 1
        else:  # a little loss can ruin a set-up, but only of commands that are known to work
            is_known = self._commands in self._launcher.have_sent_rtp and not ending
            is_the_links = max(losses) >= _RUINOUS_LOSS or (is_known and max(losses) > 0)
        raise Failure(problem, "no_answer" if is_the_links else "other")

    def _silence(self, streams: Sequence[Found]) -> str | None:
        """Of a side that should have sent RTP for the whole call."""
        duration_s = self._call.plan.settings.duration
        for sender, _ in self._call.plan.topology.streams:
            side = self._sides["server" if sender == SERVER else "client"]
            who = f"the {side.name}'s command"
            if not (own := [each for each in streams if each.record.sender == sender]):
                though = ", though the other did" if streams else ""
                return f"{who} sent no RTP{though}{side.last_words}"
            if (ended_s := max(each.ended_s for each in own)) < duration_s - self._slack_s:
                when = f"after {ended_s:.1f} of {duration_s:g} s"
                return f"{who} stopped sending RTP {when}{side.last_words}"
        return None

    def stop(self) -> None:
        self._running.close()


def _loss_of(datagrams: Sequence[Datagram], *, is_up: bool) -> float:
    return fmean([not each.left_ns for each in datagrams if each.is_up == is_up] or [0])


def _usage_of(side: Side) -> Usage:
    assert side.ending
    if side.ending.overflowed:
        raise Failure(
            f"the {side.name}'s command sent faster than the link could read: "
            f"{side.ending.overflowed} packets never entered it"
        )
    return Usage(cpu_ms=round(side.ending.cpu_ms, 3), peak_rss_mb=side.ending.peak_rss_mb)
