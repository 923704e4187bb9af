"""Describes links, and shapes them with tc. It serves the runner, and is not a stable interface.

Import `reference_model` by its own name: it loads NumPy, which most commands do not need.
"""

from ._errors import LinkError
from ._forward import forwarding
from ._link import Link, Profile, built_in_profiles
from ._namespaces import CLIENT_ADDRESS, SERVER_ADDRESS, three_namespaces
from ._parse import starts_like_netem
from ._shape import Shape, header_bytes
from ._system import Network
from ._tc import check_netem, remove_shaping, shaping

__all__ = [
    "CLIENT_ADDRESS", "SERVER_ADDRESS", "Link", "LinkError", "Network", "Profile", "Shape",
    "built_in_profiles", "check_netem", "forwarding", "header_bytes", "remove_shaping", "shaping",
    "starts_like_netem", "three_namespaces",
]  # fmt: skip
