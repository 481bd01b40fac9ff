// A request in full, and its answers.

import { h } from "../lib/dom.js";
import { go, href } from "../lib/routes.js";
import { isArmed, reading, shareRead } from "../lib/seen.js";
import { now, openSheet, state } from "../lib/store.js";
import { blocks } from "./blocks.js";
import {
  age,
  draft,
  icon,
  iconButton,
  join,
  mark,
  nothing,
  page,
  sessionName,
  textBox,
} from "./parts.js";
import { answers, questionForm } from "./questions.js";
import {
  choiceButton,
  choicesWhere,
  goButton,
  grantSheet,
  holdOnceRead,
  sheet,
  take,
} from "./steering.js";

const PIECE = 600; // characters: each piece that is read extends the agent's wait
const MOST_PIECES = 200;

/** @param {View<FullRequest>} view */
export function request(view) {
  const { screen, offer } = view;
  const hasForm = offer?.can_allow && screen.questions.length > 0;
  const length = screen.blocks.reduce((sum, block) => sum + block.text.length, 1);
  const pieces = Math.min(MOST_PIECES, Math.ceil(length / PIECE));
  // What privacy hid has not been read.
  const content =
    offer && reading(offer.subject, pieces, offer.can_allow && !screen.obstacle ? "" : "hidden");
  const frame = {
    class: "request",
    state: "needs_you",
    title: sessionName(screen.name),
    about: join(screen.place, `waiting ${age(now() - screen.opened_at)}`),
    tools: [
      goButton(view),
      screen.following &&
        h("a.round", { href: href(screen.following), "aria-label": "Next request" }, icon("next")),
    ],
    dock: dock(view),
  };
  return page(
    frame,
    h(
      "div.exact",
      { key: offer?.subject ?? screen.fingerprint, ...content },
      h("div.tool", h("h2", screen.tool), !hasForm && h("span.quiet", screen.size)),
      screen.description && h("p.quiet", { dir: "auto" }, screen.description),
      // The form says what a question's prose does.
      h(
        "div.card",
        blocks(hasForm ? screen.blocks.filter((block) => block.style !== "prose") : screen.blocks),
      ),
      hasForm && questionForm(screen, offer),
    ),
    h(
      "p.origin",
      h("span.quiet", join(screen.folder, screen.client, screen.agent)),
      h("a.link", { href: href({ screen: "session", session: screen.session }) }, "Open session"),
    ),
  );
}

/** @param {Empty} empty */
export function closedRequest(empty) {
  const next = state.status?.requests[0];
  const onward = h(
    "a.button",
    { href: href(next ?? { screen: "deck" }) },
    next ? "Next request" : "All sessions",
  );
  return page({ title: "Request" }, nothing(empty, onward));
}

/** @param {View<FullRequest>} view @param {Offer} offer @param {string} verdict */
const answer = ({ screen }, { subject }, verdict) => ({
  type: "answer",
  session: screen.session,
  request: screen.id,
  subject,
  verdict,
});

/** Goes on to the next request once it is taken. @param {Act} act */
async function send(act) {
  if (!(await take(act)) || state.link.item !== act.request) return;
  go(state.status?.requests.find((link) => link.item !== act.request) ?? { screen: "deck" }, true);
}

/** @param {View<FullRequest>} view */
function dock(view) {
  const { screen, offer } = view;
  const left = offer?.deadline && `The terminal takes over in ${age(offer.deadline - now())}`;
  const why = screen.why_not || (!offer && (state.status?.why_not || "Answer in the terminal"));
  const notes = h(
    "p.notes",
    why || left,
    screen.failures &&
      h("a.failed", { href: "#deck" }, mark("failed"), h("span.cut", screen.failures)),
  );
  const [visit] = choicesWhere(view, (act) => act.kind === "go");
  const terminal =
    visit && h("button.button.wide", { onclick: () => visit.act && take(visit.act) }, visit.label);
  if (!offer) return [notes, terminal];
  const isReady = isArmed(offer.subject);
  const picked = answers(screen);
  const hasMore =
    offer.extras.reason || choicesWhere(view, (act) => act.type === "answer").length > 0;
  return [
    notes,
    h(
      "button.button.danger",
      { "aria-disabled": !isReady, onclick: () => isReady && send(answer(view, offer, "deny")) },
      "Deny",
    ),
    offer.can_allow && !screen.obstacle
      ? holdOnceRead(
          screen.verb,
          picked && { ...answer(view, offer, "allow"), ...picked },
          offer.subject,
          send,
        )
      : terminal,
    hasMore &&
      iconButton("more", "More answers", () => openAnswerSheet(offer.subject, moreAnswers)),
  ];
}

/** @param {string} subject @param {(view: View<FullRequest>, offer: Offer) => Child} draw */
function openAnswerSheet(subject, draw) {
  openSheet({
    draw() {
      const view = state.views.main;
      if (view?.offer?.subject === subject) return draw(view, view.offer);
      return sheet("Request", nothing({ title: "It can no longer be answered here" }));
    },
  });
}

/** @param {View<FullRequest>} view @param {Offer} offer */
function moreAnswers(view, offer) {
  const isReady = isArmed(offer.subject);
  const isRead = shareRead(offer.subject) === 1;
  const id = `reason ${offer.subject}`;
  const reason = draft(id);

  function button(/** @type {Choice} */ choice) {
    const { act } = choice;
    if (!choice.verb) return choiceButton(choice, act && isReady ? () => send(act) : null);
    const confirm = () =>
      openAnswerSheet(offer.subject, () => grantSheet(choice, view.subjects[choice.id], send));
    return isRead
      ? choiceButton(choice, confirm)
      : choiceButton({ ...choice, note: "Read all of the request first" }, null);
  }
  const canDeny = isReady && reason !== "";
  return sheet(`Answer ${view.screen.name.text}`, [
    h("div.choices", choicesWhere(view, (act) => act.type === "answer").map(button)),
    offer.extras.reason && [
      textBox(id, {
        rows: 2,
        "aria-label": "Reason",
        placeholder: "Or say what it should do instead",
      }),
      h(
        "button.button.danger",
        {
          "aria-disabled": !canDeny,
          onclick: () => canDeny && send({ ...answer(view, offer, "deny"), reason }),
        },
        "Deny with this reason",
      ),
    ],
  ]);
}
