"""The protections that an experiment asks for: each a suite, with its curve and engine."""

from collections.abc import Iterator, Mapping
from itertools import filterfalse
from typing import NamedTuple

from curvecall_analysis.format.manifest import Arm, Commands, CurveParameters
from curvecall_analysis.format.named_arm import NamedArm
from curvecall_analysis.format.settings import Settings

from .._common.errors import BadInput
from .._jvm.catalogue import Curve, Protection, Suite, admit, catalogue
from .._jvm.plugins import with_paths
from .browser.settings import for_a_browser
from .curves import flat, named_curve, the_only, valid_curves
from .own_code.commands import commands_of
from .own_code.libraries import Libraries
from .own_code.permission import is_library


class _Choice(NamedTuple):
    spelled: str  # the suite, as the user wrote it
    suite: Suite
    curve: Curve | None
    engine: str
    title: str | None = None
    commands: Commands | None = None


def refuse_unknown_names(settings: Settings) -> None:
    """A quick check, ahead of the full one. It reads no file, as that may be a pipe."""
    settings = for_a_browser(settings)
    for arm in settings.arm:
        if (is_library(arm.suite) or _suite_of(arm).uses_curve) and arm.curve:
            named_curve(arm.curve)
    if not settings.arm:
        for spelled in filterfalse(is_library, settings.suite):
            catalogue().suite(spelled)
        for spelled in settings.curve:
            named_curve(spelled)


def choose_protections(settings: Settings, *, as_spelled: bool = True) -> dict[Protection, Arm]:
    """For a command that has no sweep."""
    asked = arms_asked_for(settings, as_spelled=as_spelled)
    arms = admitted(asked, allow_weak=settings.allow_weak)
    return {protection: arm for arm, protection in arms.items()}


def admitted(arms: Mapping[Arm, Protection], *, allow_weak: bool) -> dict[Arm, Protection]:
    """The check that every arm passes, on the suite that it really runs, swept option and all.

    Each arm comes back with that suite's algorithms and weaknesses.
    """
    suites = {arm: catalogue().suite(protection.suite) for arm, protection in arms.items()}
    admit([*suites.values(), *arms], allow_weak=allow_weak)
    return {_with_suite(arm, suites[arm]): protection for arm, protection in arms.items()}


def _with_suite(arm: Arm, suite: Suite) -> Arm:
    facts = {
        "algorithms": suite.algorithms,
        "weak": arm.weak or suite.weak,
        "warnings": tuple(dict.fromkeys((*arm.warnings, *suite.warnings))),
    }
    return arm.model_copy(update=facts)


def arms_asked_for(settings: Settings, *, as_spelled: bool = True) -> dict[Arm, Protection]:
    """Each protection once. The arms have no media or link yet, and are not yet `admitted`."""
    chosen: dict[Protection | Commands, tuple[Arm, Protection]] = {}
    libraries = Libraries(settings)
    for choice in (_named if settings.arm else _combined)(_referring(settings, libraries)):
        spelled, suite, curve, engine, title, commands = choice
        reference = curve.reference if curve else catalogue().unused
        protection = Protection(suite=suite.name, curve=reference, engine=engine)
        name = libraries.shown(spelled if as_spelled else suite.name)
        arm = _arm(name, suite, curve, libraries.shown(engine))
        plugins = libraries.records(protection)
        warnings = (*arm.warnings, *(warning for own in plugins for warning in own.warnings))
        arm = arm.model_copy(update={"title": title, "plugins": plugins, "warnings": warnings})
        if commands:
            arm = arm.model_copy(update={"label": title, "commands": commands})
        if settings.arm and (commands or protection) in chosen:
            raise BadInput(f"the arm {arm.label} comes twice; --control runs the first arm twice")
        for other, _ in chosen.values() if settings.arm else ():
            if arm.label == other.label or (title and title == other.title):
                raise BadInput(f"two arms have the label {title or arm.label!r}")
        chosen.setdefault(commands or protection, (arm, protection))
    return dict(chosen.values())


def _referring(settings: Settings, libraries: Libraries) -> Settings:
    """With a reference in place of each library's path."""
    arms = [
        arm._replace(suite=libraries.suite(arm.suite), engine=libraries.engine(arm.engine))
        for arm in settings.arm
    ]
    suites = [libraries.suite(entry) for entry in settings.suite]
    engines = [libraries.engine(entry) for entry in settings.engine]
    return settings.model_copy(update={"arm": arms, "suite": suites, "engine": engines})


def in_plain_java(settings: Settings) -> list[str]:
    """The value of `engine` that gives the default of a host without the native engine."""
    unnamed = [arm.curve for arm in settings.arm if arm.curve and not arm.engine]
    return [catalogue().plain_engine(valid_curves(unnamed if settings.arm else settings.curve))]


def arm_on(arm: Arm, media: str, link: str) -> Arm:
    ending = [arm.point.key if arm.point else None, "control" if arm.control else None]
    label = "/".join([arm.label, media, link, *filter(None, ending)])
    return arm.model_copy(update={"label": label, "media": media, "link": link})


def _combined(settings: Settings) -> Iterator[_Choice]:
    suites = {spelled: catalogue().suite(spelled) for spelled in settings.suite}
    curves = valid_curves(settings.curve)
    pairs = catalogue().curve_engine_pairs(curves, settings.engine)
    for spelled, suite in suites.items():
        for curve, engine in pairs if suite.uses_curve else [(None, catalogue().unused)]:
            yield _Choice(spelled, suite, curve, engine)


def _named(settings: Settings) -> Iterator[_Choice]:
    """Arms that name no engine share one, as they would in lists."""
    named = settings.arm
    suites = {arm.suite: _suite_of(arm) for arm in named}
    if len(settings.engine) > 1:
        raise BadInput("arms by name take one engine for those that name none, not a list")
    on_curves = [arm for arm in named if suites[arm.suite].uses_curve]
    for arm in on_curves:
        if not arm.curve:
            spelled = with_paths(arm.suite)
            raise BadInput(f"the arm {spelled!r} needs a curve, as in {spelled}@P-256")
    curves = {arm.curve: the_only(valid_curves([arm.curve]), fixed=False) for arm in on_curves}
    unnamed = [curves[arm.curve] for arm in on_curves if not arm.engine]
    shared = {c.name: e for c, e in catalogue().curve_engine_pairs(unnamed, settings.engine)}
    for arm in named:
        curve, engine = None, catalogue().unused
        if arm in on_curves:
            asked = arm.engine or shared[curves[arm.curve].name]
            [(curve, engine)] = catalogue().curve_engine_pairs([curves[arm.curve]], [asked])
        title = arm.label or None
        yield _Choice(arm.suite, suites[arm.suite], curve, engine, title, commands_of(arm))


def _suite_of(arm: NamedArm) -> Suite:
    """We add nothing to the packets of the user's own programs."""
    return catalogue().suite(catalogue().unprotected.suite if arm.server_command else arm.suite)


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
        curve_facts=curve.facts_in(suite, engine) if curve else None,
        in_band=suite.in_band,
        hop_by_hop=suite.forwarding == "HOP_BY_HOP",
        weak=bool(curve and curve.weak),
        warnings=curve.warnings if curve else (),
    )
