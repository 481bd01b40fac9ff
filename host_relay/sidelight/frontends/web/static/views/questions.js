// An agent's questions, answered by picking options or in the user's own words.

import { h } from "../lib/dom.js";
import { redraw, state } from "../lib/store.js";
import { draft, textBox } from "./parts.js";

/** The options picked, by question. @type {Map<string, number[]>} */
const picks = new Map();

/** @param {FullRequest} request @param {number} index */
const questionId = (request, index) => `question ${request.id} ${request.fingerprint} ${index}`;

/** The fields of an answer, or null until each question has one. @param {FullRequest} request */
export function answers(request) {
  const ids = request.questions.map((_, index) => questionId(request, index));
  const texts = ids.map(draft);
  const choices = ids.map((id, index) => picked(id, request.questions[index]));
  if (!ids.every((_, index) => texts[index] || choices[index].length)) return null;
  return { choices, texts: texts.some(Boolean) ? texts : [] };
}

/** Own words take the place of a single choice. @param {string} id @param {Question} question */
const picked = (id, { multiple }) => (draft(id) && !multiple ? [] : (picks.get(id) ?? []));

/** @param {FullRequest} request @param {Offer} offer */
export function questionForm(request, offer) {
  return request.questions.map((question, index) => {
    const id = questionId(request, index);
    const { multiple } = question;

    function pick(/** @type {number} */ number) {
      const others = multiple ? picked(id, question) : [];
      picks.set(
        id,
        others.includes(number)
          ? others.filter((it) => it !== number)
          : [...others, number].sort((a, b) => a - b),
      );
      if (!multiple) state.drafts.delete(id);
      redraw();
    }
    const option = (/** @type {[string, string]} */ [label, note], /** @type {number} */ number) =>
      h(
        "label.option",
        h("input", {
          type: multiple ? "checkbox" : "radio",
          name: id,
          checked: picked(id, question).includes(number),
          onchange: () => pick(number),
        }),
        h(
          "span",
          h("strong", { dir: "auto" }, label),
          note && h("span.quiet", { dir: "auto" }, note),
        ),
      );
    return h(
      "fieldset.question",
      { key: id },
      h(
        "legend",
        { dir: "auto" },
        question.text,
        " ",
        h("span.quiet", multiple ? "Pick any" : "Pick one"),
      ),
      question.options.map(option),
      offer.extras.texts &&
        textBox(id, { rows: 1, "aria-label": "Your own answer", placeholder: "Your own answer" }),
    );
  });
}
