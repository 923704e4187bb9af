"""The protections that an experiment asks for: each a suite, with its curve and engine."""

from curvecall_analysis.format.manifest import Arm, CurveParameters
from curvecall_analysis.format.settings import Settings

from .._jvm.catalogue import Curve, Protection, Suite, admit, catalogue
from .curves import flat, usable_curves


def choose_protections(settings: Settings, *, as_spelled: bool = True) -> dict[Protection, Arm]:
    """Every combination, once. Each comes with its arm, which `arm_on` gives media and a link."""
    suites = {spelled: catalogue().suite(spelled) for spelled in settings.suite}
    admit(suites.values(), allow_weak=settings.allow_weak)
    curves = usable_curves(settings.curve, allow_weak=settings.allow_weak)
    pairs = catalogue().curve_engine_pairs(curves, settings.engine)
    unused = catalogue().unused
    chosen: dict[Protection, Arm] = {}
    for spelled, suite in suites.items():
        for curve, engine in pairs if suite.uses_curve else [(None, unused)]:
            reference = curve.reference if curve else unused
            arm = _arm(spelled if as_spelled else suite.name, suite, curve, engine)
            chosen.setdefault(Protection(suite=suite.name, curve=reference, engine=engine), arm)
    return chosen


def arm_on(arm: Arm, media: str, link: str) -> Arm:
    label = "/".join([arm.label, media, link, *(["control"] if arm.control else [])])
    return arm.model_copy(update={"label": label, "media": media, "link": link})


def _arm(name: str, suite: Suite, curve: Curve | None, engine: str) -> Arm:
    library = suite.library
    return Arm(
        label=f"{curve.name}/{name}/{engine}" if curve else name,
        curve=curve.name if curve else library.curve if library else catalogue().unused,
        suite=name,
        engine=library.engine if library else engine,
        library=library.name if library else None,
        media="",
        link="",
        constant_time=catalogue().constant_time(engine),
        curve_parameters=CurveParameters(**flat(curve)) if curve and curve.from_file else None,
        weak=suite.weak or bool(curve and curve.weak),
        warnings=(*(curve.warnings if curve else ()), *suite.warnings),
    )
