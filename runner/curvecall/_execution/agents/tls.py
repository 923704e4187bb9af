"""TLS 1.3 between two ends that share a key.

Neither Python 3.11's ssl nor pyOpenSSL takes a pre-shared key. So each role has a certificate that
follows from the shared key, and each end trusts only the one of the other role.
"""

import socket
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from OpenSSL import SSL, crypto

_SEED_BYTES = 32  # of an Ed25519 key
_RECORD_BYTES = 1 << 14  # the most that one read can give

_Result = TypeVar("_Result")


class KeysDiffer(Exception):
    """The other end speaks TLS, but did not prove the key, or refused our proof."""


class Tls:
    """Fails with OSError, as a socket does, and also when the other end has closed."""

    def __init__(
        self, connection: socket.socket, key: bytes, deadline: float, *, is_agent: bool
    ) -> None:
        """Shakes hands by the deadline, which is on the monotonic clock."""
        own, other = ("agent", "runner") if is_agent else ("runner", "agent")
        self._tls = SSL.Connection(_context(key, own, other), connection)
        if is_agent:
            self._tls.set_accept_state()
        else:
            self._tls.set_connect_state()
        self._shake_hands(connection, deadline)
        connection.settimeout(None)

    def derive(self, label: bytes, length: int) -> bytes:
        """A secret that is new in each session, and that both ends have without sending it."""
        return self._tls.export_keying_material(label, length)

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[_like_a_socket(self._tls.send, rest) :]

    def recv(self, most: int) -> bytes:
        return _like_a_socket(self._tls.recv, min(most, _RECORD_BYTES))

    def _shake_hands(self, connection: socket.socket, deadline: float) -> None:
        while (left_s := deadline - time.monotonic()) > 0:
            connection.settimeout(left_s)
            try:
                self._tls.do_handshake()
            except SSL.WantReadError:
                connection.recv(1, socket.MSG_PEEK)  # waits until there is more
            except SSL.Error as error:
                raise (_closed(error) or KeysDiffer()) from None
            else:
                return
        raise TimeoutError


def _like_a_socket(operation: Callable[..., _Result], argument: object) -> _Result:
    while True:
        try:
            return operation(argument)
        except (SSL.WantReadError, SSL.WantWriteError):
            continue  # a signal cut the wait short
        except SSL.Error as error:
            raise (_closed(error) or ConnectionError("data was altered on the way")) from None


def _closed(error: SSL.Error) -> ConnectionError | None:
    if isinstance(error, SSL.SysCallError | SSL.ZeroReturnError):
        return ConnectionError("it was closed or lost")
    return None


def _context(key: bytes, own: str, other: str) -> SSL.Context:
    context = SSL.Context(SSL.TLS_METHOD)
    context.set_min_proto_version(SSL.TLS1_3_VERSION)
    context.use_certificate(_certificate(key, own))
    context.use_privatekey(_private_key(key, own))
    trusted = context.get_cert_store()
    assert trusted
    trusted.add_cert(crypto.X509.from_cryptography(_certificate(key, other)))
    context.set_verify(SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT)
    return context


def _private_key(key: bytes, role: str) -> Ed25519PrivateKey:
    kdf = HKDF(SHA256(), _SEED_BYTES, salt=None, info=f"curvecall {role}".encode())
    return Ed25519PrivateKey.from_private_bytes(kdf.derive(key))


def _certificate(key: bytes, role: str) -> x509.Certificate:
    """The same bytes at both ends, as Ed25519 signs without chance. It is valid on any clock."""
    private_key = _private_key(key, role)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, role)])
    unsigned = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=private_key.public_key(),
        serial_number=1,
        not_valid_before=datetime(1970, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    )
    return unsigned.sign(private_key, algorithm=None)
