"""HOST, HOST:PORT, or [IPV6]:PORT, as the user types them."""

import re
import socket

from pydantic import BaseModel, Field, IPvAnyAddress

from .errors import BadInput

DEFAULT_PORT = 7357
LOOPBACK = "127.0.0.1"


class Endpoint(BaseModel, frozen=True, extra="forbid"):
    host: IPvAnyAddress
    port: int = Field(ge=0, le=65535)

    def __str__(self) -> str:
        host = f"[{self.host}]" if self.host.version == 6 else self.host
        return f"{host}:{self.port}"


def split_address(text: str, default_port: int = DEFAULT_PORT) -> tuple[str, int]:
    text = text.strip()
    found = re.fullmatch(r"\[(.+)\](?::(.*))?", text) or re.fullmatch(r"([^:]*):([^:]*)", text)
    host, port = (found[1], found[2]) if found else (text, None)
    if not host or not (port is None or (re.fullmatch(r"[0-9]{1,5}", port) and int(port) < 2**16)):
        raise BadInput(f"{text!r} is not an address: write HOST, HOST:PORT or [IPV6]:PORT")
    return host, default_port if port is None else int(port)


def resolve_address(text: str, default_port: int = DEFAULT_PORT) -> Endpoint:
    host, port = split_address(text, default_port)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        return Endpoint(host=found[0][4][0], port=port)
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot find the host {host!r}: {error}") from None
