"""The curves, suites and engines. Java defines them, and the build writes them beside the jars.

Java itself is asked only about a suite's options, and about what it can do on this host.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal

from pydantic import BaseModel

from curvecall_analysis.format.manifest import Algorithms, Arm, CurveFacts

from .._common.console import say
from .._common.errors import BadInput, choose
from .._common.installation import JARS
from .launch import ask_tool
from .plugins import is_reference, plugins_in

BEST = "best"
NATIVE = "native"
TUNED = "tuned"
STACKED = "+"  # between the layers of a suite
FILE_KEYS = {"name", "p", "a", "b", "n", "h", "gx", "gy", "field", "montgomery_a"}


class Curve(BaseModel, frozen=True):
    name: str
    p: str = ""
    a: str = ""
    b: str = ""
    n: str = ""
    h: str = ""
    gx: str = ""
    gy: str = ""
    field: Literal["prime", "binary"] = "prime"  # if binary, p has the bits of its polynomial
    bits: int = 0
    montgomery_a: str | None = None  # of a curve of RFC 7748, whose points are x alone
    security_bits: int = 0
    key_bytes: int = 0
    prime_form: str = ""
    models: dict[str, str] = {}  # by engine
    aliases: list[str] = []
    engines: list[str]  # fastest first, whether or not this host can run them
    invalid: str | None = None  # the check that it fails
    warnings: tuple[str, ...] = ()
    weak: bool = False  # valid, but broken by a known attack
    ephemeral: bool = False  # then its numbers are only those of an example
    from_file: bool = False

    @property
    def reference(self) -> str:
        """What Java takes: the name of a built-in curve, or else all its numbers."""
        if not self.from_file:
            return self.name
        return self.model_dump_json(include=FILE_KEYS, exclude_none=True)

    def facts_in(self, suite: "Suite", engine: str) -> CurveFacts:
        return CurveFacts(
            security_bits=self.security_bits,
            prime=self.prime_form,
            model=self.models.get(engine, "unknown"),
            key_bytes=self.key_bytes,
            has_fast_code=NATIVE in self.engines,
            seals_packets=suite.uses_curve_for_packets,
        )


class SuiteOption(BaseModel, frozen=True):
    name: str
    values: str
    standard: str

    @property
    def is_numeric(self) -> bool:
        return " to " in self.values


class Library(BaseModel, frozen=True):
    name: str
    engine: str
    curve: str


class Suite(BaseModel, frozen=True):
    name: str
    description: str
    algorithms: Algorithms | None  # None if it protects nothing
    uses_curve: bool
    uses_curve_for_packets: bool  # and not only for the handshake
    library: Library | None  # whose public-key code it runs in place of an engine
    overhead_bytes: int  # on 160 bytes and the first curve
    protects: str
    does_not_protect: str
    encrypts: bool
    forwarding: Literal["SEALED_FOR_EACH", "SEALED_ONCE", "HOP_BY_HOP"]  # in a conference
    in_band: bool  # its handshake runs on the media's path
    weak: bool
    warnings: tuple[str, ...]
    options: list[SuiteOption]


def admit(choices: Iterable[Curve | Suite | Arm], *, allow_weak: bool) -> None:
    """Refuses the insecure unless they are allowed, and prints every warning."""
    warnings: dict[str, None] = {}
    for choice in choices:
        if choice.weak and not allow_weak:
            raise BadInput(f"{choice.warnings[0]}; --allow-weak uses it all the same")
        warnings |= dict.fromkeys(choice.warnings)
    for warning in warnings:
        say(f"warning: {warning}")


class JavaHere(BaseModel, frozen=True):
    obstacles: dict[str, str]  # why this host cannot run an engine
    paths: dict[str, str]  # which copy of the C code an engine runs here
    versions: dict[str, str]


class Engine(BaseModel, frozen=True):
    name: str
    constant_time: bool
    use: Literal["default", "best", "named", "forced_path"]  # see Engine.Use in Java

    @property
    def obstacle(self) -> str | None:
        is_plain_java = self.use == "default"
        return None if is_plain_java else java_here().obstacles.get(self.name)


class Protection(BaseModel, frozen=True, extra="forbid"):
    """A suite with its curve and engine, in the catalogue's own spelling.

    The curve is a `Curve.reference`.
    """

    suite: str
    curve: str
    engine: str


class Catalogue(BaseModel, frozen=True):
    curves: list[Curve]
    ephemeral_curves: list[Curve]
    suites: list[Suite]
    engines: list[Engine]  # fastest first
    protocol: int  # its version
    min_mtu: int
    most_parties: int
    unused: str  # stands for the curve and engine of a suite that has none
    jpeg_side_unit: int
    jpeg_max_side: int
    jpeg_min_payload: int

    @property
    def unprotected(self) -> Protection:
        return Protection(suite="none", curve=self.unused, engine=self.unused)

    def curve(self, spelled: str) -> Curve:
        ephemeral = (each.model_copy(update={"ephemeral": True}) for each in self.ephemeral_curves)
        curves = {curve.name: curve for curve in (*self.curves, *ephemeral)}
        aliases = {alias: curve.name for curve in self.curves for alias in curve.aliases}
        return curves[choose("curve", spelled, curves, aliases)]

    def suite(self, spelled: str) -> Suite:
        suites = {suite.name: suite for suite in self.suites}
        layers = (layer.partition(":") for layer in spelled.split(STACKED))
        name = STACKED.join(
            _choose("suite", family, suites) + colon + options for family, colon, options in layers
        )
        return suites.get(name) or _ask_about_suite(name)

    def engine(self, name: str) -> Engine:
        return next(each for each in self.engines if each.name == name)

    def usable_engines(self, curve: Curve) -> list[str]:
        """Those that this host can run, fastest first, without the forced paths."""
        engines = map(self.engine, curve.engines)
        return [each.name for each in engines if not each.obstacle and each.use != "forced_path"]

    def curve_engine_pairs(
        self, curves: Sequence[Curve], engines: Sequence[str]
    ) -> list[tuple[Curve, str]]:
        names = [engine.name for engine in self.engines]
        chosen = [_choose("engine", spelled, [*names, BEST]) for spelled in engines]
        asked = [(curve, engine) for engine in chosen for curve in curves]
        pairs = {}
        for curve, engine in asked or [(each, self._default(each, curves)) for each in curves]:
            used = self._engine_for(curve, engine)
            pairs[curve.name, used] = (curve, used)
        return list(pairs.values())

    def plain_engine(self, curves: Sequence[Curve]) -> str:
        """The fastest in plain Java that all the curves share."""
        plain = (engine.name for engine in self.engines if engine.use == "default")
        return next(name for name in plain if all(name in curve.engines for curve in curves))

    def _default(self, curve: Curve, among: Sequence[Curve]) -> str:
        """`tuned` is the same on every host. A curve without `native` leaves the others on it."""
        plain = self.plain_engine(among)
        return NATIVE if plain != TUNED and NATIVE in self.usable_engines(curve) else plain

    def _engine_for(self, curve: Curve, asked: str) -> str:
        if asked == BEST:
            usable = self.usable_engines(curve)
            return next(name for name in usable if self.engine(name).use != "named")
        for plugin in plugins_in(asked):
            if not plugin.check_on(curve.reference):
                raise BadInput(
                    f"the library {plugin.path} has no {curve.name}; --curve takes its curves: "
                    f"{', '.join(plugin.curves)}"
                )
            return asked
        if asked not in curve.engines:
            others = ", ".join(self.usable_engines(curve))
            raise BadInput(f"{curve.name} has no {asked} engine; it has: {others}")
        if obstacle := self.engine(asked).obstacle:
            raise BadInput(f"the {asked} engine cannot run here: {obstacle}")
        return asked

    def constant_time(self, engine: str) -> bool | None:
        """None for the engine of a suite that has none, and for a user's library."""
        return next((each.constant_time for each in self.engines if each.name == engine), None)


def _choose(kind: str, spelled: str, names: Iterable[str]) -> str:
    """A library that has been loaded stands beside our own names."""
    return spelled if is_reference(spelled) else choose(kind, spelled, names)


@cache
def _ask_about_suite(name: str) -> Suite:
    suite = Suite(**ask_tool("suite", name))
    in_clear = {each.reference for each in plugins_in(name) if not each.encrypts}
    layers = suite.name.split(STACKED)
    if layers[0] not in in_clear:
        return suite
    # Then a server can read the media, and anyone can unless an outer layer hides it.
    facts = {"forwarding": "HOP_BY_HOP", "encrypts": layers[-1] not in in_clear}
    return suite.model_copy(update=facts)


@cache
def java_here() -> JavaHere:
    return JavaHere(**ask_tool("host"))


@cache
def catalogue() -> Catalogue:
    if not (file := JARS / "catalogue.json").exists():
        raise BadInput("the jars are not built: start with ./curvecall, which builds them")
    return Catalogue.model_validate_json(file.read_bytes())
