"""The manual's tables and examples, against the product."""

import re
from pathlib import Path

from sidelight.boards.catalogue import load_boards, shipped_boards, user_boards_path
from sidelight.cli.flash import command

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_each_board_is_listed_with_its_size_and_status():
    rows = re.findall(
        r"^\| `(.+?)` \|.+?\| (\d+)×(\d+).*?\|.+?\| (\w+) \|", page("boards.md"), re.M
    )
    boards = shipped_boards().values()
    assert rows == [(each.id, str(each.width), str(each.height), each.status) for each in boards]


def test_the_example_boards_file_is_valid():
    user_boards_path().parent.mkdir(parents=True)
    user_boards_path().write_text(re.search(r"```toml\n(.*?)```", page("boards.md"), re.S)[1])
    boards = load_boards()
    assert boards["breadboard"].status == "untested"
    assert (boards["cyd"].buzzer, boards["cyd-lit"].backlight.pin) == (None, 27)


def test_each_flag_is_explained():
    text = page("flashing.md").replace("[no-]", "")
    assert [each.opts[0] for each in command.params if f"`{each.opts[0]}" not in text] == []
