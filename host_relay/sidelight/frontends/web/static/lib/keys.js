// Keys beyond Tab and Enter.

import { go, parent } from "./routes.js";
import { state } from "./store.js";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    state.sheet ||
    target.matches("input, textarea, select")
  )
    return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const up = parent(state.link);
  const search = document.querySelector(/** @type {"input"} */ ("[type=search]"));
  if (event.key === "Escape" && up) go(up);
  else if (event.key === "/" && search) search.focus();
  else if (step && (target.matches(".row") || (!up && target.matches("body, aside .scroll")))) {
    const list = target.closest(".scroll") ?? document.querySelector("aside");
    const rows = [...(list?.querySelectorAll(/** @type {"a"} */ ("a.row")) ?? [])];
    if (!rows.length) return;
    rows[rows.findIndex((row) => row === target) + step]?.focus();
  } else return;
  event.preventDefault();
}
