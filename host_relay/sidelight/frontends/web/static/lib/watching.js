// Which content the page asks the relay for.

import { href } from "./routes.js";
import { load } from "./saved.js";
import { relay, state } from "./store.js";

export const STEPS_AT_ONCE = 40;
export const isWide = matchMedia("(min-width: 880px)");

/** The first step that the reading view shows, by its address. @type {Map<string, number>} */
export const firstStep = new Map();

/** @type {Record<string, Slot>} */
let watched = {};

/** @returns {Record<string, Slot>} */
function slotsFor(/** @type {Link} */ link) {
  const { screen, session } = link;
  if (screen === "deck" && isWide.matches) {
    return {
      usage: { link: { screen: "usage" } },
      timeline: { link: { screen: "timeline" }, start: 0, stop: 12 },
    };
  }
  if (screen === "session") {
    const steps = {
      link: { screen: "agent", session, agent: "" },
      start: isWide.matches ? -8 : -5,
    };
    return { main: { link }, tree: { link: { screen: "agents", session } }, steps };
  }
  if (screen === "agent")
    return { main: { link, start: firstStep.get(href(link)) ?? -STEPS_AT_ONCE } };
  if (screen === "timeline") return { main: { link, start: 0, stop: 200 } };
  return ["agents", "step", "workflow", "request", "usage"].includes(screen)
    ? { main: { link } }
    : {};
}

/** Call it before drawing: it drops the views of what is no longer wanted. */
export function watchWhatShows() {
  /** @type {Record<string, Slot>} */
  const slots = {
    deck: { link: { screen: "deck", filter: load("filter") ?? undefined } },
    ...slotsFor(state.link),
  };
  if (state.sheet?.watch) slots.sheet = { link: state.sheet.watch };
  if (JSON.stringify(slots) === JSON.stringify(watched)) return;
  for (const name in watched) {
    const isSame =
      name === "deck" || (slots[name] && href(slots[name].link) === href(watched[name].link));
    if (!isSame) delete state.views[name];
  }
  watched = slots;
  relay.watch(slots);
}
