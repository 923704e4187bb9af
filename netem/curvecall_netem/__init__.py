"""Describes links, and shapes them with tc. It serves the runner, and is not a stable interface.

Import `reference_model` and `recordings` by their own names: they load NumPy,
which most commands do not need.
"""

from ._errors import LinkError
from ._forward import forwarding
from ._link import Link, Profile, built_in_profiles
from ._namespaces import CLIENT_ADDRESS, SERVER_ADDRESS, three_namespaces
from ._parse import RATE_UNITS, TIME_UNITS, starts_like_netem
from ._shape import Shape, chance_header_bytes, header_bytes
from ._system import Network
from ._tc import check_netem, remove_shaping, shaping

__all__ = [
    "CLIENT_ADDRESS", "RATE_UNITS", "SERVER_ADDRESS", "TIME_UNITS", "Link", "LinkError", "Network",
    "Profile", "Shape", "built_in_profiles", "chance_header_bytes", "check_netem", "forwarding",
    "header_bytes", "remove_shaping", "shaping", "starts_like_netem", "three_namespaces",
]  # fmt: skip
