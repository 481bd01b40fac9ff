// A workflow's phases, with a cell for each agent.

import { h } from "../lib/dom.js";
import { href } from "../lib/routes.js";
import { join, mark, page, row, stateLabel, timed } from "./parts.js";
import { sessionDock, sessionTools } from "./steering.js";

const MOST_NAMED = 12; // more cells than this show only their marks

/** @param {View<Workflow>} view */
export function workflow(view) {
  const { session, title, state, timed_status, phases } = view.screen;
  const frame = {
    title,
    state,
    about: timed(timed_status),
    tools: sessionTools(view, session),
    dock: sessionDock(view, session),
  };
  return page(
    frame,
    h(
      "ol.phases",
      phases.map((phase, index) => {
        const isNamed = phase.cells.length <= MOST_NAMED;
        const cell = (/** @type {Phase["cells"][0]} */ { state, label, agent }) =>
          h(
            agent ? "a.cell" : "span.cell",
            {
              class: state === "needs_you" ? "alert" : state,
              href: agent && href({ screen: "agent", session, agent }),
              title: label,
            },
            mark(state),
            h("span", { class: isNamed ? "cut" : "unseen" }, label),
          );
        const standing =
          { idle: "not started", failed: "" }[phase.state] ?? stateLabel(phase.state);
        const text = join(`Phase ${index + 1}`, standing, phase.failed);
        return h(
          "li.card",
          { class: !isNamed && "crowded" },
          row({ ...phase, time: phase.done, text }, { class: "plain" }),
          h("div.cells", phase.cells.map(cell)),
        );
      }),
    ),
  );
}
