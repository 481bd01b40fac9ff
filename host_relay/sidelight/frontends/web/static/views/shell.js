// The whole page: tabs, the list at the side, the chosen view, and what floats over them.

import { h } from "../lib/dom.js";
import { href, section } from "../lib/routes.js";
import { openSheet, redraw, state } from "../lib/store.js";
import { isWide } from "../lib/watching.js";
import { deck } from "./deck.js";
import { pairing } from "./pairing.js";
import { clock, icon, loading, mark, nothing, page, panel } from "./parts.js";
import { agentSteps, fullStep } from "./reading.js";
import { closedRequest, request } from "./request.js";
import { session } from "./session.js";
import { settings } from "./settings.js";
import { moments, timeline } from "./timeline.js";
import { agentList } from "./tree.js";
import { usage, usageCharts } from "./usage.js";
import { workflow } from "./workflow.js";

const TABS = /** @type {const} */ ([
  ["deck", "Sessions"],
  ["timeline", "Timeline"],
  ["usage", "Usage"],
  ["history", "History"],
  ["settings", "Settings"],
]);

/** @type {Record<string, (view: View) => Child>} */
const SCREENS = {
  Overview: session,
  AgentTree: agentList,
  AgentSteps: agentSteps,
  FullStep: fullStep,
  WorkflowPhases: workflow,
  FullRequest: request,
  Timeline: timeline,
  Usage: usage,
};

/** @type {typeof import("../history/index.js") | undefined} */
let history;
/** @type {Promise<unknown> | undefined} */
let importing;

export function shell() {
  if (state.phase === "unpaired" || state.phase === "confirming") return pairing();
  if (!state.status) {
    const away = {
      title: "Cannot reach the relay",
      hint: "Trying again. Is Sidelight running on the computer?",
    };
    return h("main.welcome", nothing(state.phase === "stale" ? away : { title: "Connecting…" }));
  }
  const tab = section(state.link);
  if (tab === "history" && state.phase === "live") {
    importing ??= import("../history/index.js")
      .then((module) => (history = module))
      .then(redraw, () => location.reload());
  }
  const isList = ["deck", "history"].includes(state.link.screen);
  const list = () => (tab === "history" ? history?.taskBoard() : deck());
  const { sheet } = state;
  return [
    tabs(state.status, tab),
    state.phase === "stale" &&
      h(
        "p.stale",
        { role: "alert" },
        mark("unknown"),
        `Not live${state.detail.since ? ` since ${clock(state.detail.since)}` : ""}. Reconnecting…`,
      ),
    (isWide.matches || isList) &&
      h("aside", { key: tab === "history", role: isWide.matches ? null : "main" }, list()),
    (isWide.matches || !isList) && h("main", main(tab)),
    h(
      "dialog.sheet",
      { "aria-labelledby": "sheet-title", onclose: closed, onclick: closeFromOutside },
      sheet && [sheet.draw(), toasts()],
    ),
    !sheet && toasts(),
  ];
}

/** An open dialog covers and silences all that is outside it, so it has its own. */
function toasts() {
  const { toast } = state;
  return h(
    "div.toasts",
    { role: "status" },
    toast && h("p.toast", mark(toast.state), h("bdi.cut", toast.text)),
  );
}

/** @param {{target: HTMLDialogElement}} event */
function closed({ target }) {
  if (!target.open) openSheet(null);
}

/** @param {Event} event */
function closeFromOutside(event) {
  if (event.target === event.currentTarget) openSheet(null);
}

/** @param {Status} status @param {string} current */
function tabs({ requests }, current) {
  const waiting = requests.length > 0 && state.phase === "live";
  return h(
    "nav.tabs",
    { "aria-label": "Sections", class: state.link.screen === "request" && "yields" },
    h("img.logo", { src: "icon.svg", alt: "" }),
    TABS.map(([screen, label]) =>
      h(
        "a",
        { key: screen, href: href({ screen }), "aria-current": screen === current ? "page" : null },
        icon(screen),
        label,
        screen === "deck" &&
          waiting &&
          h("span.badge", requests.length, h("span.unseen", " waiting")),
      ),
    ),
  );
}

/** @param {string} tab */
function main(tab) {
  const { screen } = state.link;
  if (tab === "history") return history?.historyView() ?? loading();
  if (screen === "settings") return settings();
  if (screen === "deck") return summary();
  const view = state.views.main;
  if (!view) return loading();
  if (view.screen.screen !== "Empty") return SCREENS[view.screen.screen](view);
  if (screen === "request") return closedRequest(view.screen);
  return page(
    { title: TABS.find(([name]) => name === screen)?.[1] ?? "Session" },
    nothing(view.screen),
  );
}

/** Beside the deck, where there is room. */
function summary() {
  const { usage, timeline } = state.views;
  if (!usage || !timeline) return loading();
  return page(
    { title: "Overview", about: "Cost is at list prices" },
    usageCharts(usage.screen),
    timeline.screen.rows && panel("Latest", "", moments(timeline.screen)),
  );
}
