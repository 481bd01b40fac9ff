"""What MicroPython's `const` does, but across modules and in source that CPython runs too.

A module's UPPER_CASE integers and booleans are written out where they are used, so that their
names take none of a board's heap and none of its time. Every line keeps its number.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache

_CONSTANT = re.compile(r"_?[A-Z][A-Z0-9_]*")
_Edit = tuple[ast.stmt | ast.expr, str]


def with_constants_inlined(
    sources: Mapping[str, bytes], panel: Mapping[str, bool] | None = None
) -> dict[str, bytes]:
    """`sources` are all the modules of a program, by their dotted names.

    `panel` gives the attributes of any `panel` that are the same in every rotation. Written out,
    they let the compiler drop the code for other kinds of panel.
    """
    facts = {f"panel.{name}": value for name, value in (panel or {}).items()}
    kept = _kept_names(sources)

    @cache
    def constants(module: str) -> dict[str, int]:
        found: dict[str, int] = {}
        tree = parsed(sources.get(module, b""))
        for node in _nodes(sources.get(module, b"")):
            if isinstance(node, ast.ImportFrom):
                wanted = [alias for alias in node.names if _CONSTANT.fullmatch(alias.name)]
                theirs = constants(node.module or "") if wanted else {}
                found |= {
                    _alias(alias): theirs[alias.name] for alias in wanted if alias.name in theirs
                }
        for statement in tree.body:
            found |= _defined(statement, found)
        bound = Counter(_bound(sources.get(module, b"")))
        return {name: value for name, value in found.items() if bound[name] == 1}

    def inlined(module: str, source: bytes) -> bytes:
        values = {name: value for name, value in constants(module).items() if name not in kept}
        return _inlined(source, tuple((values | facts).items()))

    return {module: inlined(module, source) for module, source in sources.items()}


def _kept_names(sources: Mapping[str, bytes]) -> set[str]:
    """Constants that some module still needs at run time, so that all must keep them."""
    kept = {name for source in sources.values() for name in _looked_up(source)}
    imported = []
    for source in sources.values():
        bound = Counter(_bound(source))
        imports = (node for node in _nodes(source) if isinstance(node, ast.ImportFrom))
        for alias in (alias for node in imports for alias in node.names):
            imported.append(alias)
            if bound[_alias(alias)] > 1:
                kept.add(alias.name)
    while renamed := {alias.name for alias in imported if alias.asname in kept} - kept:
        kept |= renamed
    return kept


@cache
def parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


@cache
def _nodes(source: bytes) -> list[ast.AST]:
    kinds = (ast.ImportFrom, ast.Name, ast.arg, ast.Attribute, ast.Constant, ast.JoinedStr)
    binders = (ast.Import, ast.FunctionDef, ast.ClassDef, ast.ExceptHandler)
    return [node for node in ast.walk(parsed(source)) if isinstance(node, kinds + binders)]


def _alias(imported: ast.alias) -> str:
    return imported.asname or imported.name


def _bound(source: bytes) -> Iterator[str]:
    for node in _nodes(source):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.ImportFrom | ast.Import):
            yield from map(_alias, node.names)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            yield node.name


def _looked_up(source: bytes) -> Iterator[str]:
    """Names that must stay: attributes, strings, and those inside an f-string."""
    for node in _nodes(source):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.JoinedStr):  # Python 3.11 does not know their positions
            yield from (part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def _targets(statement: ast.stmt) -> list[str]:
    """The names that it assigns, if it is an assignment to constants alone."""
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
        return []
    target = statement.targets[0]
    parts = target.elts if isinstance(target, ast.Tuple) else [target]
    names = [part.id if isinstance(part, ast.Name) else "" for part in parts]
    return names if all(map(_CONSTANT.fullmatch, names)) else []


def _defined(statement: ast.stmt, known: dict[str, int]) -> dict[str, int]:
    names = _targets(statement)
    if not names:
        return {}
    assert isinstance(statement, ast.Assign)
    code = compile(ast.Expression(statement.value), "<constant>", "eval")
    try:
        value = eval(code, {"__builtins__": {"const": lambda it: it, "range": range}, **known})
    except NameError:  # it is known only on the board
        return {}
    values = list(value) if isinstance(statement.targets[0], ast.Tuple) else [value]
    whole = all(isinstance(item, int) for item in values)
    return dict(zip(names, values, strict=True)) if whole else {}


@cache
def _inlined(source: bytes, constants: tuple[tuple[str, int], ...]) -> bytes:
    lines = source.split(b"\n")
    edits = _edits(parsed(source), dict(constants))
    for node, text in sorted(edits, key=lambda edit: (-edit[0].lineno, -edit[0].col_offset)):
        first, last = node.lineno - 1, node.end_lineno or node.lineno
        line = lines[first][: node.col_offset] + text.encode()
        line += lines[last - 1][node.end_col_offset :]
        lines[first:last] = [line] + [b""] * (last - first - 1)
    return b"\n".join(lines)


def _panel_attribute(node: ast.AST) -> str:
    match node:
        case ast.Attribute(
            value=ast.Name(id="panel") | ast.Attribute(attr="panel" | "_panel"), ctx=ast.Load()
        ):
            return f"panel.{node.attr}"
    return ""


def _edits(node: ast.AST, values: dict[str, int]) -> Iterator[_Edit]:
    if isinstance(node, ast.JoinedStr):
        return
    if isinstance(node, ast.ImportFrom):
        rest = [alias for alias in node.names if _alias(alias) not in values]
        if len(rest) < len(node.names):
            yield node, ast.unparse(ast.ImportFrom(node.module, rest, 0)) if rest else "pass"
    elif isinstance(node, ast.Assign) and values.keys() >= set(_targets(node) or [""]):
        yield node, "pass"
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in values:
        yield node, f"({values[node.id]})"
    elif (fact := _panel_attribute(node)) in values:
        assert isinstance(node, ast.expr)
        yield node, f"({values[fact]})"
    else:
        for child in ast.iter_child_nodes(node):
            yield from _edits(child, values)
