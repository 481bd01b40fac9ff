"""What the keys and the strip show, and that they stay where they are."""

import base64
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor

from sidelight.content.exact import visible
from sidelight.content.parts import Block
from sidelight.content.states import LOOKS
from sidelight.errors import UserError
from sidelight.fleet import events as ev
from sidelight.frontends.streamdeck import faces, screens
from sidelight.frontends.streamdeck.drawing import picture
from sidelight.frontends.streamdeck.pages import Area, page_faces, paged
from sidelight.frontends.streamdeck.protocol import MODELS
from sidelight.frontends.streamdeck.screens.home import seated
from sidelight.frontends.streamdeck.screens.screen import Context, Place, Route
from tests.streamdeck.app import CLASSIC, MINI, PEDAL, PLUS
from tests.support.content import snapshot


def start(bench, *projects):
    for project in projects:
        bench.begin_turn(project)
        bench.wait(0.2)


def names(deck, count):
    return [deck.lines(key)[1:2] for key in range(count)]


def colors(deck, key):
    image = Image.open(io.BytesIO(base64.b64decode(deck.images[key].partition(",")[2])))
    return [color for _, color in sorted(image.getcolors(), reverse=True)]


def limits(bench, client, *percents):
    now = bench.store.snapshot().now
    events = [ev.SessionSeen(client, now, client, client, client.title(), project=client)]
    windows = zip((300, 10080), percents, strict=False)
    bench.store.apply(events + [ev.LimitRead(client, now, *it, now + 3600) for it in windows])
    bench.wait(0.2)


def test_each_session_has_a_key_in_its_state_s_colour_and_only_needs_you_is_filled(bench):
    deck = bench.deck()
    assert deck.text(0) == "No sessions"
    start(bench, "blog", "docs", "shop")
    bench.tell(ev.Finished, "stop", project="docs")
    bench.ask("make")
    bench.wait(0.2)
    assert deck.text(2) == "now shop Run make?"
    for key, state in enumerate(["working", "done", "needs_you"]):
        color = ImageColor.getrgb(LOOKS[state].dark)
        assert color in colors(deck, key)
        assert (colors(deck, key)[0] == color) == (state == "needs_you")


def test_a_session_keeps_its_key_as_others_come_and_go(bench):
    deck = bench.deck()
    start(bench, "a", "b", "c")
    bench.ask("make", project="c")
    bench.tell(ev.Finished, "stop", project="a")
    deck.hold("now a")
    deck.press("Dismiss")
    bench.wait(10)
    assert names(deck, 3) == [[], ["b"], ["c"]]
    start(bench, "d")
    assert names(deck, 3) == [["d"], ["b"], ["c"]]


def test_more_sessions_than_keys_are_paged_and_one_that_needs_you_is_not_missed(bench):
    deck = bench.deck(MINI)
    start(bench, *"abcdef")
    deck.press("More 1 of 2")
    assert names(deck, 3) == [["e"], ["f"], []]
    deck.press("More 2 of 2")
    bench.ask("make", project="f")
    bench.wait(0.2)
    assert names(deck, 4) == [["a"], ["b"], ["c"], ["d"]]
    assert (deck.text(4), deck.face(4).fill) == ("1 needs you", "alert")
    bench.wait(7)  # the hand has gone
    assert names(deck, 4) == [["a"], ["b"], ["c"], ["f"]]


def test_nothing_moves_under_a_finger_and_a_key_that_just_changed_is_deaf(bench, monkeypatch):
    went = []
    perform = bench.actions.perform
    monkeypatch.setattr(bench.actions, "perform", lambda it: went.append(it) or perform(it))
    deck = bench.deck(MINI)
    start(bench, *"abcde")
    bench.wait(1)
    deck.down(4)
    start(bench, "f")  # More would now take this key
    assert deck.text(4).startswith("now e")
    deck.up(4)
    assert [(it.kind, it.session) for it in went] == [("go", "e")]
    assert deck.text(4) == "Its process is not known."
    bench.wait(10)
    bench.ask("make", project="f")
    deck.press("now f", after=0.1)
    assert len(went) == 1
    deck.press("now f")
    assert went[1].session == "f"


@given(st.lists(st.tuples(st.lists(st.sampled_from("abcdefgh"), unique=True), st.booleans())))
def test_every_session_has_one_seat_and_none_on_the_first_page_changes_places(steps):
    seats = []
    for listed, at_rest in steps:
        before, seats = seats, seated(seats, listed, listed[:3], 3, at_rest)
        assert sorted(filter(None, seats)) == sorted(listed)
        for place, key in enumerate(before[:3]):
            if key in listed and (key in listed[:3] or not at_rest):
                assert seats[place] == key
        assert not at_rest or set(listed[:3]) <= set(seats[:3])


def test_the_strip_shows_limits_and_cost_and_a_dial_brings_in_the_rest(bench):
    deck = bench.deck(PLUS)
    limits(bench, "claude", 62, 31)
    limits(bench, "codex", 12)
    assert deck.text("d1").startswith("Claude 5h 62% 7d 31% resets")
    assert deck.text("d2").startswith("Codex 5h 12%") and deck.text("d3") == "Today –"
    assert deck.strip == {dial: deck.images[dial] for dial in deck.dials}
    limits(bench, "other", 99)
    assert [deck.lines(dial)[0] for dial in deck.dials[1:]] == ["Other", "Claude", "Codex"]
    deck.turn(1, "d2")
    assert [deck.lines(dial)[0] for dial in deck.dials[1:]] == ["Claude", "Codex", "Today"]


