"""Every view of the page, drawn from the real relay."""

import re

import pytest
from playwright.sync_api import expect

from sidelight_sim.scenes import SCENES
from sidelight_sim.scenes.stage import HAIKU, Stage
from tests.support import web
from tests.support.histories import history
from tests.support.page_scenes import links, visit, write_past

pytestmark = [pytest.mark.slow, pytest.mark.needs(*web.NEEDS)]
expect.set_options(timeout=30_000)

SMALL = {"width": 320, "height": 568}
SAYS = {
    "deck": "Fixed the 4 broken links.",
    "request": "--to 0042_order_totals",
    "timeline": "Add an RSS feed for tags",
    "usage": "62%",
    "settings": "sidelight web pair --here",
    "session": "Write the backfill",
    "agent": "Totals now round once, at the end.",
    "step": "Result",
    "workflow": "Run the tests",
    "agents": "Update the types",
    "history": "Needs attention",
    "task": "const start = page * SIZE;",
    "compare": "Median cost of a task",
}
TOO_WIDE = (
    "[...document.querySelectorAll('#app, .scroll')].some(it => it.scrollWidth > it.clientWidth)"
)
NAMELESS = re.compile(r"^\s*- (button|link|img|textbox|searchbox|switch|heading)(:| \[|$)", re.M)
# The text that falls short of 4.5:1, with each colour read back from a canvas.
FAINT = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(layers) {
    for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  const behind = (it) =>
    it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : [];
  return [...document.querySelectorAll("#app *:not(svg *)")].filter((it) => {
    if (![...it.childNodes].some((node) => node.data?.trim())) return false;
    const layers = behind(it);
    const ratio = luminance(layers) / luminance([...layers, getComputedStyle(it).color]);
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((it) => it.textContent);
}"""


def sign_in(page):
    page.goto(web.sign_in_link())
    page.get_by_role("navigation", name="Sections").wait_for()


@pytest.mark.parametrize(("size", "theme"), [(SMALL, "dark"), (web.DESKTOP["viewport"], "light")])
def test_each_view_says_its_piece_fits_and_can_be_read_by_eye_and_ear(relay, page, size, theme):
    write_past(9)
    history()
    relay.show(scene := SCENES["design"]())
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=theme)
    sign_in(page)
    for view, address in links(scene, "shop-api").items():
        visit(page, address)
        expect(page.locator("#app")).to_contain_text(SAYS[view])
        assert not page.evaluate(TOO_WIDE), view
        assert page.evaluate(FAINT) == [], view
        assert not NAMELESS.search(spoken := page.locator("#app").aria_snapshot()), spoken
        assert page.get_by_role("main").count() == 1, view


def test_views_of_nothing_say_so_and_the_first_load_is_small_and_all_ours(relay, page):
    sign_in(page)
    expect(page.get_by_text("Start an agent to see it here")).to_be_visible()
    entries = page.evaluate("performance.getEntries().map(it => [it.name, it.transferSize])")
    loaded = [(url, size) for url, size in entries if size is not None]
    assert 10_000 < sum(size for _, size in loaded) < 100_000
    assert all(url.startswith(page.evaluate("origin")) for url, _ in loaded)
    for address in links(SCENES["design"](), "shop-api").values():
        if address not in ("settings", "request", "task?item=last"):
            visit(page, address)
            expect(page.locator(".nothing")).to_be_visible()


def test_a_subagent_hangs_from_its_call_and_those_that_are_done_fold_away(relay, page):
    relay.show(scene := SCENES["crowd"]())
    sign_in(page)
    visit(page, links(scene, "monorepo")["session"])
    tree = page.locator(".tree")
    expect(tree).to_contain_text("Check part 15 of the audit")
    expect(tree).not_to_contain_text("Check part 2 of the audit")
    page.get_by_role("button", name="Show 14").click()
    fork = tree.locator(".fork", has_text="Check part 2 of the audit")
    expect(fork.locator(".fork .row")).to_contain_text("List the callers")
    fork.locator("a.call").first.click()
    expect(page.get_by_role("heading", name="Agent")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("subagent_type: Plan")


def test_history_is_searched_and_a_mark_takes_a_task_out_of_attention(relay, page):
    write_past(3)
    history()
    sign_in(page)
    visit(page, "history")
    expect(page.locator("a.row").first).to_contain_text("Upgrade the gateway's TLS")
    page.keyboard.press("/")
    page.keyboard.type("gateway")
    expect(page.locator("a.row")).to_have_count(1)
    page.locator("a.row").click()
    page.get_by_role("button", name="Good").click()
    expect(page.get_by_role("button", name="Good", pressed=True)).to_be_visible()
    page.go_back()
    expect(page.locator("a.row")).to_contain_text(["marked good"])
    expect(page.get_by_text("Needs attention")).to_be_hidden()
    assert [task["mark"] for task in history("--search", "gateway")["tasks"]] == ["good"]


def test_agents_text_stays_text(relay, page):
    text = "<img class=made src=x><script class=made>1<script>"
    write_past(1, title=text)
    history()
    stage = Stage()
    main = stage.session(text, 60, branch=text)
    main.prompt(text)
    main.say(text)
    main.spawn(text, text, HAIKU).finish(text)
    main.call("Edit", text, file_path=text, old_string="", new_string=text)
    main.ask(text, command=text)
    relay.show(scene := stage.scene())
    sign_in(page)
    for view, address in links(scene, text).items():
        if view not in ("usage", "settings", "compare"):
            visit(page, address)
            expect(page.locator("#app")).to_contain_text("<img class=made")
            assert page.locator(".made").count() == 0, view
