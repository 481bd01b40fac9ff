// One agent's prompts, replies and calls, following the newest.

import { h } from "../lib/dom.js";
import { isAtEnd } from "../lib/place.js";
import { href } from "../lib/routes.js";
import { redraw, state } from "../lib/store.js";
import { firstStep, STEPS_AT_ONCE } from "../lib/watching.js";
import { blocks } from "./blocks.js";
import { icon, mark, page, phrase, timed } from "./parts.js";
import { sessionDock, sessionTools } from "./steering.js";

const MOST_OPEN_LINES = 80; // a longer diff waits to be opened

/** The calls that the user has opened or closed. @type {Map<string, boolean>} */
const opened = new Map();
let openedAt = -Infinity;

/** @param {View<AgentSteps>} view */
export function agentSteps(view) {
  const { title, session, summaries, rows, total, neighbours } = view.screen;
  const place = href(state.link);
  const pane = document.querySelector("[data-follows]");
  const isFollowing = !pane || isAtEnd(pane);
  const start = total - rows.length;
  // The start stays put, so that nothing leaves while it is being read.
  if (!firstStep.has(place)) firstStep.set(place, start);
  else if (isFollowing && rows.length > 3 * STEPS_AT_ONCE)
    firstStep.set(place, total - STEPS_AT_ONCE);

  function showEarlier() {
    firstStep.set(place, Math.max(0, start - STEPS_AT_ONCE));
    openedAt = performance.now();
    redraw();
  }
  const frame = {
    title,
    state: view.screen.state,
    about: summaries[0],
    tools: sessionTools(view, session),
    dock: sessionDock(view, session),
    class: "narrow",
    // What has just been opened stays in view.
    body: { "data-follows": performance.now() - openedAt < 500 ? "paused" : "end" },
  };
  const others = neighbours.filter(
    (it, index) => !index || href(it.link) !== href(neighbours[0].link),
  );
  return page(
    frame,
    start > 0 && h("button.button", { onclick: showEarlier }, `Show earlier steps (${start})`),
    h(
      "ol.steps",
      rows.map((row) => step(row)),
    ),
    others.length > 0 &&
      h(
        "nav.neighbours",
        { "aria-label": "Other agents" },
        others.map(({ type, number, link }, index) =>
          h(
            "a.button",
            { href: href(link) },
            !index && icon("back"),
            h("span.cut", type, number != null && ` #${number}`),
            index > 0 && icon("next"),
          ),
        ),
      ),
    h(
      "div.latest",
      !isFollowing &&
        h("button.button", { onclick: () => pane.scrollTo(0, pane.scrollHeight) }, "Latest ↓"),
    ),
  );
}

/** @param {StepRow} row */
function isShortEdit({ target, blocks }) {
  return (
    target.kind === "edit" &&
    blocks.flatMap(({ text }) => text.split("\n", MOST_OPEN_LINES + 1)).length <= MOST_OPEN_LINES
  );
}

/** @param {StepRow} row @param {boolean} [isBrief] */
export function step(row, isBrief = false) {
  const { kind, id, link } = row;
  const props = { key: id, class: `step-${kind}` };
  if (kind === "remark") return h("li.quiet", { key: "remark" }, row.title);
  if (!row.state) {
    const text = isBrief ? h("p.clamp", { dir: "auto" }, row.title) : blocks(row.blocks);
    return h(
      "li.step",
      props,
      kind === "prompt" && h("p.quiet", "Prompt · ", timed(row.time)),
      text,
    );
  }
  const line = [
    mark(row.state),
    h("span.cut", h("strong", row.title), " ", h("span.target", phrase(row.target))),
    h("span.time", timed(row.time)),
  ];
  if (link && link.screen !== "step") {
    return h(
      "li.step",
      props,
      h(
        "a.summary",
        { href: href(link), class: row.state === "needs_you" && "alert" },
        line,
        icon("next"),
      ),
    );
  }
  const key = link ? href(link) : id;
  const isOpen = opened.get(key) ?? (kind === "problem" || (!isBrief && isShortEdit(row)));
  function onclick() {
    opened.set(key, !isOpen);
    openedAt = performance.now();
    redraw();
  }
  const details = () =>
    blocks(kind === "problem" ? row.blocks.filter(({ text }) => text !== row.title) : row.blocks);
  return h(
    "li.step",
    props,
    h("button.summary", { "aria-expanded": isOpen, onclick }, line, icon("next")),
    isOpen && details(),
  );
}

/** @param {View<FullStep>} view */
export function fullStep({ screen }) {
  return page(
    { title: screen.title, about: screen.status, class: "narrow" },
    h("div.card", blocks(screen.blocks)),
  );
}
