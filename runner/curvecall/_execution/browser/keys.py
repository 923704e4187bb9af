"""What the page's ciphers are made from. The keys stand for those that signalling would carry."""

import secrets
from base64 import b64encode
from typing import Any

from ..._jvm.launch import ask_tool

Spec = dict[str, Any]  # see ciphers.js; bytes are in base 64

_SECRET_BYTES = 32  # as our Java's key exchanges give
_WARMUP_FRAMES = 200


def cipher_specs(layer: str, curve: str, warms_up: bool = True) -> tuple[Spec, Spec]:
    """Fresh specs for a sealer and its opener.

    They serve one sealer only: two of SFrame's with one key would use the same nonces.
    """
    common = {"layer": layer, "warmup_frames": _WARMUP_FRAMES if warms_up else 0}
    secret = b64encode(secrets.token_bytes(_SECRET_BYTES)).decode()
    if layer == "sframe":
        return common | {"base_key": secret}, common | {"base_key": secret}
    if layer != "ecies":
        raise ValueError(f"the page has no cipher {layer}")
    opener = common | ask_tool("browser-keys", curve)
    opener |= {"call_secret": secret, "wasm": "engine.wasm"}
    sealer = {name: value for name, value in opener.items() if name != "private_key"}
    return sealer, opener
