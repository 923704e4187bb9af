"""The rules of docs/architecture.md that import-linter cannot state."""

import ast

import pytest
from product import ROOT

PACKAGES = sorted(path.parent for path in ROOT.glob("*/curvecall*/__init__.py"))
ROOMS = sorted(
    {file.parent for package in PACKAGES for file in package.rglob("*.py")},
)
MOST_FILES = 14


def test_all_four_packages_are_checked():
    assert len(PACKAGES) == 4


@pytest.mark.parametrize("room", ROOMS, ids=lambda room: str(room.relative_to(ROOT)))
def test_a_room_is_small_and_says_what_belongs_there(room):
    assert ast.get_docstring(ast.parse((room / "__init__.py").read_text()))
    assert len(list(room.glob("*.py"))) - 1 <= MOST_FILES


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_no_private_name_is_imported_from_another_package(package):
    imported = [
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for file in package.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    others = tuple(f"{other.name}." for other in PACKAGES if other != package)
    assert [name for name in imported if name.startswith(others) and "._" in name] == []
