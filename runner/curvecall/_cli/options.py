"""Makes the flags of the settings from their declarations."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from curvecall_analysis.format.settings import (
    SETTINGS,
    Settings,
    default_of,
    flag_of,
    is_list,
    settings_of,
)


def takes_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Adds a flag for each of the command's settings, unless it has a parameter of that name.

    The command finds their values in its context's `params`, as None where none was given.
    """
    own = signature(command).parameters
    flags = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=_annotation(name))
        for name in settings_of(command.__name__)
        if name not in own
    ]
    if "suite" in settings_of(command.__name__):
        # It is no setting, so that no file, variable or results folder can give it.
        flags.append(
            Parameter("allow_code", Parameter.KEYWORD_ONLY, default=False, annotation=AllowCode)
        )

    @wraps(command)
    def with_flags(**values: object) -> None:
        command(**{name: values[name] for name in own})

    flags[:0] = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in own.values()]
    with_flags.__signature__ = signature(command).replace(parameters=flags)  # type: ignore[attr-defined]
    return with_flags


def _annotation(name: str) -> object:
    declared: Any = Settings.model_fields[name].annotation
    is_a_number_or_a_word = any(get_origin(each) is Literal for each in get_args(declared))
    if is_list(name) or SETTINGS[name].only_once:
        declared = list[str]
    elif isinstance(default_of(name), str) or is_a_number_or_a_word:
        declared = str  # so that `choose` can forgive a choice's spelling and suggest the nearest
    return Annotated[declared | None, _option(name)]


def _option(name: str) -> Any:
    setting, default = SETTINGS[name], default_of(name)
    if isinstance(default, bool):
        return typer.Option(f"{flag_of(name)}/{flag_of(name, negated=True)}", help=setting.help)
    shown = setting.default_in_help or (",".join(default) if isinstance(default, list) else default)
    text = setting.help if shown in (None, "") else f"{setting.help}  [default: {shown}]".lstrip()
    return typer.Option(flag_of(name), metavar=setting.metavar, help=text)


Names = list[str] | None

# For commands that take a setting or two, and no experiment.
Curves = Annotated[Names, _option("curve")]
Shaper = Annotated[str | None, _option("shaper")]
Seed = Annotated[int | None, _option("seed")]
AllowWeak = Annotated[bool | None, _option("allow_weak")]
Out = Annotated[str | None, _option("out")]
KeyFile = Annotated[str | None, _option("key_file")]

AllowCode = Annotated[
    bool,
    typer.Option(
        "--allow-code", help="Run the commands and libraries that a file or a variable names."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
