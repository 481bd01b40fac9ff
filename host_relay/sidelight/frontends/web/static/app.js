// Starts the page, and draws it again whenever something changes.

import { updateDevice } from "./lib/device.js";
import { render } from "./lib/dom.js";
import { onKey } from "./lib/keys.js";
import { keepingPlace, notePlace, panes } from "./lib/place.js";
import { currentLink, go } from "./lib/routes.js";
import { measure } from "./lib/seen.js";
import { isBusy, isPressing } from "./lib/steady.js";
import { events, redraw, relay, state } from "./lib/store.js";
import { isWide, watchWhatShows } from "./lib/watching.js";
import { shell } from "./views/shell.js";

const CLOSED_MS = 3000;

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
let frame = 0;
let hasNews = false;
let wantsFocus = false;
let isUnread = true;
let closedAt = Infinity; // when the request in view was found to wait no more
/**
 * Those that have been put in front of the user, or were there already.
 * @type {Set<string | undefined> | null}
 */
let knownRequests = null;

function draw() {
  frame = 0;
  hasNews = false;
  watchWhatShows();
  keepingPlace(() => render(root, shell()));
  const dialog = root.querySelector("dialog");
  if (state.sheet && !dialog?.open) dialog?.showModal();
  if (!state.sheet && dialog?.open) dialog.close();
  if (wantsFocus) focusMain();
  measure();
  updateDevice();
  markRead();
  followRequests();
}

/** So that a screen reader starts on the new view, and keys scroll it. */
function focusMain() {
  const pane = ["deck", "history"].includes(state.link.screen) ? panes()[0] : panes().at(-1);
  if (!pane || root.querySelector("main [aria-busy]")) return;
  wantsFocus = false;
  const isOnList = isWide.matches && document.activeElement?.closest("aside");
  if (!isOnList) pane.focus({ preventScroll: true });
}

function markRead() {
  const { session } = state.link;
  if (!isUnread || !session || !state.status?.can_act || !state.views.main) return;
  isUnread = false;
  relay.perform({ type: "action", kind: "read", session });
}

/**
 * Some clients wait for an answer only while their request is on a screen, so the deck opens it.
 */
function followRequests() {
  if (!state.status || state.phase !== "live") return;
  const { requests, can_answer } = state.status;
  const { screen, item } = state.link;
  const isClosed = screen === "request" && !requests.some((link) => link.item === item);
  closedAt = isClosed ? Math.min(closedAt, performance.now()) : Infinity;
  // "The next request" is pinned to one, so that another cannot take its place under a finger.
  // One that was answered elsewhere gives way, or a tablet on the desk would show it for ever.
  const isOver = performance.now() - closedAt > CLOSED_MS && !isBusy() && !state.sheet;
  if (isClosed && (!item || isOver)) return go(requests[0] ?? { screen: "deck" }, true);
  const fresh = requests.find((link) => knownRequests && !knownRequests.has(link.item));
  if (fresh && can_answer && screen === "deck") {
    if (isBusy() || state.sheet) return;
    if (state.toast?.key) state.toast = null; // it tells of this request
    go(fresh);
  }
  knownRequests = new Set(requests.map((link) => link.item));
}

function onNews() {
  hasNews = true;
  if (!isPressing()) redraw();
}

events.addEventListener("change", () => (frame ||= requestAnimationFrame(draw)));
events.addEventListener("news", onNews);
// A hidden tab gets no frames, but its title still tells of the fleet.
events.addEventListener("news", () => document.hidden && updateDevice());
addEventListener("hashchange", () => {
  Object.assign(state, { link: currentLink(), sheet: null });
  wantsFocus = isUnread = true;
  watchWhatShows();
  redraw();
});
addEventListener(
  "scroll",
  (event) => {
    if (event.target instanceof HTMLElement) notePlace(event.target);
    measure();
  },
  true,
);
addEventListener("pointerup", () => hasNews && setTimeout(onNews)); // after the click
addEventListener("resize", redraw);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => (document.hidden ? updateDevice() : redraw()));
setInterval(onNews, 1000);
watchWhatShows();
relay.start();
redraw();
