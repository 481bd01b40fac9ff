"""The tool calls in a code-mode script, as far as they can be read without running it."""

import json
import re
from contextlib import suppress

_LONGEST_SCRIPT = 200_000
_MOST_CALLS = 30
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_STATEMENT = re.compile(
    rf"\b(?:const|let|var)\s+(?P<name>\w+)\s*=\s*(?P<value>{_STRING})\s*[;\n]"
    rf"|\btools\.(?P<tool>\w+)\(|{_STRING}|//[^\n]*",
    re.DOTALL,
)
_TOKEN = re.compile(rf"\s*({_STRING}|[\w$.+-]+|[\[\]{{}}:,)])", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def calls_in(script: str) -> list[tuple[str, object]]:
    """Each tool with its argument, up to the first whose argument is computed."""
    calls: list[tuple[str, object]] = []
    constants: dict[str, str] = {}
    with suppress(ValueError, RecursionError):
        for found in _STATEMENT.finditer(script[:_LONGEST_SCRIPT]):
            if found["name"]:
                constants[found["name"]] = found["value"]
            elif found["tool"] and len(calls) < _MOST_CALLS:
                calls.append((found["tool"], _argument(script, found.end(), constants)))
    return calls


def _argument(script: str, position: int, constants: dict[str, str]) -> object:
    """Rewrite a JavaScript literal as JSON."""
    tokens: list[str] = []
    while (found := _TOKEN.match(script, position)) and found[1] != ")":
        token, position = found[1], found.end()
        if token in ("}", "]") and tokens[-1:] == [","]:
            tokens.pop()
        elif token == ":" and tokens and tokens[-1].isidentifier():
            tokens[-1] = f'"{tokens[-1]}"'
        tokens.append(token)
    if not found:
        raise ValueError("not a literal")
    tokens = [constants.get(token, token) for token in tokens]
    return json.loads(" ".join(map(_as_json, tokens)) or "{}")


def _as_json(token: str) -> str:
    if token[0] not in "\"'`":
        return token
    if token[0] == "`" and "${" in token:
        raise ValueError("a template")
    text = _ESCAPE.sub(lambda found: _unescape(found[1]), token[1:-1])
    # Escapes give an emoji as two halves.
    return json.dumps(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _unescape(code: str) -> str:
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
