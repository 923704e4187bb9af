"""Three throw-away network namespaces in a row: client, link, server.

Each lives only as long as a process that reads a pipe from us, so the kernel removes them even
if we are killed. Without root, they are made inside a new user namespace.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ._errors import LinkError
from ._system import Network, admin_environment

# RFC 5737's addresses for documentation; nothing outside the namespaces can reach them.
CLIENT_ADDRESS = "192.0.2.2"
SERVER_ADDRESS = "192.0.2.6"
_GATEWAYS = {CLIENT_ADDRESS: "192.0.2.1", SERVER_ADDRESS: "192.0.2.5"}
_NEVER_FRAGMENT = ("mtu", "65535")


@dataclass(frozen=True)
class Namespaces:
    client: Network
    link: Network
    server: Network


@contextmanager
def three_namespaces() -> Iterator[Namespaces]:
    if sys.platform != "linux":
        raise LinkError("netem needs Linux")
    as_root = os.geteuid() == 0
    with ExitStack() as holders:
        link_pid = _hold(holders, "unshare", *(() if as_root else ("--map-root-user",)))
        user = () if as_root else ("--user", "--preserve-credentials")
        link = Network(("nsenter", f"--target={link_pid}", *user, "--net"))
        link.run("ip", "link", "set", "lo", "up")
        link.run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        ends = []
        for device, address in (("client", CLIENT_ADDRESS), ("server", SERVER_ADDRESS)):
            pid = _hold(holders, *link.enter, "unshare")
            end = Network(("nsenter", f"--target={pid}", *user, "--net"))
            peer = ("peer", "name", "eth0", "netns", str(pid))
            link.run("ip", "link", "add", device, "type", "veth", *peer)
            _bring_up(link, device, _GATEWAYS[address])
            _bring_up(end, "eth0", address)
            end.run("ip", "link", "set", "lo", "up")
            end.run("ip", "route", "add", "default", "via", _GATEWAYS[address])
            ends.append(end)
        yield Namespaces(client=ends[0], link=link, server=ends[1])


def _bring_up(network: Network, device: str, address: str) -> None:
    network.run("ip", "address", "add", f"{address}/30", "dev", device)
    network.run("ip", "link", "set", "dev", device, *_NEVER_FRAGMENT, "up")


def _hold(holders: ExitStack, *unshare: str) -> int:
    """Returns the holder's process id once it is inside its new namespace."""
    try:
        holder = subprocess.Popen(
            [*unshare, "--net", "sh", "-c", "echo inside && exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=admin_environment(),
            start_new_session=True,
        )
    except FileNotFoundError as error:
        raise LinkError(f"{error.filename} is not installed") from None
    holders.enter_context(holder)
    assert holder.stdout
    answer = holder.stdout.readline().strip()
    if answer != "inside":
        raise LinkError(f"no NET_ADMIN privilege to make network namespaces ({answer})")
    return holder.pid
