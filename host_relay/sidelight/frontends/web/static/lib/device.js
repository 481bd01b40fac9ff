// What the page asks of the browser itself: its theme, its tab and a screen that stays on.

import { load } from "./saved.js";
import { state } from "./store.js";

/** @type {Promise<WakeLockSentinel | null> | null} */
let lock = null;

/** @param {string} selector @param {string} name @param {string} value */
function set(selector, name, value) {
  const element = document.querySelector(selector);
  if (element?.getAttribute(name) !== value) element?.setAttribute(name, value);
}

export function updateDevice() {
  const headline = state.phase === "live" ? state.status?.headline : null;
  const title = [headline?.text ?? (state.phase === "stale" && "Not live"), "Sidelight"]
    .filter(Boolean)
    .join(" · ");
  if (document.title !== title) document.title = title;
  set("html", "data-phase", state.phase);
  set("html", "data-theme", load("theme", "localStorage") ?? "auto");
  const style = getComputedStyle(document.documentElement);
  set("[name=theme-color]", "content", style.getPropertyValue("--background"));
  const colour = style.getPropertyValue(
    headline?.state === "needs_you" ? "--alert" : `--${headline?.state ?? "idle"}`,
  );
  const dot = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r=".8" fill="${colour}"/></svg>`;
  set("[rel=icon]", "href", `data:image/svg+xml,${encodeURIComponent(dot)}`);

  // The browser drops the lock whenever the page is hidden.
  if (load("awake", "localStorage") && !document.hidden) {
    lock ??= navigator.wakeLock?.request().catch(() => null);
  } else {
    lock?.then((sentinel) => sentinel?.release());
    lock = null;
  }
}
