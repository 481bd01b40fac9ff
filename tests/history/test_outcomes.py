"""Outcomes come from evidence, and are otherwise unknown."""

import pytest

from sidelight.history.runners import judge_run, runner_index
from sidelight.history.shell import steps_of
from tests.support.histories import history, sidelight, tasks
from tests.support.transcripts import Transcript

PYTEST_FAILED = "FAILED test_a.py::test_x\n==== 1 failed, 3 passed in 0.12s ===="
CARGO_OK = "test result: ok. 4 passed; 0 failed; 0 ignored"


@pytest.mark.parametrize(
    ("command", "exits_0", "output", "result"),
    [
        ("pytest -q", True, "", "passed"),
        ("pytest -q", False, "", "failed"),
        ("cd api && CI=1 timeout 60 uv run python -m pytest 2>&1", False, "", "failed"),
        (".venv/bin/pytest tests >out.log", True, "", "passed"),
        ("pytest | tail -5", True, PYTEST_FAILED, "failed"),
        ("pytest 2>&1 | tail -1", True, "\x1b[32m12 passed\x1b[0m in 1.20s", "passed"),
        ("pytest | tail -1", True, "3 passed, 1 error in 1s", "failed"),
        ("pytest | tail -1", True, "3 passed, 1 xfailed in 1s", "passed"),
        ("pytest | head -3", True, "collected 9 items", None),
        ("pytest || true", True, "", None),
        ("pytest; echo done", True, "done", None),
        ("pytest\ngit status", True, "", None),
        ("pytest &", True, "", None),
        ("make || pytest", True, "", None),
        ("set -o pipefail; pytest | tail", True, "", "passed"),
        ("pytest && git commit -m 'a; b | c'", True, "", "passed"),
        ("pytest && git commit -m x", False, "", None),
        ("pytest && git commit -m x", False, "4 passed in 1s\nnothing to commit", "passed"),
        ("ruff check && pytest", False, "E501", None),
        ("pytest --cov", False, "FAIL Required coverage\n4 passed in 1s", "failed"),
        ("pytest", False, "bash: pytest: command not found", None),
        ("pytest nowhere", False, "no tests ran in 0.01s", None),
        ("python3 -m unittest 2>&1 | tail -3", True, "Ran 3 tests in 0.1s\n\nOK\n", "passed"),
        ("python -m unittest | cat", True, "Ran 3 tests in 0s\n\nFAILED (failures=1)", "failed"),
        ("python3 test_cart.py", False, "AssertionError", "failed"),
        ("npm test | tail", True, "Tests:       1 failed, 4 passed, 5 total", "failed"),
        ("npx vitest run | tail", True, "  Tests  9 passed (9)", "passed"),
        ("pnpm --filter web run test:unit", True, "", "passed"),
        ("npx mocha | tail", True, "  4 passing (9ms)\n  1 failing", "failed"),
        ("node --test | tail", True, "# pass 3\n# fail 0", "passed"),
        ("cargo test 2>&1 | tail", True, CARGO_OK, "passed"),
        ("cargo test 2>&1 | head -20", True, CARGO_OK, None),
        ("go test ./... | tail", True, "ok  \tshop/a\t0.1s\nFAIL\tshop/b\t0.1s\nFAIL", "failed"),
        ("bundle exec rspec | tail", True, "5 examples, 2 failures", "failed"),
        ("./gradlew :app:test", True, "", "passed"),
        ("bash -c 'pytest -q'", False, "", "failed"),
        ("(cd api && make test)", True, "", "passed"),
    ],
)
def test_what_a_run_proves(command, exits_0, output, result):
    steps = steps_of(command)
    assert judge_run(steps, runner_index(steps), exits_0, output).result == result


@pytest.mark.parametrize(
    "command",
    [
        "echo pytest", "grep -r pytest .", "pip install pytest", "cat test_cart.py",
        "git commit -m 'pytest passes; npm test too'", "pytest --collect-only", "test -f x",
        "cat > notes <<'EOF'\npytest\nEOF", "cargo test --no-run", "# pytest", "echo 'pytest",
    ],
)  # fmt: skip
def test_naming_a_runner_is_not_running_it(command):
    assert runner_index(steps_of(command)) is None


