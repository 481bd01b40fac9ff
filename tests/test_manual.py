"""The manual's links, tables and examples, against the product."""

import os
import re
from pathlib import Path

import click
import msgspec
import pytest

from sidelight.boards.catalogue import load_boards, shipped_boards, user_boards_path
from sidelight.boards.schema import Board
from sidelight.cli import main
from sidelight.settings.schema import Settings

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "SECURITY.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCES = ("host_relay", "firmware", "layouts", "simulator", "scripts", "benchmarks", "tests")
# The demo's agents work in a project with its own docs.
MADE_UP = {"docs/start.md", "docs/install.md", "docs/README.md"}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.S)


def links(page):
    """Each file that it links to or shows, with the anchor."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield Path(os.path.normpath(page.parent / path)) if path else page, anchor


def leads_somewhere(path, anchor):
    if not (anchor and path.exists()):
        return path.exists()
    headings = re.findall(r"^#+ (.+)", prose(path), re.M)
    return anchor in {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def commands(group=main, parents=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if not command.hidden:
            yield " ".join((*parents, name)), command
        if isinstance(command, click.Group):
            yield from commands(command, (*parents, name))


def keys(kind):
    """The names of the fields of every struct within a type."""
    _, structs = msgspec.json.schema_components([kind])
    return {key for struct in structs.values() for key in struct["properties"]}


def words_in_code(page):
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`.+?`", read(page), re.S))))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_readme_links_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) - {path for path, _ in links(PAGES[0])} == set()
    shown = {path for page in PAGES for path, _ in links(page)}
    assert set((ROOT / "docs" / "images").glob("*.png")) - shown == set()


def test_source_files_that_the_manual_names_exist():
    named = {it for page in PAGES for it in re.findall(r"`(\w+/[\w/]+\.py)`", prose(page))}
    roots = ROOT, ROOT / "host_relay" / "sidelight"
    assert named
    assert [it for it in named if not any((root / it).exists() for root in roots)] == []


def test_pages_that_the_source_names_exist():
    files = [it for top in SOURCES for it in (ROOT / top).rglob("*") if it.suffix in (".py", ".js")]
    text = "\n".join(map(read, [*files, "boards.toml"]))
    named = set(re.findall(r"(?<![\w/])(docs/[\w/-]+\.md)#?([\w-]*)", text))
    assert named
    assert [
        it for it in named if it[0] not in MADE_UP and not leads_somewhere(ROOT / it[0], it[1])
    ] == []


@pytest.mark.slow  # it imports every command
def test_each_command_is_listed_with_its_flags():
    text, missing = read("docs/reference/commands.md").replace("[no-]", ""), []
    for name, command in commands():
        if isinstance(command, click.Group) and not command.invoke_without_command:
            continue
        row = re.search(rf"^\|[^|]*`{name}(?: [A-Z\[][^`]*)?`[^|]*\|.*", text, re.M)
        section = re.search(rf"^### {name}\n.*?^#", text, re.M | re.S)
        said = re.findall(r"--[\w-]+", "".join(found[0] for found in (row, section) if found))
        flags = [it.opts[0] for it in command.params if isinstance(it, click.Option)]
        missing += [f"{name} {flag}" for flag in flags if flag not in said] if row else [name]
    assert missing == []


def test_each_setting_and_key_of_a_board_is_explained():
    assert keys(Settings) - words_in_code("docs/reference/settings.md") <= {"version"}
    assert keys(Board) - words_in_code("docs/reference/boards.md") <= {"id"}


def test_each_board_is_listed_with_its_size_and_status():
    pattern = r"^\| ?`(.+?)` ?\|.+?\| ?(\d+)×(\d+).*?\|.+?\| ?(\w+) ?\|"
    rows = re.findall(pattern, read("docs/reference/boards.md"), re.M)
    boards = shipped_boards().values()
    assert rows == [(each.id, str(each.width), str(each.height), each.status) for each in boards]


def test_the_example_boards_file_is_valid():
    example = re.search(r"```toml\n(.*?)```", read("docs/reference/boards.md"), re.S)[1]
    user_boards_path().parent.mkdir(parents=True)
    user_boards_path().write_text(example)
    boards = load_boards()
    assert boards["breadboard"].status == "untested"
    assert (boards["cyd"].buzzer, boards["cyd-lit"].backlight.pin) == (None, 27)
