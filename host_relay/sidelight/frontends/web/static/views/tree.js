// A session's agents. Each hangs from the call, or the workflow, that began it.

import { h, reused } from "../lib/dom.js";
import { href } from "../lib/routes.js";
import { redraw } from "../lib/store.js";
import { icon, join, mark, page, phrase, row, timed } from "./parts.js";
import { sessionDock, sessionTools } from "./steering.js";

const MOST_UNFOLDED = 8; // agents of one workflow, or calls of one agent
const DEEPEST = 4; // levels that are indented

/** @type {Map<string, boolean>} */
const unfolded = new Map();

/** @param {string} id */
function fold(id) {
  unfolded.set(id, !unfolded.get(id));
  redraw();
}

/** @param {string} id @param {number} count */
function foldButton(id, count) {
  const isOpen = unfolded.get(id) ?? false;
  return h(
    "button.link",
    { "aria-expanded": isOpen, onclick: () => fold(id) },
    `${isOpen ? "Hide" : "Show"} ${count}`,
  );
}

/** @param {string} call its address @param {Child} label */
const callLink = (call, label) =>
  reused([call, label], () => h("a.call", { href: call }, h("span.cut", label), icon("next")));

/** @param {AgentRow} agent */
function agentRow(agent) {
  const title = agent.id === "" ? agent.name : agent.title; // the session's prompt stands above
  const about = join(agent.name !== title && agent.name, agent.model, agent.effort);
  const used = join(agent.tokens, agent.cost);
  const time = timed(agent.time);
  return reused([agent, time], () =>
    row(
      { ...agent, title, time, text: phrase(agent.doing), note: agent.tools },
      { class: "agent" },
      (about || used) && h("span.line.third", h("span.cut", about), used),
    ),
  );
}

/** @param {AgentTree} screen @param {Tile[]} tiles for the workflows' names and progress */
export function tree({ session, rows }, tiles) {
  /** By parent, and then by what began them. @type {Map<string | null, Map<string, AgentRow[]>>} */
  const families = new Map();
  for (const agent of rows) {
    const calls = families.get(agent.parent) ?? new Map();
    const call = href(agent.begun_by ?? { screen: "agent", agent: agent.id ?? "" });
    if (!calls.get(call)?.push(agent)) calls.set(call, [agent]);
    families.set(agent.parent, calls);
  }
  const begun = new Set([...families.values()].flatMap((calls) => [...calls.keys()]));
  const workflows = new Map(
    tiles.flatMap((tile) =>
      tile.kind === "workflow" && tile.link ? [[href(tile.link), tile]] : [],
    ),
  );

  /** @param {AgentRow} agent */
  const children = (agent) => [...(families.get(agent.id)?.values() ?? [])].flat();
  /** With all below it. @param {AgentRow} agent @returns {boolean} */
  const isDone = (agent) => agent.state === "done" && children(agent).every(isDone);

  /** @param {AgentRow} agent @param {number} depth @returns {Child} */
  function branch(agent, depth) {
    const calls = new Map(families.get(agent.id));
    // A workflow may not have begun any agent yet.
    if (!depth) for (const call of workflows.keys()) if (!begun.has(call)) calls.set(call, []);
    // In a long list, those that are done would bury the rest.
    const done = [...calls].filter(
      ([call, agents]) => !workflows.has(call) && agents.every(isDone),
    );
    const hasPile = calls.size > MOST_UNFOLDED && done.length > 1;
    const pile = `${session} ${agent.id}`;
    if (hasPile && !unfolded.get(pile)) for (const [call] of done) calls.delete(call);
    return h(
      "li",
      { key: agent.id },
      agentRow(agent),
      (hasPile || calls.size > 0) &&
        h(
          "ul.calls",
          { class: depth >= DEEPEST && "flat" },
          hasPile &&
            h(
              "li.fork.done",
              { key: pile },
              h("div.line", h("span.call", `${done.length} done`), foldButton(pile, done.length)),
            ),
          [...calls].map(([call, agents]) => fork(call, agents, depth + 1)),
        ),
    );
  }

  /** @param {string} call @param {AgentRow[]} agents @param {number} depth */
  function fork(call, agents, depth) {
    const workflow = workflows.get(call);
    const canFold = agents.length > 1;
    if (canFold && !unfolded.has(call)) unfolded.set(call, agents.length <= MOST_UNFOLDED);
    const label = workflow
      ? [h("strong", workflow.title), " · ", phrase(workflow.doing)]
      : agents[0].begun || "Call";
    return h(
      "li.fork",
      { key: call, class: workflow?.state ?? agents[0].state },
      h(
        "div.line",
        (workflow || agents[0].begun_by) && callLink(call, label),
        canFold && foldButton(call, agents.length),
      ),
      !canFold || unfolded.get(call)
        ? h(
            "ul.rows",
            agents.map((agent) => branch(agent, depth)),
          )
        : h(
            "div.card.marks",
            { "aria-hidden": true, onclick: () => fold(call) },
            agents.map((agent) => mark(agent.state)),
          ),
    );
  }
  return h(
    "ul.tree",
    [...(families.get(null)?.values() ?? [])].flat().map((agent) => branch(agent, 0)),
  );
}

/** Those of one type or one phase. @param {View<AgentTree>} view */
export function agentList(view) {
  const { title, summaries, rows, session } = view.screen;
  return page(
    {
      title,
      about: summaries[0],
      tools: sessionTools(view, session),
      dock: sessionDock(view, session),
    },
    h(
      "ul.rows.grid",
      rows.map((agent, index) => h("li", { key: agent.id ?? index }, agentRow(agent))),
    ),
  );
}