@pytest.mark.parametrize(
    ("tests", "work"),
    [
        (None, lambda chat: chat.run("pytest").edit()),
        (None, lambda chat: chat.run("pytest").run("sed -i s/a/b/ cart.py")),
        (None, lambda chat: chat.run("pytest").run("cat >cart.py <<EOF\nx\nEOF")),
        (None, lambda chat: chat.call("Bash", {"command": "pytest", "run_in_background": True})),
        ("passed", lambda chat: chat.run("pytest").edit(failed=True)),
        ("passed", lambda chat: chat.run("sed -i s/a/b/ cart.py && pytest")),
        ("passed", lambda chat: chat.run("pytest", failed=True).edit().run("pytest -k a")),
        ("passed", lambda chat: chat.run("pytest a.py", failed=True).run("pytest")),
        ("failed", lambda chat: chat.run("pytest", failed=True).run("pytest a.py")),
    ],
)
def test_only_tests_after_the_last_edit_count(home, tests, work):
    work(Transcript(home).prompt("Go").edit()).reply()
    assert tasks()[0]["tests"] == tests


@pytest.mark.needs("git")
@pytest.mark.parametrize(
    ("command", "output", "made", "committed"),
    [
        ("git commit -am Fix", "[main 1a2b3c4] Fix\n 1 file changed", None, True),
        ("git commit -qam Fix", "", "Fix", True),
        ("git -C ../shop -c a.b=c commit -q -F message", "", "Fix", True),
        ("git commit -qm \"$(cat <<'EOF'\nFix it\nEOF\n)\" | cat", "", "Fix it", True),
        ("git commit -qam Fix", "", None, None),
        ("git commit -am Fix | tail -1", "nothing to commit", "Someone else's", None),
        ("git commit --dry-run -am Fix", "", "Fix", None),
        ("cat log", "[main 1a2b3c4] Fix", "Fix", None),
    ],
)
def test_commits(home, repository, command, output, made, committed):
    chat = Transcript(home, cwd=repository.path).prompt("Go")
    repository.commit("Fix", chat.at - 60)
    if made:
        repository.commit(made, chat.at + 2)
    chat.run(command, output).reply()
    assert tasks()[0]["committed"] == committed


@pytest.mark.needs("git")
def test_the_diff_comes_from_git_then_the_transcript_and_runs_nothing(home, repository):
    chat = Transcript(home, cwd=repository.path).prompt("Go").edit(new="edited")
    (repository.path / ".gitattributes").write_text("* diff=own\n")
    repository.commit("Fix", chat.at + 2, "committed\n")
    for name in ("diff.external", "diff.own.textconv", "core.fsmonitor", "core.pager"):
        repository.git("config", name, f"touch {(home / 'ran').as_posix()} #")
    chat.run("git commit -qam Fix").reply()
    assert "+committed" in sidelight("history", "show").output
    assert not (home / "ran").exists()

    repository.path.rename(home / "moved")
    chat.prompt("Thanks").reply()
    assert (history("show")["committed"], history("show")["diff_from"]) == (True, "transcript")
    chat.path.unlink()
    assert "no longer in git" in sidelight("history", "show").output


def test_a_mark_outranks_the_evidence_and_outlasts_more_turns(home):
    chat = Transcript(home).prompt("Go").edit().run("pytest").reply()
    sidelight("history", "mark", tasks()[0]["id"][:6].upper(), "bad")
    chat.prompt("More").reply()
    assert [(t["tests"], t["mark"], t["succeeded"]) for t in tasks()] == [("passed", "bad", False)]
    sidelight("history", "mark", "last", "none")
    assert tasks()[0]["succeeded"]
    assert "No task is called" in sidelight("history", "mark", "zz", "good", code=1).output


def test_ctests_failure_is_read_behind_a_prefix():
    output = "build-1 | 50% tests passed, 1 tests failed out of 2"
    assert judge_run(steps_of("ctest | tail"), 0, True, output).result == "failed"
