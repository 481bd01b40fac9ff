"""Refuses source whose meaning would change when constants are inlined and names shortened."""

import ast
from collections.abc import Iterator, Mapping

from sidelight.boards.constants import parsed
from sidelight.errors import UserError

_NEED_TRUE_NAMES = {"dir", "eval", "exec", "globals", "locals", "namedtuple", "vars"}
_TAKE_A_NAME = {"delattr", "getattr", "hasattr", "setattr"}


def refuse_unsupported(sources: Mapping[str, bytes]) -> None:
    """`sources` are all the modules of a program, by their dotted names."""
    own = {module.partition(".")[0] for module in sources}
    for module, source in sources.items():
        tree = parsed(source)
        imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import))
        built_in = {alias.name for node in imports for alias in node.names} - own
        for line, what in _unsupported(tree, built_in):
            raise UserError(
                f"The optimiser cannot handle {what}, in {module} line {line}. "
                "Rewrite it, or use `flash --no-optimise`."
            )


def _unsupported(node: ast.AST, built_in: set[str]) -> Iterator[tuple[int, str]]:
    match node:
        case ast.ImportFrom(level=level) if level:
            yield node.lineno, "a relative import"
        case ast.ImportFrom(names=[ast.alias(name="*")]):
            yield node.lineno, "import *"
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if (
            name in _NEED_TRUE_NAMES
        ):
            yield node.lineno, f"{name}()"
        case ast.Call(func=ast.Name(id=name), args=[holder, key, *_]) if name in _TAKE_A_NAME:
            if not (isinstance(key, ast.Constant) or _is_module(holder)):
                yield node.lineno, f"{name}() with a computed name"
        case ast.Call(keywords=keywords) if any(keyword.arg is None for keyword in keywords):
            if ast.unparse(node.func).partition(".")[0] not in built_in:
                yield node.lineno, "** in a call"
        case ast.Attribute(attr="__dict__"):
            yield node.lineno, "__dict__"
        case ast.Compare(left=ast.Constant(), ops=[ast.In()], comparators=[ast.Attribute()]):
            return  # a name that is spelled out is never shortened
        case ast.FunctionDef(name="__getattr__"):
            return  # it is given the short name, and passes that on
    for child in ast.iter_child_nodes(node):
        yield from _unsupported(child, built_in)


def _is_module(node: ast.expr) -> bool:
    """Whether it is a package, whose modules keep their names."""
    return ast.unparse(node).startswith(("__import__(", "sys.modules["))
