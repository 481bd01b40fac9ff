// The history is asked for, not pushed. A view names what it wants each time that it is drawn.

import { load } from "../lib/saved.js";
import { redraw, relay, state } from "../lib/store.js";

const FRESH_MS = 30_000;

/**
 * @typedef {{asked: string, at: number, answered?: string, data?: any, problem?: string}} Result
 */
/** @type {Record<string, Result>} */
let results = {};
let reader = "";

/** @returns {{search?: string, since?: string}} */
export const filters = () => ({
  since: load("since") || undefined,
  search: (!state.status?.privacy && load("search")) || undefined,
});

/**
 * The last answer stays until the next comes, so that typing does not blank the list.
 * @param {"tasks" | "task" | "compare"} name @param {object} query @returns {Result}
 */
export function ask(name, query) {
  // Nothing read under one setting of privacy is shown under another.
  const now = `${state.status?.device} ${state.status?.privacy}`;
  if (reader !== now) [reader, results] = [now, {}];
  const asked = JSON.stringify(query);
  const old = results[name];
  if (state.phase !== "live" || (old?.asked === asked && performance.now() - old.at < FRESH_MS))
    return old ?? {};
  const result = (results[name] = { ...old, asked, at: performance.now() });
  relay
    .history(name, query)
    .then(
      (data) => ({ data, problem: "" }),
      (error) => ({ data: undefined, problem: error.message }),
    )
    .then((answer) => Object.assign(result, answer, { answered: asked }))
    .then(redraw);
  return result;
}

export function askAgain() {
  for (const result of Object.values(results)) result.at = -Infinity;
  redraw();
}
