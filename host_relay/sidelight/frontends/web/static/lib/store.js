// Everything that the page is drawn from.

import { Connection } from "../connection.js";
import { currentLink } from "./routes.js";

const TOAST_MS = 4000;

export const state = {
  phase: "connecting",
  /** @type {{since?: number, problem?: string, digits?: string}} */
  detail: {},
  /** @type {Status | null} */
  status: null,
  link: currentLink(),
  /** The latest view in each slot that is watched. @type {Record<string, View | undefined>} */
  views: {},
  /**
   * The open dialog. `watch` fills the slot "sheet".
   * @type {{draw: () => Child, watch?: Link} | null}
   */
  sheet: null,
  /** Half-typed text, by what it is for. It is never stored. @type {Map<string, string>} */
  drafts: new Map(),
  /** @type {Toast | null} */
  toast: null,
};

/** "change" asks for a redraw now, and "news" for one as soon as nothing is being pressed. */
export const events = new EventTarget();

export function redraw() {
  events.dispatchEvent(new Event("change"));
}

function news() {
  events.dispatchEvent(new Event("news"));
}

export const relay = new Connection({
  onPhase(phase, detail) {
    Object.assign(state, { phase, detail: detail ?? {} });
    if (phase === "unpaired")
      Object.assign(state, { status: null, views: {}, sheet: null, toast: null });
    redraw();
  },
  onStatus(status) {
    state.status = status;
    news();
  },
  onView(slot, view) {
    state.views[slot] = view;
    news();
  },
  onToast(told) {
    const { screen, session } = state.link;
    const isInView = told.key === session && ["request", "session"].includes(screen);
    if (!isInView) toast(told);
  },
});

/** The relay's clock, which stands still while the page is stale. */
export function now() {
  return (state.phase === "stale" && state.detail.since) || relay.now();
}

/** @param {Toast} told */
export function toast(told) {
  state.toast = told;
  news();
  setTimeout(() => {
    if (state.toast === told) state.toast = null;
    news();
  }, TOAST_MS);
}

/** @param {Receipt} receipt */
export function report({ taken, text }) {
  if (text) toast({ state: taken ? "done" : "failed", text });
  return taken;
}

/** @param {typeof state.sheet} sheet */
export function openSheet(sheet) {
  state.sheet = sheet;
  redraw();
}