def test_without_dials_a_key_has_the_limits_and_any_warning(bench):
    deck = bench.deck()
    limits(bench, "claude", 62, 31)
    limits(bench, "codex", 12)
    assert deck.text(14) == "Claude 5h 62% 7d 31%"
    bench.store.warn("hooks", "Hooks are not installed")
    deck.press("Hooks are not installed")
    assert deck.find("Codex 5h 12%") and deck.find("Today")
    bench.wait(80)
    assert deck.find("Back") is None


def test_an_idle_deck_is_sent_nothing(bench):
    deck = bench.deck(PLUS)
    bench.wait(10)
    deck.heard.clear()
    bench.wait(600)
    assert deck.heard == []


def test_privacy_keeps_the_agent_s_words_off_every_key(bench):
    deck = bench.deck()
    bench.ask("secret")
    deck.hold("Run secret?", after=1)
    deck.down(14)  # even a finger does not keep them there
    bench.set(privacy=True)
    deck.up(14)
    for words in ("Options", "Back", "Back"):
        assert deck.find("secret") is None
        deck.press(words)
    assert deck.find("shop") == 0 and deck.find("secret") is None


def test_an_agent_s_text_reaches_the_app_only_as_pixels(bench):
    deck = bench.deck(PLUS)
    bench.ask('echo "}{<svg/>\x1b[2J\u202e', project="<b>\x1b[31mx")
    deck.hold("<b>x", after=1)
    assert deck.page()[1] == 'echo "}{<svg/>‹ESC›[2J‹U+202E›'
    for message in deck.heard:
        if message["event"] != "setGlobalSettings":
            assert message["event"] in ("setImage", "setFeedback")
            (image,) = message["payload"].values()
            data = image.removeprefix("data:image/png;base64,")
            assert base64.b64decode(data, validate=True).startswith(b"\x89PNG")


AREAS = [Area(faces.key_style(72), 1, 1), Area(faces.key_style(80), 3, 1)]
AREAS += [Area(faces.key_style(96), 8, 3), Area(faces.strip_style(), 4, 1)]


@given(
    st.sampled_from(AREAS), st.lists(st.text("ab …¶\t修é-", max_size=90), min_size=1, max_size=4)
)
def test_the_pages_give_back_exactly_the_text_and_all_of_it_is_on_the_keys(area, lines):
    text = "\n".join(visible(line, is_code=True) for line in lines)
    pages = paged(area, (Block("code", text),))
    rows = ["".join(row.pieces) for page in pages for row in page]
    read = "".join(row[1:] if row[0] == "…" else "\n" + row for row in rows)
    assert read[1:].replace("¶", "") == text or len(pages) > 99
    for face in page_faces(area, pages[0]):
        assert_inside(face)


def assert_inside(face):
    for op in face.ops:
        if isinstance(op, faces.Text):
            assert op.x >= 0 and op.x + op.font.width(op.text) <= face.width, op
            assert op.y >= 0 and op.y + op.font.height <= face.height, op


@pytest.mark.parametrize("scene", ["design", "trouble", "scripts", "empty"])
@pytest.mark.parametrize("model", MODELS.values(), ids=lambda model: model.name)
def test_every_screen_fits_every_deck(scene, model):
    fleet, style = snapshot(scene), faces.key_style(model.pixels)
    keys = [Place(False, y, x, "") for y in range(model.rows) for x in range(model.columns)]
    dials = [Place(True, 0, x, "") for x in range(model.dials)]
    ctx = Context(fleet, style, keys, dials, {}, lambda _: None, lambda _: False, [], False, True)
    routes, seen = [Route()], {Route()}
    while routes:
        for key in screens.build(ctx, routes.pop()).keys.values():
            assert_inside(key.face)
            new = {it for it in key.meaning if isinstance(it, Route)} - seen
            routes, seen = routes + list(new), seen | new
    assert Route("usage") in seen


def test_a_space_in_code_is_drawn_since_a_gap_between_keys_would_hide_it():
    area = AREAS[1]
    with_space, without = (
        picture(page_faces(area, paged(area, (Block("code", text),))[0])[0]).tobytes()
        for text in ("rm -rf / xxxxxxxxxxxx", "rm -rf /")
    )
    assert with_space != without


def test_a_new_deck_is_offered_its_layout_once(bench):
    deck = bench.deck(MINI, only=[])
    for _ in range(2):
        bench.wait(5)
        deck.say(deck.plugged_in())
    offers = [it["payload"] for it in deck.heard if it["event"] == "switchToProfile"]
    assert offers == [{"profile": "profiles/mini"}] and deck.settings["laid_out"] == [deck.id]


def test_a_deck_is_drawn_again_after_sleep_or_unplugging(bench):
    deck = bench.deck(CLASSIC)
    unplugged = {"event": "deviceDidDisconnect", "device": deck.id}
    for messages in ([{"event": "systemDidWakeUp"}], [unplugged, deck.plugged_in()]):
        deck.images.clear()
        deck.say(*messages)
        assert sorted(deck.images) == deck.keys


def test_a_pedal_and_a_plugin_of_another_version_get_nothing(bench):
    deck = bench.deck(PEDAL)
    assert deck.images == {}
    with pytest.raises(UserError):
        deck.say({"event": "hello", "version": 2})
