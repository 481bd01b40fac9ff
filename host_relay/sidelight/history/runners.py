"""Whether a command ran tests, and what its output or exit code proves about them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sidelight.history.model import TestResult
from sidelight.history.shell import Step, failure_proves, success_proves

_RUNNER = re.compile(
    r"(?:pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit|pest|ctest"
    r"|bats|gotestsum|(?:go|deno|dotnet|mix|swift|dart|flutter|bazel|rails|rake|sbt|stack|cabal|lein"
    r"|playwright|meson|hatch|composer|ng|zig build|php artisan)(?: -\S+)* test"
    r"|cargo(?: \+\S+)? (?:test|nextest)|node(?: -\S+)* --test"
    r"|(?:npm|pnpm|yarn|bun)(?: (?:--filter|--prefix|-C|-w|workspace) \S+| -\S+)*"
    r" (?:run )?(?:t|tests?(?::\S+)?|jest|vitest|mocha)"
    r"|(?:make|just|task)(?: -C \S+| -\S+)* (?:tests?(?:[-_]\S+)?|check)"
    r"|(?:mvnw?|gradlew?|xcodebuild)(?: \S+)*? (?:\S*:)?(?:test|verify|check)"
    r"|(?:(?:python[\d.]*|py|bash|sh|node|ruby) (?:\S*/)?)?"
    r"(?:manage\.py test|(?:run[-_]?)?tests?(?:[-_]\w+)?\.\w{2,3}|\w+[._]test\.\w{2,3}))(?= |$)"
)
_RUNS_NONE = re.compile(
    r" (?:-h|--help|--version|--co|--collect-only|--no-run|--list\S*|--dry-run"
    r"|-DskipTests\S*)(?= |$)"
)
# Apart, since a search for a pattern that begins with plain text is much quicker.
_DID_NOT_RUN = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"command not found|cd: .*No such file|can't open file",
        r": not found$",
        r"No (?:module named '?(?:pytest|nose2|tox)|tests? (?:files )?found|rule to make target)",
        r"[Mm]issing script",
        r"no test(?:s ran| specified)",
        r"\n(?:Ran 0 tests|Command .{0,40}(?:timed out|background))",
    )
]
_SOME = r"[1-9]\d*"


def _line_starting(choices: str) -> re.Pattern[str]:
    """A literal newline is found many times faster than `^`."""
    return re.compile(rf"\n(?:{choices})", re.MULTILINE)


_FAILED = _line_starting(
    rf"[= ]*(?:\d+ \w+, )*{_SOME} (?:failed|errors?)\b.* in [\d.]+ ?s"  # pytest
    r"|FAILED \((?:failures|errors)="  # unittest
    rf"| *(?:Tests|Test Suites|Test Files):? +{_SOME} failed"  # Jest, Vitest
    rf"| *{_SOME} (?:failing|fail|failed)$|[#ℹ] fail {_SOME}"  # Mocha, Bun, Playwright, Node
    r"|test result: FAILED|error: test (?:run )?failed|FAIL(?:\t|$)|--- FAIL: "  # Cargo, Go
    rf"|\d+ (?:examples?|tests?|runs), .*\b{_SOME} (?:failures?|errors?)"  # RSpec, Minitest
    rf"|.*, {_SOME} tests failed out of"  # CTest
    r"|FAILURES!|Failed! +- Failed:"  # PHPUnit, .NET
    rf"|.*Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME})"  # Maven
    r"|\d+ tests completed, \d+ failed"  # Gradle
)
_PASSED = _line_starting(
    rf"[= ]*{_SOME} passed\b.* in [\d.]+ ?s"
    rf"|Ran {_SOME} tests? in .*\s+OK\b"
    rf"| *Tests:? +(?:\d+ (?:skipped|todo), )*{_SOME} passed"
    r"|[#ℹ] fail 0$| 0 fail$"
    rf"|{_SOME} (?:examples?|tests?|runs), (?:\d+ assertions, )?0 failures"
    r"|OK \(\d+ tests?|Passed! +- Failed: +0|100% tests passed"
)
# These come for each suite, or before the failures, so a filter may have hidden one that failed.
_PART_PASSED = _line_starting(
    rf"test result: ok\. {_SOME}|ok +\t| *{_SOME} (?:passing|passed) \(|.{{0,7}}BUILD SUCCESS"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_OUTPUT_READ = 8000  # characters, from the end


class TestRun(NamedTuple):
    scope: frozenset[str]  # the runner and what it was told to run
    result: TestResult | None


def runner_index(steps: list[Step]) -> int | None:
    """Of the last step that runs tests."""
    runners = (i for i, step in enumerate(steps) if _RUNNER.match(step.text))
    return max((i for i in runners if not _RUNS_NONE.search(steps[i].text)), default=None)


def judge_run(steps: list[Step], index: int, succeeded: bool | None, output: str) -> TestRun:
    """`succeeded` tells the whole command's exit code, if that is known."""
    output = "\n" + _COLOUR.sub("", output[-_OUTPUT_READ:].replace("\r", ""))
    scope = frozenset(word for word in steps[index].text.split() if not word.startswith("-"))
    filtered = any(step.program in ("head", "grep", "rg", "sed", "awk") for step in steps[index:])
    passed = _PASSED.search(output) or (not filtered and _PART_PASSED.search(output))
    result: TestResult | None = None
    if _FAILED.search(output):
        result = "failed"
    elif not passed and any(sign.search(output) for sign in _DID_NOT_RUN):
        result = None
    elif succeeded is False and failure_proves(steps, index):
        result = "failed"
    elif passed or (succeeded and success_proves(steps, index)):
        result = "passed"
    return TestRun(scope, result)


def overall(runs: Iterable[TestRun]) -> TestResult | None:
    """A failure stands until the same tests, or more, have passed."""
    failing: list[frozenset[str]] = []
    any_passed = False
    for scope, result in runs:
        if result == "failed":
            failing.append(scope)
        elif result == "passed":
            failing, any_passed = [failed for failed in failing if not scope <= failed], True
    return "failed" if failing else "passed" if any_passed else None
