"""Reading a shell command that an agent ran: which programs, and whose exit code it gave."""

import re
from typing import NamedTuple

_HERE_DOCUMENT = re.compile(
    r"(?<!<)<<-? *(['\"]?)([^\W\d]\w*)\1(.*)\n(?:.*\n)*?(?:[ \t]*\2$|.*\Z)", re.MULTILINE
)
_IN_A_SHELL = re.compile(r"\s*(?:\S*/)?(?:ba|z)?sh -l?c (['\"])((?:(?!\1).)*)\1\s*", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<redirect>\d*>&\d+|&?\d*>>?)|(?P<operator>&&|\|\||\|&|[|;&\n])|\#.*"""
    r"""|(?P<word>(?:[^\s|;&()<>'"\\]++|\\.|'[^']*'|"(?:[^"\\]++|\\.|\\\n)*+")++)"""
)
# What comes before a program without changing what it is or its exit code.
_PREFIX = re.compile(
    r"(?:\w+=\S* |[{!] |(?:env|time|sudo|nice|command|exec|xvfb-run|cross-env|npx|bunx|uvx)"
    r"(?: -\S+)* |timeout(?: -\S+)* \d\S* |(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|conda|coverage)"
    r" run(?: --(?:with|extra|group|python|project|directory) \S+| -\S+)* "
    r"|(?:bundle|pnpm|npm|yarn) exec (?:-- )?|(?:python[\d.]*|py)(?: -[uBWX]\S*)* -m )"
)
_SETUP = frozenset(("cd", "pushd", "export", "source", ".", "set", "unset", "echo"))
_READERS = re.compile(
    r"(?:cat|ls|head|tail|rg|grep|find|fd|wc|nl|tree|pwd|stat|file|sed|awk|jq|sort|uniq|cut|diff"
    r"|which|git (?:status|log|diff|show|blame|grep|ls-files|branch))(?: |$)"
)
_EDITORS = re.compile(
    r"(?:sed|perl) (?:\S+ )*?(?:-[a-zA-Z]*i|--in-place)|(?:patch|apply_patch)(?: |$)"
    r"|git (?:apply|am|restore|revert|merge|rebase|pull|cherry-pick|stash(?! list| show)"
    r"|reset --hard|checkout (?:\S+ )?--)(?: |$)"
)
# Without quotes, and such that a space always parts two words.
_PLAIN_WORD = str.maketrans(" \t\n", "___", "'\"")
_SCRATCH = re.compile(r"/dev/|/tmp/|/var/|\$TMP|.*\.(?:log|out)$")
_GIT_OPTIONS = re.compile(r"^git(?: -[Cc] \S+| --\S+)+")


class Step(NamedTuple):
    """One program in a command."""

    text: str  # with its arguments, without quotes, its folder or what only starts it
    directory: str  # where `cd` and `git -C` have led, relative to the session's
    writes_to: tuple[str, ...]
    then: str  # the operator after it

    @property
    def program(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def edits(self) -> bool:
        targets = self.writes_to if self.program in ("cat", "echo", "printf") else ()
        return bool(_EDITORS.match(self.text)) or any(not _SCRATCH.match(t) for t in targets)


def steps_of(command: str) -> list[Step]:
    command = command.replace("\\\n", " ")
    if inner := _IN_A_SHELL.fullmatch(command):
        command = inner[2]
    if "<<" in command:
        command = _HERE_DOCUMENT.sub(r"\3", command)
    steps: list[Step] = []
    words: list[str] = []
    targets: list[str] = []
    directory, redirected = "", False
    for token in _TOKEN.finditer(command + "\n"):
        if token["word"]:
            (targets if redirected else words).append(token["word"].translate(_PLAIN_WORD))
        redirected = bool(token["redirect"]) and token["redirect"].endswith(">")
        if token["operator"] and words:
            if words[0] in ("cd", "pushd") and words[1:]:
                directory = _joined(directory, words[-1])
            own = words[words.index("-C") + 1] if words[0] == "git" and "-C" in words[:-1] else ""
            steps.append(
                Step(_bare(words), _joined(directory, own), tuple(targets), token["operator"])
            )
            words, targets = [], []
    return steps


def only_reads(steps: list[Step]) -> bool:
    return all(step.program in _SETUP or _READERS.match(step.text) for step in steps)


def success_proves(steps: list[Step], index: int) -> bool:
    """Whether exit code 0 for the whole command shows that this step ran and succeeded."""
    operators = [step.then for step in steps[index:-1]]
    allowed = ("&&", "|") if any("pipefail" in step.text for step in steps[:index]) else ("&&",)
    maybe_skipped = index > 0 and steps[index - 1].then == "||"
    return (
        all(then in allowed for then in operators) and steps[-1].then != "&" and not maybe_skipped
    )


def failure_proves(steps: list[Step], index: int) -> bool:
    """Whether another exit code can only have come from this step."""
    start = index
    while start and steps[start - 1].then == "&&":
        start -= 1
    others = steps[start:index] + steps[index + 1 :]
    return success_proves(steps, index) and all(step.program in _SETUP for step in others)


def _bare(words: list[str]) -> str:
    text = " ".join(words) + " "
    while True:
        program, _, rest = text.partition(" ")
        if "=" not in program:
            text = program.replace("\\", "/").rpartition("/")[2].removesuffix(".exe") + " " + rest
        if not (prefix := _PREFIX.match(text)):
            return _GIT_OPTIONS.sub("git", text.rstrip())
        text = text[prefix.end() :]


def _joined(directory: str, below: str) -> str:
    is_whole = below.startswith(("/", "~")) or below[1:2] == ":"
    return below if is_whole or not directory else f"{directory}/{below}"
