// One task: its facts, the user's mark, and what it changed.

import { h } from "../lib/dom.js";
import { relay, state, toast } from "../lib/store.js";
import { blocks } from "../views/blocks.js";
import { clock, join, loading, mark, nothing, page, panel } from "../views/parts.js";
import { dayName, project } from "./board.js";
import { ask, askAgain } from "./query.js";

const MARKS = [
  ["good", "Good", "done"],
  ["bad", "Bad", "failed"],
];

/** @param {string} id */
export function task(id) {
  const result = ask("task", { id });
  /** @type {TaskDetail | undefined} */
  const task = result.data;
  if (result.answered !== JSON.stringify({ id })) return loading();
  if (!task)
    return page({ title: "Task" }, nothing({ title: "No task to show", hint: result.problem }));
  const facts = {
    Outcome: task.outcome || "unknown",
    Cost: task.cost,
    Models: join(task.model_names.join(", "), task.effort),
    Worked: task.worked,
    "Waited for you": task.waited,
    Turns: join(task.turns, task.interrupts && `${task.interrupts} interrupted`),
    "Calls denied": task.denials,
    Kind: task.category,
    Branch: task.branch,
    Commits: task.commits.map((sha) => sha.slice(0, 10)).join(" "),
  };
  const judged = task.model_labelled;
  const frame = {
    state: task.state,
    title: project(task),
    about: join(dayName(task.started_at), clock(task.started_at)),
    dock: state.status?.can_act && markButtons(task),
  };
  return page(
    frame,
    h(
      "div.card.brief",
      task.title && h("p.prompt", { dir: "auto" }, task.title),
      h(
        "dl.facts",
        Object.entries(facts).map(([name, value]) => !!value && [h("dt", name), h("dd", value)]),
      ),
    ),
    judged &&
      panel(
        "Verdict",
        `model-labelled by ${judged.judge}`,
        h("p.card.stack", h("strong", judged.verdict.replaceAll("_", " ")), judged.summary),
      ),
    task.files.length > 0 &&
      panel(
        "Files",
        changes(task.lines_added, task.lines_removed),
        h(
          "ul.card.stack",
          task.files.map((file) =>
            h("li.line", h("span.path", file.path), changes(file.added, file.removed)),
          ),
        ),
      ),
    task.diff.length > 0 &&
      panel(
        "Diff",
        task.diff_from && `from ${task.diff_from === "git" ? "git" : "the transcript"}`,
        h("div.card", blocks(task.diff)),
      ),
  );
}

/** @param {number} added @param {number} removed */
const changes = (added, removed) =>
  h("span.changes", h("span.done", `+${added}`), " ", h("span.failed", `−${removed}`));

/** Pressing the present mark takes it away. @param {Task} task */
function markButtons({ id, mark: present }) {
  const change = (/** @type {string} */ value) =>
    relay
      .history("mark", { id, mark: value === present ? null : value })
      .then(askAgain, (error) => toast({ state: "failed", text: error.message }));
  return [
    h("span.quiet.wide", "Your mark"),
    MARKS.map(([value, label, tint]) =>
      h(
        "button.button.verdict",
        {
          class: tint,
          "aria-label": label,
          "aria-pressed": value === present,
          onclick: () => change(value),
        },
        mark(tint),
        label,
      ),
    ),
  ];
}
