// What belongs to this browser: the away switch, its look, and whether it can answer.

import { h } from "../lib/dom.js";
import { load, save } from "../lib/saved.js";
import { redraw, relay, report, state } from "../lib/store.js";
import { codeForm } from "./pairing.js";
import { mark, page, panel, stateLabel, toggle } from "./parts.js";

const THEMES = [
  [null, "Automatic"],
  ["light", "Light"],
  ["dark", "Dark"],
];
const LEGEND = ["needs_you", "working", "done", "failed", "refused", "idle", "ended", "unknown"];
const KEYS = [
  ["↑ ↓", "Move through a list"],
  ["Enter", "Open, or hold it to allow"],
  ["Esc", "Go up"],
  ["/", "Search the history"],
];

/** @param {Child} label */
export function awaySwitch(label) {
  return (
    state.status?.can_answer &&
    toggle(label, state.status.away, (away) => relay.setAway(away).then(report))
  );
}

/** @param {string} name @param {unknown} value */
function choose(name, value) {
  save(name, value, "localStorage");
  redraw();
}

/** @param {string} title @param {string} note */
const explained = (title, note) => [h("strong", title), h("span.quiet", note)];

export function settings() {
  if (!state.status) return null;
  const { can_answer, why_not, device, privacy } = state.status;
  const theme = load("theme", "localStorage");
  return page(
    { title: "Settings", about: device, class: "narrow" },
    panel(
      "Answering",
      "",
      h(
        "div.card.stack",
        h(
          "p.labelled",
          mark(can_answer ? "done" : "idle"),
          can_answer ? "You can answer and steer from here." : why_not,
        ),
        privacy && h("p.quiet", "Privacy is on: prompts, commands and paths are hidden."),
        can_answer
          ? awaySwitch(explained("Away", "Agents wait longer for an answer from your pocket."))
          : codeForm(),
      ),
    ),
    panel(
      "Screen",
      "",
      h(
        "div.card.stack",
        h(
          "div.chips.wraps",
          { role: "group", "aria-label": "Theme" },
          THEMES.map(([id, label]) =>
            h(
              "button.chip",
              { "aria-pressed": id === theme, onclick: () => choose("theme", id) },
              label,
            ),
          ),
        ),
        "wakeLock" in navigator &&
          toggle(
            explained("Stay on", "For a tablet that stands on the desk."),
            !!load("awake", "localStorage"),
            (on) => choose("awake", on),
          ),
      ),
    ),
    panel(
      "Marks",
      "",
      h(
        "ul.card.legend",
        LEGEND.map((name) =>
          h("li.labelled", mark(name), h("span", { "aria-hidden": true }, stateLabel(name))),
        ),
      ),
    ),
    h(
      "div.keys",
      panel(
        "Keys",
        "",
        h(
          "dl.card.facts",
          KEYS.map(([key, does]) => [h("dt", key), h("dd", does)]),
        ),
      ),
    ),
  );
}
