"""sidelight history"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from sidelight.cli.periods import period_of, period_options
from sidelight.errors import UserError
from sidelight.history import public, tasks
from sidelight.history.fill import update
from sidelight.history.model import Mark
from sidelight.history.store import damage_notes
from sidelight.history.tasks import Filter
from sidelight.settings.schema import Settings
from sidelight.settings.store import load_settings
from sidelight.sources.clients import CLIENTS

_LISTED = 30
_MOST_PROBLEMS = 5
_BYTES_WORTH_A_BAR = 20_000_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def filter_options(function: Callable[..., None]) -> Callable[..., None]:
    """Passes them on as one `wanted`."""

    @period_options
    @click.option("--project", help="Only this project, or project@machine.")
    @click.option("--client", type=click.Choice(list(CLIENTS), case_sensitive=False))
    @click.option("--search", metavar="WORDS", help="In the title, project, branch or files.")
    @wraps(function)
    def with_filter(**options: Any) -> None:
        period = period_of(options.pop("since"), options.pop("until"))
        function(Filter(period, *map(options.pop, ("project", "client", "search"))), **options)

    return with_filter


@click.group(invoke_without_command=True)
@filter_options
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    help=f"At most this many; 0 is all. Default: {_LISTED}, or all as JSON.",
)
@json_option
def command(wanted: Filter, limit: int | None, as_json: bool) -> None:
    """List past tasks, newest first, with their cost and outcome."""
    if name := click.get_current_context().invoked_subcommand:
        if wanted != Filter() or limit is not None or as_json:
            raise click.UsageError(f"Put the options after `{name}`.")
        return
    is_whole = _up_to_date()[1]
    found = tasks.find_tasks(wanted, _LISTED if limit is None and not as_json else limit)
    if as_json:
        _print_json(public.tasks_json(found, time.time()))
    elif found:
        from sidelight.frontends.terminal.history import show_tasks

        show_tasks(found, tasks.count_tasks(wanted) - len(found))
    else:
        _say_none(wanted, is_whole)


@command.command()
@click.argument("task", default="last")
@json_option
def show(task: str, as_json: bool) -> None:
    """One task, with its changed files and diff. TASK is the start of its id, or `last`."""
    from sidelight.history.material import diff_of

    settings = _up_to_date()[0]
    detail = tasks.task_detail(task)
    diff = diff_of(detail.task, settings)
    if as_json:
        _print_json(public.detail_json(detail, diff, time.time()))
    else:
        from sidelight.frontends.terminal.history import show_task

        show_task(detail, diff, tasks.judge_agreement())


@command.command()
@click.argument("task")
@click.argument("verdict", type=click.Choice(["good", "bad", "none"], case_sensitive=False))
def mark(task: str, verdict: str) -> None:
    """Give your own verdict on a task, which outranks the evidence."""
    _up_to_date()
    marks: dict[str, Mark] = {"good": "good", "bad": "bad"}
    marked = tasks.mark_task(task, marks.get(verdict))
    click.echo(f"Marked {marked.id} {verdict}." if marked.mark else f"{marked.id} has no mark now.")


@command.command()
@click.argument("session", required=False)
def close(session: str | None) -> None:
    """End the current task, so that the next prompt begins another.

    SESSION is the start of a session's or task's id. Without it: the latest open task in this
    folder's project, or else anywhere.
    """
    from sidelight.sources.places import project_of

    settings = _up_to_date()[0]
    found = tasks.open_tasks(time.time())
    if session:
        found = [t for t in found if t.session.startswith(session) or t.id.startswith(session)]
        if len(found) > 1:
            raise UserError(f"Several open tasks match {session!r}. Give more of the id.")
    if not found:
        raise UserError(f"No task is open{f' for {session!r}' if session else ''}.")
    task = next((task for task in found if task.project == project_of(str(Path.cwd()))), found[0])
    tasks.close_session(task.client, task.session, task.ended_at)
    update(settings)
    click.echo(f"Closed {task.id}.")


@command.command()
@click.argument("task", required=False)
@period_options
@click.option("--project", help="Only this project, or project@machine.")
@click.option("--all", "everything", is_flag=True, help="Everything up to now.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def forget(
    task: str | None,
    since: str | None,
    until: str | None,
    project: str | None,
    everything: bool,
    yes: bool,
) -> None:
    """Delete a task, or a project's or a period's. They are not read in again."""
    from sidelight.history import forgetting

    wanted = Filter(period_of(since, until), project)
    if bool(task) + everything + (wanted != Filter()) != 1 or project == "":
        raise click.UsageError("Give a task, or --project, --since and --until, or --all.")
    if load_settings().history.enabled:
        _up_to_date()
    id = tasks.task_detail(task).task.id if task else None
    if not yes and sys.stdin.isatty():
        count = 1 if id else tasks.count_tasks(wanted)
        click.confirm(f"Forget {count:,} task{'s' * (count != 1)} for good?", abort=True)
    count = forgetting.forget(wanted, id)
    click.echo(f"Forgot {count:,} task{'s' * (count != 1)}.")


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@filter_options
def export(wanted: Filter, file: Path | None) -> None:
    """Write tasks as CSV, to FILE or standard output."""
    _up_to_date()
    text = public.tasks_csv(tasks.find_tasks(wanted))
    if file is None or str(file) == "-":
        click.echo(text.encode(), nl=False)
    else:
        from sidelight.files import write_atomically

        write_atomically(file, text.encode("utf-8-sig"))  # Excel needs the mark to read UTF-8


@command.command()
@filter_options
@json_option
def compare(wanted: Filter, as_json: bool) -> None:
    """Models side by side, within each kind of task."""
    from sidelight.history.compare import compare_models

    is_whole = _up_to_date()[1]
    comparisons = compare_models(wanted)
    if as_json:
        _print_json(public.comparisons_json(comparisons))
    elif comparisons:
        from sidelight.frontends.terminal.history import show_comparisons

        show_comparisons(comparisons)
    else:
        _say_none(wanted, is_whole)


@command.command()
@filter_options
@json_option
def health(wanted: Filter, as_json: bool) -> None:
    """How turns ended, and how often an ending had to be recovered."""
    is_whole = _up_to_date()[1]
    endings = tasks.turn_endings(wanted)
    if as_json:
        _print_json(public.health_json(endings))
    elif endings:
        from sidelight.frontends.terminal.history import show_health

        show_health(endings)
    else:
        _say_none(wanted, is_whole)


@command.command()
@click.argument("task", required=False)
@click.option("--url", help="A chat-completions server. Default: the setting history.judge_url.")
@click.option("--model", help="Default: the setting history.judge_model.")
@filter_options
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, show_default=True)
@click.option("--again", is_flag=True, help="Also tasks that have a verdict.")
def judge(
    wanted: Filter, task: str | None, url: str | None, model: str | None, limit: int, again: bool
) -> None:
    """Send tasks' prompts, replies and diffs to a model of your choice, for its verdicts."""
    from sidelight.content.text import clean
    from sidelight.history import judge, wording

    own = load_settings().history
    if not (url := url or own.judge_url):
        raise UserError("There is no default judge. Name a server with --url or history.judge_url.")
    key = os.environ.get(judge.KEY_VARIABLE, "").strip()
    server = judge.Judge(judge.completions_url(url), model or own.judge_model or "default", key)
    settings = _up_to_date()[0]
    chosen = [tasks.task_detail(task).task] if task else judge.tasks_to_judge(wanted, limit, again)
    if not chosen:
        click.echo("No task is waiting for a verdict.")
    for each in chosen:
        try:
            answer = server.judge(each, settings)
            click.echo(f"{each.id}  {answer.verdict.replace('_', ' ')}: {clean(answer.summary)}")
        except judge.NoVerdict as reason:
            click.echo(f"{each.id}  no verdict: {clean(str(reason))}")
    click.echo(wording.agreement(*tasks.judge_agreement()))


