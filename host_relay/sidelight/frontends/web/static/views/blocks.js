// An agent's text: prose, code and diffs.

import { h } from "../lib/dom.js";

const LINED = ["code", "added", "removed", "context"];

/** @type {WeakMap<Block[], Virtual>} */
const drawn = new WeakMap();

/**
 * Lines of code keep their spaces, and the stylesheet marks each row that continues a line.
 * @param {Block[]} list
 */
export function blocks(list) {
  const virtual = drawn.get(list) ?? h("div.blocks", list.map(block));
  drawn.set(list, virtual);
  return virtual;
}

/** @param {Block} block */
function block({ style, text }) {
  if (!LINED.includes(style))
    return h("p", { class: `text-${style}`, dir: style === "prose" ? "auto" : null }, text);
  const tag = { added: "ins", removed: "del" }[style] ?? "div";
  return h(
    `${tag}.lines`,
    { class: `text-${style}` },
    text.split("\n").map((line) => h("div", line)),
  );
}
