// Keeps the reader's place: each pane's scroll over Back and reload, and the end of a growing list.

import { load, save } from "./saved.js";

const NEAR_END = 24; // pixels

/** @type {Record<string, number>} */
const positions = load("scroll") ?? {};
addEventListener("pagehide", () =>
  save("scroll", Object.fromEntries(Object.entries(positions).slice(-50))),
);

/** @returns {HTMLElement[]} */
export const panes = () =>
  [...document.querySelectorAll(/** @type {"div"} */ ("[data-place]"))].filter(
    (pane) => pane.clientHeight,
  );

/** @param {Element} pane */
export const isAtEnd = (pane) => pane.scrollHeight - pane.scrollTop - pane.clientHeight < NEAR_END;

/** @param {HTMLElement} pane */
export function notePlace(pane) {
  const { place, follows } = pane.dataset;
  if (!place || !pane.clientHeight) return;
  if (follows && isAtEnd(pane)) delete positions[place];
  else positions[place] = pane.scrollTop;
}

/** @param {() => void} draw */
export function keepingPlace(draw) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const before = new Map(
    panes().map((pane) => {
      const first = pane.dataset.follows ? pane.querySelector(".step") : null;
      return [
        pane,
        { wasAtEnd: isAtEnd(pane), first, top: first?.getBoundingClientRect().top ?? 0 },
      ];
    }),
  );
  draw();
  for (const pane of panes()) {
    const { place = "", follows } = pane.dataset;
    const old = before.get(pane);
    if (!old) pane.scrollTop = positions[place] ?? (follows ? pane.scrollHeight : 0);
    else if (follows && old.wasAtEnd && pane.dataset.follows === "end")
      pane.scrollTop = pane.scrollHeight;
    else if (old.first?.isConnected && old.first.getBoundingClientRect().top !== old.top) {
      pane.scrollTop += old.first.getBoundingClientRect().top - old.top;
    }
  }
  // A row loses the focus when it is moved.
  if (focused?.isConnected && document.activeElement === document.body)
    focused.focus({ preventScroll: true });
}
