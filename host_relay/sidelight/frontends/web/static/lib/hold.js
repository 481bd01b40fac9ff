// A button that acts only once it has been held for a second, by pointer or by key.

import { h } from "./dom.js";
import { redraw } from "./store.js";

const HOLD_MS = 1000;
const CONFIRM_MS = 15_000;

/** @type {{meaning: string, timer: number} | null} */
let held = null;
/** @type {{meaning: string, at: number} | null} */
let asked = null;

function release() {
  if (!held) return;
  clearTimeout(held.timer);
  held = null;
  redraw();
}

addEventListener("blur", release);
document.addEventListener("visibilitychange", release);

/**
 * @param {string} verb
 * @param {Act | null} act null disables it. A hold ends if the act changes under it.
 * @param {(act: Act) => void} done
 */
export function holdButton(verb, act, done, tint = "done") {
  const meaning = JSON.stringify([verb, act]);
  const isKey = (/** @type {KeyboardEvent} */ event) => event.key === " " || event.key === "Enter";

  function begin(/** @type {Event} */ event) {
    const button = /** @type {HTMLElement} */ (event.currentTarget);
    if (!act || held) return;
    const timer = setTimeout(() => {
      release();
      if (button.isConnected) done(act);
    }, HOLD_MS);
    held = { meaning, timer };
    redraw();
  }

  // Screen readers and switches cannot hold, so they press twice, a second or more apart.
  const waited = () => (asked?.meaning === meaning ? performance.now() - asked.at : Infinity);
  function pressTwice() {
    if (!act || waited() < HOLD_MS) return;
    const isSecond = waited() < CONFIRM_MS;
    asked = isSecond ? null : { meaning, at: performance.now() };
    if (isSecond) done(act);
    redraw();
  }

  const props = {
    key: meaning,
    class: held?.meaning === meaning && "held",
    "aria-disabled": !act,
    onpointerdown(/** @type {PointerEvent} */ event) {
      // A touch is captured by default, which would hide a finger that slides off.
      /** @type {Element} */ (event.target).releasePointerCapture(event.pointerId);
      if (event.button === 0) begin(event);
    },
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (isKey(event)) event.preventDefault();
      if (isKey(event) && !event.repeat) begin(event);
    },
    onkeyup: release,
    onpointerup: release,
    onpointerleave: release,
    onpointercancel: release,
    onblur: release,
    oncontextmenu: () => false,
  };
  const twice =
    waited() < CONFIRM_MS ? `Wait a second, then press again to ${verb}` : `Press twice to ${verb}`;
  return h(
    "div.holder",
    { class: tint },
    h("button.button.hold", props, `Hold to ${verb}`),
    h(
      "button.button.twice",
      { "aria-disabled": !act, "aria-live": "polite", onclick: pressTwice },
      twice,
    ),
  );
}
