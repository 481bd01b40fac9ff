// Tells the gate what has been on the screen, and passes presses to it.
//
// An element made with `reading` counts as read from its top down, as far as it has been in view
// without a gap. Jumping to its end reads nothing.

import { redraw, relay, report, state } from "./store.js";

const SLACK = 2; // pixels, for rounding

/** @typedef {{share: number, width: number, layout?: string}} Progress */
/** @type {Map<string, Progress>} */
const progress = new Map();
/** @type {Set<string>} */
const armed = new Set();
let told = "[]";
let guard = Promise.resolve(false);

/**
 * The props of the element that shows all of a subject.
 * @param {string} subject @param {string} [layout] when it changes, the reading starts again
 */
export const reading = (subject, pieces = 1, layout = "") => ({
  "data-subject": subject,
  "data-pieces": pieces,
  "data-layout": layout,
});

/** From 0 to 1. @param {string} subject */
export const shareRead = (subject) => progress.get(subject)?.share ?? 0;

/**
 * Whether it has been on the screen long enough for a press to be meant for it.
 * @param {string} subject
 */
export const isArmed = (subject) => state.phase === "live" && armed.has(subject);

/** @returns {HTMLElement[]} */
const subjects = () => [...document.querySelectorAll(/** @type {"div"} */ ("[data-subject]"))];

/** @param {string} subject */
function forget(subject) {
  progress.delete(subject);
  armed.delete(subject);
}

/** @param {HTMLElement} element */
function advance(element) {
  const { subject = "", layout } = element.dataset;
  if (progress.get(subject)?.layout !== layout) forget(subject);
  const box = element.getBoundingClientRect();
  const frame = (element.closest(".scroll") ?? element).getBoundingClientRect();
  const old = progress.get(subject);
  const isCovered = document.hidden || (state.sheet && !element.closest("dialog"));
  // Text that has been wrapped anew is in other places.
  let share = old && (old.share === 1 || old.width === box.width) ? old.share : 0;
  if (box.height && !isCovered && frame.top - box.top <= share * box.height + SLACK) {
    share = Math.max(share, Math.min(1, (frame.bottom + SLACK - box.top) / box.height));
  }
  progress.set(subject, { share, width: box.width, layout });
  return share !== old?.share;
}

/** Call it after drawing and on scrolling. */
export function measure() {
  const elements = subjects();
  if (elements.filter(advance).length) redraw();
  const parts = elements.flatMap(({ dataset: { subject = "", pieces, layout } }) => {
    // Piece 0 stands for having been in sight at all, which is enough for a deny.
    const count = Number(pieces) + 1;
    const length = 1 + Math.floor(shareRead(subject) * (count - 1));
    return Array.from({ length }, (_, index) => ({ subject, index, count, layout }));
  });
  const present = new Set(parts.map((part) => part.subject));
  for (const subject of progress.keys()) if (!present.has(subject)) forget(subject);
  const telling = state.phase === "live" ? JSON.stringify(parts) : "";
  if (telling === told) return;
  told = telling;
  if (!telling) return armed.clear();
  guard = relay.show(parts);
  guard.then((isReady) => {
    if (told !== telling) return;
    if (!isReady) return void (told = "");
    for (const subject of present) armed.add(subject);
    redraw();
  });
}

/** Scrolls on to what has not been read. @param {string} subject */
export function readOn(subject) {
  const element = subjects().find((it) => it.dataset.subject === subject);
  const scroller = element?.closest(".scroll");
  if (!element || !scroller) return;
  const box = element.getBoundingClientRect();
  const unread = box.top + shareRead(subject) * box.height;
  scroller.scrollBy(0, unread - scroller.getBoundingClientRect().top - 48);
}

/** Resolves to whether the gate took it. @param {Act} act */
export async function press(act) {
  await guard; // scrolling starts the guard time again
  return report(await relay.press(act));
}