def _up_to_date() -> tuple[Settings, bool]:
    """Also whether everything could be read. What is already stored can be shown either way."""
    settings = load_settings()
    problems = ["History is off: `sidelight config set history.enabled true` turns it on."]
    if settings.history.enabled:
        try:
            with ExitStack() as stack:
                problems = update(settings, _ProgressBar(stack).show)
        except UserError as error:
            problems = [f"History may be out of date. {error}"]
    if problems[_MOST_PROBLEMS:]:
        problems[_MOST_PROBLEMS:] = [f"And {len(problems) - _MOST_PROBLEMS:,} more like these."]
    for problem in problems + damage_notes():
        click.echo(problem, err=True)
    return settings, not problems


class _ProgressBar:
    """Appears only for a long read, and only on a terminal."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._bar: Any = None

    def show(self, done: int, size: int) -> None:
        if size >= _BYTES_WORTH_A_BAR and sys.stderr.isatty():
            self._bar = self._bar or self._stack.enter_context(
                click.progressbar(length=size, label="Reading past sessions", file=sys.stderr)
            )
            self._bar.update(done - self._bar.pos)


def _say_none(wanted: Filter, is_whole: bool) -> None:
    matching = " match" if wanted._replace(period=Filter().period) != Filter() else ""
    click.echo(f"No {'' if is_whole else 'stored '}tasks{matching}{wanted.period}.")


def _print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))
