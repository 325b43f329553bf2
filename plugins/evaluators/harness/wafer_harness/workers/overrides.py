"""Replaces a module's globals as it runs, so that whatever is computed from them follows."""

from __future__ import annotations

import ast
from collections.abc import Mapping


def apply(tree: ast.Module, values: Mapping[str, object]) -> ast.Module:
    """Adds an assignment after each statement at the top that assigns one of the names. No line number changes."""
    body: list[ast.stmt] = []
    for statement in tree.body:
        body.append(statement)
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            continue
        stored = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store)
        for name in sorted(values.keys() & stored):
            assignment = ast.parse(f"{name} = {_read(values[name])!r}").body[0]
            for node in ast.walk(assignment):
                ast.copy_location(node, statement)
            body.append(assignment)
    return ast.Module(body, tree.type_ignores)


def _read(value: object) -> object:
    """A text such as "(8, 8)" stands for that Python value."""
    try:
        return ast.literal_eval(value) if isinstance(value, str) else value
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return value
