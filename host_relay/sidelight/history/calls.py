"""What history keeps of a tool call while it cuts a session: evidence, and none of its text."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sidelight.fleet.events import CallEnded, CallStarted
from sidelight.fleet.model import Outcome, ToolKind
from sidelight.history import git
from sidelight.history.model import ChangedFile
from sidelight.history.runners import TestRun, judge_run, runner_index
from sidelight.history.shell import Step, only_reads, steps_of, success_proves
from sidelight.paths import expand_home
from sidelight.sources.tool_forms import MARK

_COMMIT = re.compile(r"git commit(?= |$)(?!.* --dry-run)")
_COMMIT_LINE = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] ", re.MULTILINE)
_FILE_HEADING = re.compile(
    r"(?:(?:Add|Update|Delete) File: )?(?!\(|\||End of File$|[\w .-]+:( |$))(.+)"
)
_CLOCK_SLACK_SECONDS = 2.0


class CallFacts(Struct, gc=False):
    agent: str
    kind: ToolKind  # a command that only reads or only edits counts as that
    started: float
    ended: float | None = None
    allowed: float | None = None  # when it began to run, if the client says
    outcome: Outcome = "pending"
    files: tuple[ChangedFile, ...] = ()
    steps: list[Step] | None = None  # only of a command that tests or commits
    command: str = ""  # likewise
    hides_exit_code: bool = False  # it runs in the background, or is too long to see whole
    test_run: TestRun | None = None
    commits: tuple[str, ...] = ()

    @classmethod
    def of(cls, event: CallStarted) -> "CallFacts":
        use = event.use
        call = cls(event.agent, use.kind, event.at)
        if use.kind == "edit":
            call.files = tuple(_changed_files(use.content.text)) or (ChangedFile(use.target, 0, 0),)
        elif use.kind == "run":
            command, _, options = use.content.text.partition(f"\n{MARK}")
            steps = steps_of(command)
            call.hides_exit_code = "background: true" in options or use.content.cut > 0
            if any(step.edits for step in steps):
                call.kind = "edit"
            elif only_reads(steps):
                call.kind = "read"
            if runner_index(steps) is not None or any(_COMMIT.match(step.text) for step in steps):
                call.steps, call.command = steps, command
        return call

    @property
    def has_edited(self) -> bool:
        """A command that failed may have edited first."""
        return self.kind == "edit" and (self.outcome == "ok" or (self.has_run and not self.files))

    @property
    def has_run(self) -> bool:
        return self.outcome in ("ok", "failed")

    def end(self, event: CallEnded, cwd: str | None) -> None:
        if self.ended is not None and not event.sure:
            return
        self.ended, self.outcome = event.at, event.outcome
        if not (self.steps and self.has_run):
            return
        steps, output = self.steps, event.result.text
        succeeded = event.outcome == "ok" if event.sure and not self.hides_exit_code else None
        index = runner_index(steps)
        if index is not None and not any(step.edits for step in steps[index:]):
            self.test_run = judge_run(steps, index, succeeded, output)
        committing = [i for i, step in enumerate(steps) if _COMMIT.match(step.text)]
        if committing:
            proven = bool(succeeded) and success_proves(steps, committing[-1])
            self.commits = tuple(_COMMIT_LINE.findall(output)) or self._quiet_commits(
                Path(cwd or "") / expand_home(steps[committing[-1]].directory), event.at, proven
            )

    def _quiet_commits(self, directory: Path, ended: float, proven: bool) -> tuple[str, ...]:
        """Those that the reflog dates within the call.

        Someone else may have committed just then, so the message must be the command's, unless
        its exit code proves a commit and there is only one.
        """
        commits = git.commits_made_in(directory) if directory.is_absolute() else []
        first, last = self.started - _CLOCK_SLACK_SECONDS, ended + _CLOCK_SLACK_SECONDS
        made = [commit for commit in reversed(commits) if first <= commit.at <= last]
        named = [commit for commit in made if _letters(commit.subject) in _letters(self.command)]
        return tuple(commit.sha for commit in named or (made if proven and len(made) == 1 else ()))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _changed_files(content: str) -> Iterator[ChangedFile]:
    for section in f"\n{content}".split(f"\n{MARK}")[1:]:
        heading, _, _ = section.partition("\n")
        if named := _FILE_HEADING.fullmatch(heading):
            yield ChangedFile(named[2].strip('"'), section.count("\n+"), section.count("\n-"))
