"""The combinations of curve, suite and engine that an experiment asks for."""

from dataclasses import dataclass

from curvecall_analysis.format.manifest import Arm, CurveParameters

from .._jvm.catalogue import Curve, Protection, Suite, admit, catalogue
from .curves import flat, usable_curves
from .loading import Experiment


@dataclass(frozen=True)
class Cipher:
    spelled: str  # the suite, as the user wrote it
    suite: Suite
    curve: Curve | None
    engine: str
    control: bool = False

    @property
    def curve_name(self) -> str:
        """The curve that runs, which may be the suite's own."""
        if self.curve:
            return self.curve.name
        return self.suite.library.curve if self.suite.library else catalogue().unused

    @property
    def protection(self) -> Protection:
        curve = self.curve.reference if self.curve else catalogue().unused
        return Protection(suite=self.suite.name, curve=curve, engine=self.engine)

    def arm(self, media: str, link: str) -> Arm:
        curve, library = self.curve, self.suite.library
        cipher = [curve.name, self.spelled, self.engine] if curve else [self.spelled]
        return Arm(
            label="/".join([*cipher, media, link, *(["control"] if self.control else [])]),
            control=self.control,
            curve=self.curve_name,
            suite=self.spelled,
            engine=library.engine if library else self.engine,
            library=library.name if library else None,
            media=media,
            link=link,
            constant_time=catalogue().constant_time(self.engine),
            curve_parameters=CurveParameters(**flat(curve)) if curve and curve.from_file else None,
            weak=self.suite.weak or bool(curve and curve.weak),
            warnings=(*(curve.warnings if curve else ()), *self.suite.warnings),
        )


def choose_ciphers(experiment: Experiment) -> list[Cipher]:
    """Every combination, once. A suite that uses no curve makes one."""
    suites = {spelled: catalogue().suite(spelled) for spelled in experiment.suite}
    admit(suites.values(), allow_weak=experiment.allow_weak)
    curves = usable_curves(experiment.curve, allow_weak=experiment.allow_weak)
    pairs = catalogue().curve_engine_pairs(curves, experiment.engine)
    ciphers: dict[Protection, Cipher] = {}
    for spelled, suite in suites.items():
        for curve, engine in pairs if suite.uses_curve else [(None, catalogue().unused)]:
            cipher = Cipher(spelled, suite, curve, engine)
            ciphers.setdefault(cipher.protection, cipher)
    return list(ciphers.values())
