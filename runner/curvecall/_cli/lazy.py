"""A command whose module is imported only to run it, as importing them all takes a second."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

_FEWEST_TO_GROUP = 25  # options


class GroupedCommand(TyperCommand):
    """If it has many options, its help has them under headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        from curvecall_analysis.format.settings import SETTINGS, Topic  # late, like the commands

        options = self.get_params(ctx)
        if len(options) < _FEWEST_TO_GROUP:
            super().format_options(ctx, formatter)
            return
        records: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        records |= {topic.value: [] for topic in Topic}
        for option in options:
            topic = SETTINGS[option.name].topic if option.name in SETTINGS else Topic.RUNNING
            heading = "Arguments" if option.param_type_name == "argument" else topic.value
            records[heading] += filter(None, [option.get_help_record(ctx)])
        for heading, own in records.items():
            if own:
                with formatter.section(heading):
                    formatter.write_dl(own)


class LazyCommand(TyperCommand):
    def __init__(self, name: str, module: str, function: str | None = None) -> None:
        """The module is in this package. By default, the function has the command's name."""
        super().__init__(name)
        self._module = module
        self._function = function or name

    def load(self) -> Any:
        module = import_module(f".{self._module}", __package__)
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(self.name, cls=GroupedCommand)(getattr(module, self._function))
        return typer.main.get_command(app)

    def make_context(self, *arguments: Any, **options: Any) -> Any:
        """The context holds the real command, so all that follows goes to that one."""
        return self.load().make_context(*arguments, **options)

    def get_short_help_str(self, limit: int = 45) -> str:
        """For the list of commands. It reads the function's docstring from the source."""
        source = Path(__file__).parent.joinpath(*self._module.split(".")).with_suffix(".py")
        for node in ast.parse(source.read_bytes()).body:
            if isinstance(node, ast.FunctionDef) and node.name == self._function:
                self.help = ast.get_docstring(node)
        return super().get_short_help_str(limit)
