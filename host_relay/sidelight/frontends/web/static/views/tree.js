// A session's agents. Each hangs from the call, or the workflow, that began it.

import { h } from "../lib/dom.js";
import { href } from "../lib/routes.js";
import { redraw } from "../lib/store.js";
import { icon, join, mark, page, phrase, row, timed } from "./parts.js";
import { sessionDock, sessionTools } from "./steering.js";

const MOST_UNFOLDED = 12; // agents of one workflow
const DEEPEST = 4; // levels that are indented

/** @type {Map<string, boolean>} */
const unfolded = new Map();

/** @param {AgentRow} agent */
function agentRow(agent) {
  const about = join(agent.name !== agent.title && agent.name, agent.model, agent.effort);
  return row({ ...agent, time: timed(agent.time), text: phrase(agent.doing) }, { class: "agent" },
    about && h("span.line.third", null, h("span.cut", null, about), join(agent.tools, agent.tokens, agent.cost)));
}

/** @param {AgentTree} screen @param {Tile[]} tiles for the workflows' names and progress */
export function tree({ rows }, tiles) {
  /** By parent, and then by what began them. @type {Map<string | null, Map<string, AgentRow[]>>} */
  const families = new Map();
  for (const agent of rows) {
    const calls = families.get(agent.parent) ?? new Map();
    const call = href(agent.begun_by ?? { screen: "agent", agent: agent.id ?? "" });
    if (!calls.get(call)?.push(agent)) calls.set(call, [agent]);
    families.set(agent.parent, calls);
  }
  const workflows = new Map(tiles.flatMap((tile) => (tile.kind === "workflow" && tile.link ? [[href(tile.link), tile]] : [])));

  /** @param {AgentRow} agent @param {number} depth @returns {Child} */
  function branch(agent, depth) {
    const calls = new Map(families.get(agent.id));
    // A workflow may not have begun any agent yet.
    if (!depth) for (const call of workflows.keys()) if (!rows.some((it) => it.begun_by && href(it.begun_by) === call)) calls.set(call, []);
    return h("li", { key: agent.id }, agentRow(agent),
      calls.size > 0 && h("ul.calls", { class: depth >= DEEPEST && "flat" }, [...calls].map(([call, agents]) => fork(call, agents, depth + 1))));
  }

  /** @param {string} call @param {AgentRow[]} agents @param {number} depth */
  function fork(call, agents, depth) {
    const workflow = workflows.get(call);
    if (agents.length > 1 && !unfolded.has(call)) unfolded.set(call, agents.length <= MOST_UNFOLDED);
    const isOpen = unfolded.get(call) ?? true;
    function fold() {
      unfolded.set(call, !isOpen);
      redraw();
    }
    const label = workflow ? [h("strong", null, workflow.title), " · ", phrase(workflow.doing)] : agents[0].begun || "Call";
    return h("li.fork", { key: call, class: workflow?.state ?? agents[0].state },
      h("div.line", null,
        (workflow || agents[0].begun_by) && h("a.call", { href: call }, h("span.cut", null, label), icon("next")),
        agents.length > 1 && h("button.link", { "aria-expanded": isOpen, onclick: fold }, `${isOpen ? "Hide" : "Show"} ${agents.length}`)),
      isOpen
        ? h("ul.rows", null, agents.map((agent) => branch(agent, depth)))
        : h("div.card.marks", { "aria-hidden": true, onclick: fold }, agents.map((agent) => mark(agent.state))));
  }
  return h("ul.tree", null, [...(families.get(null)?.values() ?? [])].flat().map((agent) => branch(agent, 0)));
}

/** Those of one type or one phase. @param {View<AgentTree>} view */
export function agentList(view) {
  const { title, summaries, rows, session } = view.screen;
  return page({ title, about: summaries[0], tools: sessionTools(view, session), dock: sessionDock(view, session) },
    h("ul.rows.grid", null, rows.map((agent, index) => h("li", { key: agent.id ?? index }, agentRow(agent)))));
}
