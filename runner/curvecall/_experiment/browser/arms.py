"""An arm as a browser runs it."""

from collections.abc import Iterable

from curvecall_analysis.format.manifest import Arm

from ..._common.errors import BadInput
from ..._jvm.catalogue import NATIVE, STACKED, Protection, catalogue
from .settings import SUITES, spelled_out

_GROUPS = "x25519", "x25519-mlkem768"


def layers_in_browser(suite: str) -> tuple[str | None, str | None]:
    """Of a suite as the catalogue spells it: the transform's cipher, and DTLS's group."""
    if suite == catalogue().unprotected.suite:
        return None, None
    *inner, (outer, *options) = (layer.split(":") for layer in suite.split(STACKED))
    given = dict(option.split("=") for option in options)
    group = given.pop("group", _GROUPS[0])
    is_known = inner in ([], [["sframe", "unit=frame"]], [["ecies", "unit=frame"]])
    if not is_known or outer != "dtls-srtp" or given != {"version": "1.3"} or group not in _GROUPS:
        raise BadInput(
            f"a browser cannot run {suite}. It runs {SUITES}, whose only option is "
            f"group={' or '.join(_GROUPS)}"
        )
    return inner[0][0] if inner else None, group


def on_endpoints(
    chosen: Iterable[tuple[Arm, Protection]], endpoints: Iterable[str]
) -> list[tuple[Arm, Protection]]:
    """A browser has one engine, and no curve but ECIES's, so several arms may become one."""
    found: dict[str, tuple[Arm, Protection]] = {}
    pairs = list(chosen)
    for endpoint in endpoints:
        for arm, protection in pairs:
            own = _in_browser(arm, protection) if endpoint == "browser" else arm
            found.setdefault(own.label, (own, protection))
    return list(found.values())


def _in_browser(arm: Arm, protection: Protection) -> Arm:
    if arm.commands:
        raise BadInput("an arm with commands brings its own ends, so leave out --endpoint")
    inner, group = layers_in_browser(protection.suite)
    name = "+".join(filter(None, [inner, "dtls-srtp"])) if group else arm.suite
    name += f":group={group}" if group not in (None, _GROUPS[0]) else ""
    changes: dict[str, object] = {"endpoint": "browser", "suite": name, "constant_time": None}
    if inner == "ecies":
        if any(arm.curve == each.name for each in catalogue().ephemeral_curves):
            raise BadInput(
                f"a browser makes no new curve for each call, so it cannot run {arm.curve}"
            )
        if not arm.curve_facts or not arm.curve_facts.has_fast_code:
            raise BadInput(f"a browser runs only the curves of {NATIVE}, and not {arm.curve}")
        changes |= {"engine": "wasm", "label": f"{arm.curve}/{name}/browser"}
    else:
        changes |= {"label": f"{name}/browser", "curve_parameters": None, "curve_facts": None}
        if group:
            changes |= {"curve": "X25519", "engine": "chromium", "library": "Chromium"}
    return arm.model_copy(update=changes)


def protection_of(arm: Arm, curve: str) -> Protection:
    """For an arm of a resumed run. Only the sizes of its media's packets need the engine."""
    suite = catalogue().suite(spelled_out(arm.suite))
    if not suite.uses_curve:
        return catalogue().unprotected.model_copy(update={"suite": suite.name})
    return Protection(suite=suite.name, curve=curve, engine="generic")
