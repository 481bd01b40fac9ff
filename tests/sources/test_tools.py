from sidelight.sources.opencode.tools import describe


def edit(old_name, new_name):
    diff = f"Index: /a.py\n====\n--- {old_name}\n+++ {new_name}\n@@ -1 +1 @@\n-x\n+y\n"
    return describe("edit", {"filepath": "/a.py", "diff": diff}, None).content.text.split("\n")


def test_a_diff_names_its_file_once():
    assert edit("/a.py", "/a.py") == ["@ /a.py", "@@ -1 +1 @@", "-x", "+y"]


def test_a_header_that_names_another_file_is_shown_whole():
    assert "+++ /b.py" in edit("/a.py", "/b.py")
