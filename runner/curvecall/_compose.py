"""The image's entry point: one of Compose's four services, or any `curvecall` command.

Every container starts as root. The server gives that up, and those that write results become the
owner of the project folder. Only the link, which writes nothing, stays root.
"""

import os
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from curvecall_analysis.format.folder import open_folder
from curvecall_analysis.format.settings import Settings
from curvecall_netem import Network

from .__main__ import exit_status, run_command
from ._cli.summary import conclude
from ._common.address import DEFAULT_PORT, Endpoint
from ._common.call_key import new_key
from ._common.environment import variable
from ._common.errors import BadInput, Failure
from ._common.scratch import gather_temporary_files
from ._dashboard.live_page import LivePage
from ._execution.agents.link import LocalLinkAgent, Router
from ._execution.agents.remote import Session, connect
from ._execution.agents.service import endpoint_of, listen, serve_as_link, serve_as_server, sessions
from ._execution.resume import folder_in_resume_variable
from ._execution.run import RunResult, resume, run_experiment
from ._execution.testbed import Testbed, container_testbed, open_testbed
from ._experiment.loading import load_experiment, setting

_SHARED = Path("/run/curvecall")  # a volume that only these services see
_LAST_RESULTS = _SHARED / "last-results"
_NOBODY = 65534
_START_TIMEOUT_S = 120
_EVERYWHERE = Endpoint(host="0.0.0.0", port=DEFAULT_PORT)


def server() -> None:
    key = _shared_key()
    _become(_NOBODY, _NOBODY)
    with listen(_EVERYWHERE) as listener:
        runners = sessions(listener, key, _START_TIMEOUT_S)
        serve_as_server(next(runners))


def link() -> None:
    gather_temporary_files()
    with listen(_EVERYWHERE) as listener:
        runners = sessions(listener, _shared_key(), _START_TIMEOUT_S)
        channel = next(runners)
        own, client = (
            str(endpoint_of(end).host)
            for end in (channel.socket.getsockname(), channel.socket.getpeername())
        )
        router = Router(Network(()), client, socket.gethostbyname("server"), translates=True)
        serve_as_link(channel, LocalLinkAgent(own, router))


def client() -> None:
    with LivePage() as page:
        folder, failure = _make_the_calls(page)
        # Compose starts the analysis only after a success, and its status follows this service's.
        if failure or _breaks_a_budget(folder):
            conclude(folder, failure, page=page)


def _make_the_calls(page: LivePage) -> RunResult:
    key = _shared_key()
    with _LAST_RESULTS.open("w") as last_results, ExitStack() as stack:
        _become_owner()
        # First of all, since the other services end when these sessions do, whatever the reason.
        to_server, to_link = (_reach(stack, host, key) for host in ("server", "link-front"))
        if to_server is None or to_link is None:
            raise Failure(f"the {'link' if to_server else 'server'} service is not running")
        opener = partial(_open_testbed, to_server, to_link)
        if unfinished := folder_in_resume_variable(setting("time_limit")):
            result = resume(unfinished, {}, opener, page)
        else:
            experiment = load_experiment(None, {})
            _refuse_if_outside_project(experiment.out)
            result = run_experiment(experiment, opener, page)
        last_results.write(str(result.folder))
    return result


def _breaks_a_budget(folder: Path) -> bool:
    if not open_folder(folder).manifest.experiment.get("budget"):
        return False
    from curvecall_analysis.analyze import breaks_a_budget  # late, as it takes a second

    return breaks_a_budget(folder)


def analysis() -> None:
    folder = Path(_LAST_RESULTS.read_text())
    _become_owner()
    conclude(folder, None)


@contextmanager
def _open_testbed(
    to_server: Session, to_link: Session, experiment: Settings, any_shaped: bool
) -> Iterator[Testbed]:
    with ExitStack() as stack:
        if experiment.server:
            testbed = stack.enter_context(open_testbed(experiment, any_shaped))
        else:
            testbed = container_testbed(to_server, to_link, experiment.shaper, any_shaped)
        yield replace(testbed, in_compose=True)


def _reach(stack: ExitStack, host: str, key: bytes) -> Session | None:
    """Waits while the service starts. Docker's DNS forgets one that has ended."""
    deadline = time.monotonic() + _START_TIMEOUT_S
    with suppress(socket.gaierror):
        while time.monotonic() < deadline:
            with suppress(BadInput):
                socket.gethostbyname(host)
                return stack.enter_context(connect(host, DEFAULT_PORT, key))
            time.sleep(0.2)
    return None


def _refuse_if_outside_project(out: str | None) -> None:
    if out and not Path(out).resolve().is_relative_to(Path.cwd()):
        raise BadInput(f"{out} would vanish with the container: give a path inside this folder")


def _check_outputs(arguments: list[str]) -> None:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    outputs = [value for flag, value in pairwise(words) if flag == "--out"]
    for out in outputs or [variable("out")]:
        _refuse_if_outside_project(out)


def _shared_key() -> bytes:
    """The first service to get here makes it. Each run's call key is derived from it afresh."""
    file = _SHARED / "key"
    with tempfile.NamedTemporaryFile(dir=_SHARED, buffering=0) as draft:
        draft.write(new_key())
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)
    return file.read_bytes()


def _become_owner() -> None:
    project = Path.cwd().stat()
    _become(project.st_uid, project.st_gid)


def _become(user: int, group: int) -> None:
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(group)
        os.setuid(user)
    gather_temporary_files()  # only now, as their folder must be this user's


def main(arguments: list[str]) -> int:
    match arguments:
        case ["service", name]:
            services = {"server": server, "link": link, "client": client, "analysis": analysis}
            return exit_status(services[name])
        case _:
            _become_owner()
            return exit_status(lambda: _check_outputs(arguments)) or run_command(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
