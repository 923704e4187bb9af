"""Where a run's trials take place, and which shaper they get."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace

from curvecall_analysis.format.manifest import Process, ShaperUsed
from curvecall_analysis.format.settings import Settings, Shaper
from curvecall_netem import CLIENT_ADDRESS, SERVER_ADDRESS, Link, LinkError, three_namespaces

from .._common.address import LOOPBACK, Endpoint, split_address
from .._common.call_key import VARIABLE, given_key, new_key
from .._common.errors import BadInput
from .._jvm.launch import ONE_CALL_FLAGS
from .agents.interface import CoreAgent, LinkAgent, ServerAgent
from .agents.link import LocalLinkAgent, Router
from .agents.remote import RemoteCore, RemoteLink, RemoteServer, Session, connect
from .agents.server import LocalServerAgent


@dataclass(frozen=True)
class ShaperChoice:
    shaper: ShaperUsed
    reason: str


@dataclass(frozen=True)
class Ends:
    """The addresses of this host's two ends, and the command prefixes that enter their networks."""

    client: str = LOOPBACK
    server: str = LOOPBACK
    enter_client: tuple[str, ...] = ()
    enter_server: tuple[str, ...] = ()


_UNSHAPED = ShaperChoice("none", "No link of this run is shaped.")
_ON_LOOPBACK = Ends()


@dataclass(frozen=True)
class Testbed:
    server: ServerAgent
    link: LinkAgent = field(default_factory=lambda: LocalLinkAgent(LOOPBACK))
    choice: ShaperChoice = _UNSHAPED
    ends: Ends = _ON_LOOPBACK
    real_path: bool = False
    client_flags: tuple[str, ...] = ONE_CALL_FLAGS
    in_compose: bool = False
    remote_cores: Mapping[Process, CoreAgent] = field(default_factory=dict)

    @property
    def takes_calls_together(self) -> bool:
        """A remote agent runs one trial at a time, and calls would share netem's queue."""
        return not self.remote_cores and self.choice.shaper != "netem"

    @property
    def has_one_link(self) -> bool:
        """Whether calls at the same time would share a link. The relay gives each its own."""
        return self.real_path or self.choice.shaper == "netem"


# Takes the experiment, and whether any of its links is shaped.
TestbedOpener = Callable[[Settings, bool], AbstractContextManager[Testbed]]


def needs_netem_check(asked: Shaper, any_shaped: bool) -> bool:
    return asked == "netem" or (asked == "auto" and any_shaped)


def choose_shaper(asked: Shaper, any_shaped: bool, netem_obstacle: str | None) -> ShaperChoice:
    if asked == "netem" and netem_obstacle:
        raise BadInput(f"--shaper netem cannot run: {netem_obstacle}. --shaper relay needs nothing")
    if not any_shaped:
        return _UNSHAPED
    if asked == "relay":
        return ShaperChoice("relay", "The relay was asked for.")
    if netem_obstacle:
        return ShaperChoice("relay", f"netem cannot run: {netem_obstacle}.")
    reason = "netem was asked for." if asked == "netem" else "netem can run here."
    return ShaperChoice("netem", reason)


def _choose_on(link: LinkAgent, asked: Shaper, any_shaped: bool) -> ShaperChoice:
    obstacle = link.netem_obstacle() if needs_netem_check(asked, any_shaped) else None
    return choose_shaper(asked, any_shaped, obstacle)


def container_testbed(
    to_server: Session, to_link: Session, asked: Shaper, any_shaped: bool
) -> Testbed:
    """The server and the link are in other containers on this host."""
    link = RemoteLink(to_link)
    return Testbed(
        RemoteServer(to_server),
        link,
        _choose_on(link, asked, any_shaped),
        remote_cores={"server": RemoteCore(to_server), "relay": RemoteCore(to_link)},
    )


@contextmanager
def testbed_for(
    experiment: Settings,
    links: Mapping[str, Link],
    opener: TestbedOpener,
    parties: int,
    carried: str | None,
) -> Iterator[Testbed]:
    """If any link needs the relay, all of them run on it. `carried` names foreign ends."""
    any_shaped = bool(experiment.tamper) or any(link.shapes for link in links.values())
    task = "give each party a link of its own" if parties > 1 and any_shaped else None
    task = "tamper with packets" if experiment.tamper else task
    task = f"carry the packets of {carried}" if carried and any_shaped else task
    refused = task
    if recorded := [name for name, link in links.items() if link.recording]:
        task, refused = "replay a recording", f"replay the recording {recorded[0]!r}"
    if task and experiment.shaper == "netem":
        raise BadInput(f"--shaper netem cannot {refused}: only the relay can")
    if task:
        experiment = experiment.model_copy(update={"shaper": "relay"})
    with opener(experiment, any_shaped) as testbed:
        choice = ShaperChoice("relay", f"Only the relay can {task}.")
        yield replace(testbed, choice=choice) if task else testbed


def open_testbed(experiment: Settings, any_shaped: bool) -> AbstractContextManager[Testbed]:
    if experiment.server:
        return _two_host_testbed(experiment.server, experiment, any_shaped)
    return local_testbed(experiment.shaper, any_shaped)


@contextmanager
def _two_host_testbed(address: str, experiment: Settings, any_shaped: bool) -> Iterator[Testbed]:
    """The server is at the far agent. A shaped link is added to the real path by a relay here."""
    host, port = split_address(address)
    if (key := given_key(experiment.key_file)) is None:
        raise BadInput(
            f"--server needs the key that the agent printed, in {VARIABLE} or --key-file"
        )
    with (
        connect(host, port, key) as session,
        closing(LocalLinkAgent("::1" if session.peer.version == 6 else LOOPBACK)) as link,
    ):
        choice = _choose_on(link, experiment.shaper, any_shaped)
        cores: dict[Process, CoreAgent] = {"server": RemoteCore(session)}
        yield Testbed(RemoteServer(session), link, choice, real_path=True, remote_cores=cores)


@contextmanager
def local_testbed(asked: Shaper, any_shaped: bool) -> Iterator[Testbed]:
    """In namespaces of its own if netem runs, and otherwise on loopback."""
    call_key = new_key()
    obstacle = None
    with ExitStack() as namespaces:
        if needs_netem_check(asked, any_shaped):
            try:
                spaces = namespaces.enter_context(three_namespaces())
            except LinkError as error:
                obstacle = str(error)
            else:
                router = Router(spaces.link, CLIENT_ADDRESS, SERVER_ADDRESS, translates=False)
                link = LocalLinkAgent(LOOPBACK, router)
                obstacle = link.netem_obstacle()
        choice = choose_shaper(asked, any_shaped, obstacle)
        if choice.shaper == "netem":
            listen = Endpoint(host=SERVER_ADDRESS, port=0)
            server = LocalServerAgent(call_key, listen, spaces.server.enter)
            ends = Ends(CLIENT_ADDRESS, SERVER_ADDRESS, spaces.client.enter, spaces.server.enter)
            yield Testbed(server, link, choice, ends)
            return
    with closing(LocalLinkAgent(LOOPBACK)) as link:
        yield Testbed(LocalServerAgent(call_key, Endpoint(host=LOOPBACK, port=0)), link, choice)
