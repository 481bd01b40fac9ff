import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.fleet.replies import LONGEST, closing_question, first_sentence


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        ("## Summary\n\nI fixed the **total**. It was off by one.", "I fixed the total."),
        (
            "**Summary**\n- Fixed `cart.__init__` in [cart.py](src/cart.py)",
            "Fixed cart.__init__ in cart.py",
        ),
        ("Summary:\r\n\r\n1. The tests pass now.\r\n2. More", "The tests pass now."),
        ("Summary\n=======\nThe tests pass now.", "The tests pass now."),
        ("```sh\nmake all\n```\nThat builds it all.", "That builds it all."),
        ("| a | b |\n|---|---|\n\n---\nTwo columns differ.", "Two columns differ."),
        ("Done. All 12 tests pass. Anything else", "Done. All 12 tests pass."),
        (
            "It rounds early, e.g. in v1.2 of\nthe cart. Next",
            "It rounds early, e.g. in v1.2 of the cart.",
        ),
        ("# 概要\n合計を修正しました。テストも通ります。", "合計を修正しました。"),
        ("परीक्षण सफल रहे। आगे बढ़ें", "परीक्षण सफल रहे।"),
        ("## All done", "All done"),
        ("", ""),
    ],
)
def test_the_first_sentence(reply, sentence):
    assert first_sentence(reply) == sentence


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("There are two ways.\n\nShould I round each line?", "Should I round each line?"),
        ("It passes. **Shall I commit `cart.py`?** 🙂\n", "Shall I commit cart.py?"),
        ("Go on? (yes/no)", "Go on?"),
        ("Which do you prefer?\n\n1. Round each line\n2. Round the total", "Which do you prefer?"),
        ("Done. Should I also update\nthe changelog?", "Should I also update the changelog?"),
        ("修好了。要提交吗？", "要提交吗？"),
        ("修正しました。コミットしますか。", "コミットしますか。"),
        ("تم الإصلاح. هل أتابع؟\u200f", "هل أتابع؟"),
        ("Έτοιμο. Να συνεχίσω;", "Να συνεχίσω;"),
        ("Listo. ¿Sigo con las pruebas?", "¿Sigo con las pruebas?"),
        ("Why did it fail? It rounded early.", None),
        ("## What changed?\n- The total\n- Its test", None),
        ("Use this:\n```js\nconst a = b?\n```", None),
        ("The type is now `Int?`", None),
        ("It ends with return x;", None),
        ("?", None),
    ],
)
def test_the_closing_question(reply, question):
    assert closing_question(reply) == question


@given(st.text() | st.text("#*_`-|>[]()?.。 \na1", max_size=60))
def test_any_reply_gives_one_short_line(reply):
    for words in (first_sentence(reply), closing_question(reply) or ""):
        assert "\n" not in words
        assert len(words) <= LONGEST
