// Tasks, with those that need attention first.

import { h } from "../lib/dom.js";
import { load, save } from "../lib/saved.js";
import { now, redraw, state } from "../lib/store.js";
import { clock, join, nothing, panel, row } from "../views/parts.js";
import { ask, filters } from "./query.js";

const PERIODS = [
  ["", "All time"],
  ["today", "Today"],
  ["7d", "7 days"],
  ["30d", "30 days"],
];
const PAGE = 100;
const TYPING_MS = 200;

let offset = 0;
let typed = load("search") ?? "";
let typing = 0;

/** @param {string} name @param {string} value */
function narrow(name, value) {
  save(name, value);
  turnTo(0);
}

/** @param {number} first */
function turnTo(first) {
  offset = first;
  redraw();
}

/** @param {{target: HTMLInputElement}} event */
function oninput({ target }) {
  typed = target.value;
  clearTimeout(typing);
  typing = setTimeout(narrow, TYPING_MS, "search", typed.trim());
}

/** @param {number} at Unix seconds */
export function dayName(at) {
  const [day, today] = [new Date(at * 1000), new Date(now() * 1000)];
  if (day.toDateString() === today.toDateString()) return "Today";
  const year = day.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return day.toLocaleDateString([], { weekday: "short", day: "numeric", month: "short", year });
}

/** @param {Task} task */
export const project = (task) => [task.project, task.machine].filter(Boolean).join("@");

export function taskBoard() {
  const { data, problem, answered } = ask("tasks", { ...filters(), offset, limit: PAGE });
  const place = `#tasks${answered}`;
  return h(
    "div.page",
    h(
      "header.heading",
      h(
        "div.titles",
        h("h1.headline", "History"),
        h(
          "p",
          { role: "status" },
          data && `${data.total.toLocaleString()} task${data.total === 1 ? "" : "s"}`,
        ),
      ),
      h("a.button.small", { href: "#compare" }, "Compare models"),
    ),
    !state.status?.privacy &&
      h("input.box.search", {
        type: "search",
        "aria-label": "Search tasks",
        placeholder: "Search tasks",
        maxlength: 200,
        value: typed,
        oninput,
      }),
    h(
      "div.chips",
      { role: "group", "aria-label": "Period" },
      PERIODS.map(([since, label]) =>
        h(
          "button.chip",
          {
            "aria-pressed": since === (filters().since ?? ""),
            onclick: () => narrow("since", since),
          },
          label,
        ),
      ),
    ),
    h(
      "div.scroll",
      { key: data && place, "data-place": data && place, tabindex: -1 },
      problem
        ? nothing({ title: "No history to show", hint: problem })
        : data && h("div.body", tasks(data)),
    ),
  );
}

/** @param {TaskList} list */
function tasks({ tasks, total, notes }) {
  /** @type {Map<string, Task[]>} */
  const groups = new Map();
  for (const task of tasks) {
    const title = task.attention ? "Needs attention" : dayName(task.started_at);
    groups.set(title, [...(groups.get(title) ?? []), task]);
  }
  const { search, since } = filters();
  const none =
    search || since
      ? { title: "No tasks match" }
      : {
          title: "No tasks yet",
          hint: "Each piece of work shows here, with its cost and outcome.",
        };
  return [
    notes.map((note) => h("p.quiet", note)),
    !tasks.length && nothing(none),
    [...groups].map(([title, group]) => panel(title, "", h("ul.rows", group.map(taskRow)))),
    total > PAGE &&
      h(
        "nav.neighbours",
        { "aria-label": "Pages" },
        h("button.button", { disabled: !offset, onclick: () => turnTo(offset - PAGE) }, "Previous"),
        h(
          "button.button",
          { disabled: offset + PAGE >= total, onclick: () => turnTo(offset + PAGE) },
          "Next",
        ),
      ),
  ];
}

/** @param {Task} task */
function taskRow(task) {
  const when = task.attention ? dayName(task.started_at) : clock(task.started_at);
  const link = { screen: "task", item: task.id };
  return h(
    "li",
    { key: task.id },
    row(
      {
        state: task.state,
        link,
        title: task.title || project(task),
        time: task.worked,
        text: task.outcome || "outcome unknown",
        note: task.cost,
      },
      { "aria-current": task.id === state.link.item ? "true" : null },
      h("span.line.third", h("span.cut", join(project(task), task.model_names.join(", "))), when),
    ),
  );
}
