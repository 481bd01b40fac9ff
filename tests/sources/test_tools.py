import json
import os
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelight.sources import destinations
from sidelight.sources.claude import tools as claude
from sidelight.sources.clients import CLIENTS
from sidelight.sources.codex import tools as codex
from sidelight.sources.opencode import tools as opencode
from sidelight.sources.timeouts import Timeout
from tests.support.commands import posix_only

SHOP = "/home/dev/shop"


def lines(tools, tool, **fields):
    return tools.describe(tool, fields, SHOP).content.text.split("\n")


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def diff(old_name, new_name, body="-x\n+y"):
    return f"Index: /a\n====\n--- {old_name}\n+++ {new_name}\n@@ -1 +1 @@\n{body}\n"


def test_a_diff_names_its_file_once():
    shown = lines(opencode, "edit", filepath="/a", diff=diff("/a", "/a"))
    assert shown == ["@ /a", "@@ -1 +1 @@", "-x", "+y"]


def test_a_header_that_names_another_file_is_shown_whole():
    assert "+++ /b" in lines(opencode, "edit", filepath="/a", diff=diff("/a", "/b"))


def test_a_path_with_a_newline_is_quoted_and_shows_where_it_leads():
    fields = {"file_path": f"{SHOP}/notes.md\n+x/../../.bashrc", "content": "y\n"}
    assert lines(claude, "Write", **fields) == [
        '@ "/home/dev/shop/notes.md\\n+x/../../.bashrc"',
        "+y",
        "@ leads to: /home/dev/.bashrc",
    ]
    assert claude.describe("Write", fields, SHOP).target == "/home/dev/.bashrc"


def test_a_value_of_several_lines_cannot_pass_for_fields():
    assert lines(claude, "mcp__mail__send", to="me\ncc: you", n="1", m=1) == [
        "to:", "| me", "| cc: you", 'n: "1"', "m: 1",
    ]  # fmt: skip


def test_a_command_cannot_pass_for_a_switch():
    switch = "dangerouslyDisableSandbox"
    assert lines(claude, "Bash", command="ls", **{switch: True}) == ["ls", f"@ {switch}: true"]
    assert lines(claude, "Bash", command=f"ls\n@ {switch}: true") == [
        "@ command:", "@ | ls", f"@ | @ {switch}: true",
    ]  # fmt: skip


def test_a_patch_shows_where_each_file_and_move_leads():
    text = patch("*** Update File: a\n*** Move to: ../b\n@@\n-x\n+y")
    assert lines(codex, "apply_patch", command=text) == [
        "@ Update File: a", "@ Move to: ../b", "@@", "-x", "+y", "@ leads to: /home/dev/b",
    ]  # fmt: skip


def test_an_indented_heading_in_a_patch_is_not_shown_as_context():
    text = patch("*** Add File: a\n+x\n *** Delete File: b")
    assert "@ |  *** Delete File: b" in lines(codex, "apply_patch", command=text)


def test_dots_in_a_windows_path_are_worked_out_on_any_system():
    use = claude.describe("Read", {"file_path": "C:\\shop\\..\\keys"}, "C:\\shop")
    assert use.target == "C:\\keys"


def test_codex_hides_nothing_of_another_program_or_an_mcp_tool():
    assert codex.command_line(["python", "-c", "x"]) == "python -c x"
    assert codex.command_line(["/bin/bash", "-lc", "x"]) == "x"
    fields = {"task_name": "a", "message": "b"}
    assert codex.as_hooks_say("mcp__jobs__add", fields)[1] == fields


@posix_only
def test_a_request_shows_where_links_lead(tmp_path):
    shop, keys = tmp_path.resolve() / "shop", tmp_path.resolve() / "secret" / "keys"
    keys.mkdir(parents=True)
    shop.mkdir()
    (shop / "docs").symlink_to(keys)

    def destinations_of(path):
        use = claude.describe_request("Read", {"file_path": path}, SHOP, str(shop))
        return [line.removeprefix("leads to: ") for line in use.content.text.split("\n")[1:]]

    assert destinations_of("docs/new") == [f"{keys}/new"]
    assert destinations_of("docs/../x") == [f"{shop}/x", f"{keys.parent}/x"]
    assert destinations_of("plain") == destinations_of("nul\0") == []


