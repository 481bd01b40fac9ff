// Keeps live updates from moving things under a finger or a pointer.

const AIMING_MS = 1500;
const SETTLING_MS = 400;

let isDown = false;
let touchedAt = -Infinity;
let aimedAt = -Infinity;
/** @type {string[]} */
let order = [];
/** @type {Map<string, number>} */
let movedAt = new Map();

for (const type of [
  "pointerdown",
  "pointerup",
  "pointercancel",
  "contextmenu",
  "blur",
  "keydown",
]) {
  addEventListener(type, () => {
    isDown = type === "pointerdown";
    touchedAt = performance.now();
  });
}

export const isPressing = () => isDown;

/** Whether the user is in the middle of something, so that the page should not change by itself. */
export const isBusy = () => isDown || performance.now() - Math.max(touchedAt, aimedAt) < AIMING_MS;

/** For a list's `onpointermove`. */
export function aim() {
  aimedAt = performance.now();
}

/**
 * While a pointer moves over the list, rows keep their places and new ones join the end.
 * @template {{key: string}} Row @param {Row[]} rows
 */
export function steadyOrder(rows) {
  const at = performance.now();
  const places = new Map(order.map((key, index) => [key, index]));
  const place = (/** @type {Row} */ row) => places.get(row.key) ?? order.length;
  const shown = at - aimedAt < AIMING_MS ? [...rows].sort((a, b) => place(a) - place(b)) : rows;
  const moved = (/** @type {string} */ key, /** @type {number} */ index) =>
    index < order.length && order[index] !== key ? at : (movedAt.get(key) ?? -Infinity);
  movedAt = new Map(shown.map(({ key }, index) => [key, moved(key, index)]));
  order = shown.map((row) => row.key);
  return shown;
}

/** A tap this soon after a row took another's place was meant for the other. @param {string} key */
export const justMoved = (key) => performance.now() - (movedAt.get(key) ?? -Infinity) < SETTLING_MS;
