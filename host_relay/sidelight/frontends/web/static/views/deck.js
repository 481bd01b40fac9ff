// Every session, most urgent first.

import { h, reused } from "../lib/dom.js";
import { load, save } from "../lib/saved.js";
import { aim, justMoved, steadyOrder } from "../lib/steady.js";
import { redraw, state } from "../lib/store.js";
import { bar, icon, iconButton, join, nothing, phrase, row, sessionName, timed } from "./parts.js";
import { awaySwitch } from "./settings.js";
import { openMenu } from "./steering.js";

export function deck() {
  /** @type {Deck | undefined} */
  const screen = state.views.deck?.screen;
  if (!screen || !state.status) return null;
  const { headline, privacy } = state.status;
  const isEmpty = headline.text === screen.empty?.title;
  const place = `#deck-${screen.filter}`;
  return h(
    "div.page.deck",
    h(
      "header.heading",
      h(
        "div.titles",
        h(
          "h1.headline.cut",
          { class: isEmpty ? "own" : headline.state, "aria-live": "polite" },
          isEmpty ? "Sidelight" : headline.text,
        ),
        h("p.cut", join(privacy && "privacy on", ...headline.rest)),
      ),
      awaySwitch("Away"),
    ),
    (screen.filter || screen.filters.some(({ count }) => count)) &&
      h("div.chips", { role: "group", "aria-label": "Filter" }, screen.filters.map(filterChip)),
    h("div.scroll", { key: place, "data-place": place, tabindex: -1 }, sessionList(screen)),
    screen.warning && h("p.warning", { role: "alert" }, screen.warning),
    totals(screen),
  );
}

/** @param {Deck} deck */
function sessionList({ empty, filter, rows }) {
  if (empty) return nothing(filter ? { title: empty.title } : empty);
  const items = steadyOrder(rows).map((session) => {
    const isChosen = session.key === state.link.session;
    const inputs = [session, timed(session.time), isChosen, state.status?.can_act];
    return reused(inputs, () => sessionRow(session));
  });
  return h("ul.rows.grid", { "aria-label": "Sessions", onpointermove: aim }, items);
}

/** @param {Deck["filters"][0]} filter */
function filterChip({ id, label, count }) {
  function onclick() {
    save("filter", id);
    redraw();
  }
  return h(
    "button.chip",
    { "aria-pressed": id === load("filter"), onclick },
    label,
    " ",
    count > 0 && h("span.count", count),
  );
}

/** @param {SessionRow} session */
function sessionRow(session) {
  const { key, name } = session;
  const props = {
    class: session.recedes && "recedes",
    "aria-current": key === state.link.session ? "true" : null,
    onclick: (/** @type {MouseEvent} */ event) => !(event.detail && justMoved(key)),
  };
  const badges = [
    session.unread && h("span.dot", { role: "img", "aria-label": "unread" }),
    session.muted && h("span", { role: "img", "aria-label": "muted" }, icon("muted")),
    session.asks && h("span.pill", "asks"),
    session.requests > 1 && h("span.pill", `${session.requests} requests`),
  ];
  const about =
    session.client === session.model ? session.model : join(session.client, session.model);
  return h(
    "li",
    { key, class: session.state === "needs_you" && "on-alert" },
    row(
      {
        ...session,
        title: sessionName(name),
        time: [badges, timed(session.time)],
        text: phrase(session.doing),
      },
      props,
      h("span.line.third", h("span.cut", about), session.cost),
    ),
    state.status?.can_act &&
      iconButton("more", `Actions for ${name.text}`, () => justMoved(key) || openMenu(key)),
  );
}

/** @param {Deck} deck */
function totals({ limits, today }) {
  return (
    (limits.length > 0 || today) &&
    h(
      "a.totals",
      { href: "#usage" },
      limits
        .slice(0, 2)
        .map(({ name, percent, tint }) =>
          h(
            "span.total",
            { class: tint },
            h("span.line", h("span.cut", name), ` ${percent}%`),
            bar(percent, tint),
          ),
        ),
      today && h("span.today", "Today ", h("strong", today)),
    )
  );
}