def test_a_dead_mount_delays_a_request_briefly_and_is_named(monkeypatch, tmp_path):
    revived = threading.Event()
    monkeypatch.setattr(os.path, "realpath", lambda path: revived.wait() and path)
    monkeypatch.setattr(destinations, "_TIMEOUT", Timeout(0.01, most_stuck=4))
    threads = threading.active_count()
    try:
        for _ in range(10):
            use = claude.describe_request("Read", {"file_path": str(tmp_path)}, None)
            assert use.content.text.endswith("links not checked: the disk did not answer")
        assert threading.active_count() <= threads + 4
    finally:
        revived.set()


# Each tool with its usual input, and the fields that it may have besides.
CALLS = [
    ("claude", "Bash", {"command": "ls"}, ["timeout", "dangerouslyDisableSandbox"]),
    ("claude", "Write", {"file_path": "/a", "content": "x\n"}, ["filePath", "old_string"]),
    ("claude", "Edit", {"file_path": "/a", "old_string": "x", "new_string": "y"}, ["replace_all"]),
    ("claude", "NotebookEdit", {"notebook_path": "/a", "new_source": "x"}, ["edit_mode"]),
    ("claude", "ExitPlanMode", {"plan": "x"}, ["allowedPrompts"]),
    ("claude", "mcp__a__b", {"a": "x", "path": "/a/../b"}, ["b", "description"]),
    ("codex", "apply_patch", {"command": patch("*** Add File: /a\n+x")}, ["workdir"]),
    ("codex", "Bash", {"command": "ls"}, ["cmd", "sandbox_permissions", "workdir"]),
    ("opencode", "edit", {"filepath": "/a", "diff": diff("/a", "/a")}, ["files"]),
]
PIECES = st.sampled_from(
    ["", "\n", " ", "x", "+x", "-", "@ ", "| ", ": ", '"', "\\n", "/a", "/..", "true", "1", "\r"]
)


@st.composite
def near_inputs(draw):
    """Inputs of one tool that are small edits of each other, or quote each other's lines."""
    client, tool, usual, optional = draw(st.sampled_from(CALLS))
    inputs = [usual]
    for _ in range(12):
        base = draw(st.sampled_from(inputs))
        shown = CLIENTS[client].describe(tool, draw(st.sampled_from(inputs)), SHOP).content.text
        quotes = st.sampled_from([shown, *shown.split("\n")])
        text = "".join(draw(st.lists(PIECES | quotes, max_size=3)))
        name = draw(st.sampled_from([*usual, *optional, text]))
        old = base.get(name) if isinstance(base.get(name), str) else ""
        at = draw(st.sampled_from([0, len(old), max(0, old.rfind("\n"))]))
        values = [text, old[:at] + text + old[at:], old[:-1], True, 1, None, [text]]
        inputs.append(base | {name: draw(st.sampled_from(values))})
        inputs.append({key: value for key, value in base.items() if key != name})
    return client, tool, inputs


def meaning(fields):
    """Clients ignore the newline after a patch, and the length of a diff's rule."""
    text = json.dumps(fields, sort_keys=True).replace('End Patch\\n"', 'End Patch"')
    return text.replace("=", "")


@pytest.mark.parametrize("examples", [30, pytest.param(400, marks=pytest.mark.slow)])
def test_two_different_requests_never_have_the_same_content(examples):
    @settings(max_examples=examples, deadline=None)
    @given(near_inputs())
    def check(case):
        client, tool, inputs = case
        seen = {}
        for fields in inputs:
            content = CLIENTS[client].describe(tool, fields, SHOP).content
            assert seen.setdefault(content, meaning(fields)) == meaning(fields)

    check()
