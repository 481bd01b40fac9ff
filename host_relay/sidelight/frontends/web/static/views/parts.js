// The pieces that every view is made of.

import { h } from "../lib/dom.js";
import { href, parent } from "../lib/routes.js";
import { now, redraw, relay, state } from "../lib/store.js";

const ICONS = {
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  more: "M12 5v.5M12 11.75v.5M12 18.5v.5",
  terminal: "M3 4h18v16H3zM7 9l3 3-3 3M13 15h4",
  muted: "M4 9v6h3l5 4V5L7 9zM16 9.5l5 5M21 9.5l-5 5",
  deck: "M4 4h16v6H4zM4 15h16M4 20h16",
  timeline: "M3 12h4l3-8 4 16 3-8h4",
  usage: "M5 20v-7M12 20V4M19 20V9",
  history: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  h(
    "svg.icon",
    { class: `icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": true },
    h("path", { d: ICONS[name] }),
  );

/** @param {Icon} name @param {string} label @param {(event: Event) => void} onclick */
export const iconButton = (name, label, onclick) =>
  h("button.round", { key: name, "aria-label": label, title: label, onclick }, icon(name));

/** @param {string} name of a state */
export const stateLabel = (name) => relay.looks?.[name]?.label ?? name;

/** A state's shape, in its colour. @param {string | null} name */
export const mark = (name) =>
  h(
    "span.mark",
    name ? { class: name, role: "img", "aria-label": stateLabel(name) } : { class: "prompted" },
  );

/** As content.words.age. @param {number} seconds */
export function age(seconds) {
  if (seconds >= 2 * 86400) return `${Math.floor(seconds / 86400)}d`;
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)}h`;
  return seconds >= 60 ? `${Math.floor(seconds / 60)}m` : `${Math.max(0, Math.floor(seconds))}s`;
}

/** @param {Timed | undefined} time */
export function timed(time = "") {
  if (typeof time === "string") return time;
  return `${time.before ?? ""}${age(now() - time.since)}${time.ago ? " ago" : ""}${time.after ?? ""}`;
}

/** @param {number} at Unix seconds */
export const clock = (at) => new Date(at * 1000).toLocaleTimeString([], { timeStyle: "short" });

/** @param {...unknown} texts */
export const join = (...texts) => texts.filter(Boolean).join(" · ");

/** @param {Phrase} said */
export const phrase = ({ before, subject, after }) => [before, subject && h("bdi", subject), after];

/** @param {Name} name */
export const sessionName = ({ project, tag }) => [
  h("bdi", project),
  tag && [" ", h("bdi.tag", tag)],
];

/** The relay's hints put commands between backticks. @param {string} text */
const withCommands = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

/** @param {Empty} empty @param {...Child} more */
export const nothing = ({ title, hint }, ...more) =>
  h("div.nothing", mark("idle"), h("h2", title), hint && h("p", withCommands(hint)), more);

/** @param {string} title @param {Child} aside @param {...Child} children */
export const panel = (title, aside, ...children) =>
  h("section.panel", { key: title }, h("header", h("h2", title), h("span.quiet", aside)), children);

/** @param {number} percent @param {string | null} [tint] a state */
export const bar = (percent, tint) =>
  h("span.bar", { class: tint, vars: { share: `${percent}%` } });

/**
 * Two lines, each with a left and a right. What needs you is filled.
 * @param {{state: string | null, link?: Link | null, title: Child, time?: Child, text?: Child, note?: Child}} row
 * @param {Props} [props] @param {...Child} more
 */
export function row({ state, link, title, time, text, note }, props = {}, ...more) {
  return h(
    link ? "a.row" : "div.row",
    {
      ...props,
      href: link && href(link),
      class: [state === "needs_you" && "alert", props.class].flat(),
    },
    mark(state),
    h("span.line", h("strong.cut", title), h("span.time", time)),
    h("span.line.second", h("span.cut", text), h("span.note", note)),
    more,
  );
}

/**
 * A text box whose text outlives updates and other views.
 * @param {string} id @param {Props} props
 */
export function textBox(id, props, tag = "textarea") {
  function oninput(/** @type {{target: HTMLInputElement}} */ { target }) {
    state.drafts.set(id, target.value);
    redraw();
  }
  return h(`${tag}.box`, {
    key: id,
    maxlength: 10_000,
    value: state.drafts.get(id) ?? "",
    oninput,
    ...props,
  });
}

/** @param {string} id */
export const draft = (id) => (state.drafts.get(id) ?? "").trim();

/** @param {Child} label @param {boolean} checked @param {(checked: boolean) => void} change */
export const toggle = (label, checked, change) =>
  h(
    "button.toggle",
    { role: "switch", "aria-checked": checked, onclick: () => change(!checked) },
    h("span", label),
    h("span.switch"),
  );

/**
 * A view's frame: a heading and a dock that stay put, around a body that scrolls.
 * @param {{title: Child, state?: string, about?: Child, tools?: Child, dock?: Child, class?: string, body?: Props}} frame
 * @param {...Child} children
 */
export function page(frame, ...children) {
  const up = parent(state.link);
  const place = href(state.link);
  const body = {
    key: place,
    "data-place": place,
    tabindex: -1,
    role: "region",
    "aria-labelledby": "title",
    ...frame.body,
  };
  return h(
    "div.page",
    { class: frame.class },
    h(
      "header.heading",
      up && h("a.round", { href: href(up), "aria-label": "Back" }, icon("back")),
      frame.state && mark(frame.state),
      h(
        "div.titles",
        h("h1.cut", { id: "title" }, frame.title),
        frame.about && h("p.cut", frame.about),
      ),
      frame.tools,
    ),
    h("div.scroll", body, h("div.body", children)),
    frame.dock && h("footer.dock", frame.dock),
  );
}

export const loading = () =>
  page({ title: "", body: { key: "loading", "data-place": null, "aria-busy": true } });
