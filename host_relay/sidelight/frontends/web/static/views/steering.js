// What can be done about a session or a request. The relay lists the choices; this only draws them.

import { h } from "../lib/dom.js";
import { holdButton } from "../lib/hold.js";
import { isArmed, press, reading, readOn, shareRead } from "../lib/seen.js";
import { openSheet, redraw, relay, report, state } from "../lib/store.js";
import { blocks } from "./blocks.js";
import { draft, iconButton, mark, nothing, phrase, textBox } from "./parts.js";

/** @param {Child} title @param {Child} body @param {Child} [dock] */
export function sheet(title, body, dock) {
  return h(
    "div.page",
    h(
      "header.heading",
      h("div.titles", h("h2.cut", { id: "sheet-title" }, title)),
      iconButton("close", "Close", () => openSheet(null)),
    ),
    h("div.scroll", h("div.body", body)),
    dock && h("footer.dock", dock),
  );
}

/** Closes the sheet once it is taken. @param {Act} act */
export async function take(act) {
  const opened = state.sheet;
  const isTaken = act.type === "action" ? report(await relay.perform(act)) : await press(act);
  if (isTaken && state.sheet === opened) openSheet(null);
  return isTaken;
}

/**
 * A hold, once all of each subject has been read. Until then it scrolls on.
 * @param {string} verb @param {Act | null} act @param {string} subject @param {(act: Act) => void} done
 */
export function holdOnceRead(verb, act, subject, done, tint = "done") {
  const share = shareRead(subject);
  if (share === 1 || !share)
    return holdButton(verb.toLowerCase(), share && isArmed(subject) ? act : null, done, tint);
  return h(
    "button.button.read-on",
    { vars: { share: `${100 * share}%` }, onclick: () => readOn(subject) },
    `Read on to ${verb.toLowerCase()} ↓`,
  );
}

/** @param {Choice} choice @param {(() => void) | null} onclick null disables it */
export function choiceButton({ id, label, note, state }, onclick) {
  return h(
    "button.choice",
    { key: id, class: state, "aria-disabled": !onclick, onclick },
    h("strong", label),
    note && h("span.quiet", note),
  );
}

/** @param {View} view @param {(act: Act) => boolean} test */
export const choicesWhere = (view, test) => view.choices.filter(({ act }) => act && test(act));

/** @param {View} view */
export function goButton(view) {
  return choicesWhere(view, (act) => act.kind === "go").map(({ label, act }) =>
    iconButton("terminal", label, () => act && take(act)),
  );
}

/** @param {View} view @param {string} session */
export function sessionTools(view, session) {
  return (
    view.choices.length > 0 && [
      goButton(view),
      iconButton("more", "Actions", () => openMenu(session)),
    ]
  );
}

/**
 * The queue of prompts, and the ways to add to it or to stop.
 * @param {View} view @param {string} session
 */
export function sessionDock(view, session) {
  const [stop] = choicesWhere(view, (act) => act.type === "stop");
  const waiting = view.choices.filter(({ act }) => !act || act.kind === "cancel_prompt");
  const canPrompt = view.controls?.prompt;
  return (
    (canPrompt || stop || waiting.length > 0) && [
      waiting.length > 0 &&
        h(
          "ul.queue",
          waiting.map(({ id, label, note, act }) =>
            h(
              "li",
              { key: id },
              mark("working"),
              h("span.cut", label),
              act ? iconButton("close", `Cancel ${label}`, () => take(act)) : h("span.quiet", note),
            ),
          ),
        ),
      canPrompt &&
        h(
          "button.box.cut",
          { onclick: () => openSessionSheet(session, promptSheet) },
          draft(`prompt ${session}`) ||
            (canPrompt === "now" ? "Send a prompt…" : "Queue a prompt…"),
        ),
      stop &&
        h("button.button.danger", { onclick: () => openSessionSheet(session, stopSheet) }, "Stop"),
    ]
  );
}

/** @param {string} session @param {(view: View<Overview>) => Child} draw */
function openSessionSheet(session, draw) {
  openSheet({
    watch: { screen: "session", session },
    draw() {
      const view = state.views.sheet;
      return view?.screen.screen === "Overview"
        ? draw(view)
        : sheet("", view && nothing(view.screen));
    },
  });
}

/** @param {string} session */
export function openMenu(session) {
  openSessionSheet(session, (view) =>
    sheet(
      view.screen.name.text,
      h(
        "div.choices",
        view.choices
          .filter(({ act }) => act?.type !== "prompt")
          .map((choice) => {
            const { act } = choice;
            return choiceButton(
              choice,
              act &&
                (act.type === "stop"
                  ? () => openSessionSheet(session, stopSheet)
                  : () => take(act)),
            );
          }),
        view.controls?.prompt &&
          h(
            "button.choice",
            { onclick: () => openSessionSheet(session, promptSheet) },
            h("strong", "Prompt…"),
          ),
      ),
    ),
  );
}

/** @param {View<Overview>} view */
function stopSheet(view) {
  const { name, main } = view.screen;
  const [stop] = choicesWhere(view, (act) => act.type === "stop");
  if (!stop) return sheet(name.text, nothing({ title: "Nothing to stop" }));
  const subject = view.subjects[stop.id];
  return sheet(
    `Stop ${name.text}?`,
    h("div", reading(subject), h("p.cut.quiet", phrase(main.doing)), h("p", `${stop.note}.`)),
    holdOnceRead(stop.verb, stop.act, subject, take, "failed"),
  );
}

/** @param {View<Overview>} view */
function promptSheet(view) {
  const { session, name } = view.screen;
  const { controls } = view;
  const id = `prompt ${session}`;
  const text = draft(id);
  const saved = choicesWhere(view, (act) => act.type === "prompt").map(({ act }) =>
    String(act?.text),
  );
  const isQueued = controls?.prompt === "queued";
  const when = isQueued ? "Sent when its turn ends." : "Starts a turn now.";

  function fill(/** @type {string} */ words) {
    state.drafts.set(id, words);
    redraw();
  }
  async function send(/** @type {Act} */ act) {
    if (await take(act)) fill("");
  }
  return sheet(
    `Prompt ${name.text}`,
    [
      controls?.prompt
        ? h("p.quiet", reading(controls.subject), when)
        : h("p.quiet", "It cannot take a prompt just now."),
      textBox(id, { rows: 4, "aria-label": "Prompt", placeholder: "What should it do next?" }),
      h(
        "div.chips.wraps",
        { role: "group", "aria-label": "Saved prompts" },
        saved.map((words) =>
          h(
            "button.chip.cut",
            { "aria-pressed": words === text, onclick: () => fill(words) },
            words,
          ),
        ),
      ),
    ],
    controls?.prompt &&
      holdOnceRead(
        isQueued ? "queue" : "send",
        text ? { type: "prompt", session, subject: controls.subject, text } : null,
        controls.subject,
        send,
      ),
  );
}

/**
 * The exact rule or mode that an allow would grant.
 * @param {Choice} choice @param {string} subject @param {(act: Act) => void} done
 */
export function grantSheet({ label, blocks: rule, verb, act }, subject, done) {
  return sheet(
    label,
    h("div.exact.card", reading(subject), blocks(rule)),
    holdOnceRead(verb, act, subject, done),
  );
}
