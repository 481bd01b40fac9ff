// One session: what it was asked, its agents and its latest steps.

import { h } from "../lib/dom.js";
import { href } from "../lib/routes.js";
import { state } from "../lib/store.js";
import {
  bar,
  join,
  loading,
  page,
  panel,
  phrase,
  row,
  sessionName,
  stateLabel,
  timed,
} from "./parts.js";
import { step } from "./reading.js";
import { sessionDock, sessionTools } from "./steering.js";
import { tree } from "./tree.js";

/** @param {View<Overview>} view */
export function session(view) {
  const { screen } = view;
  /** @type {AgentTree | undefined} */
  const agents = state.views.tree?.screen;
  /** @type {AgentSteps | undefined} */
  const steps = state.views.steps?.screen;
  if (!agents?.rows || !steps?.rows) return loading();
  const frame = {
    state: screen.state,
    title: sessionName(screen.name),
    about: join(
      stateLabel(screen.state),
      timed(screen.summaries.at(-2) ?? screen.summaries[0]),
      view.note,
    ),
    tools: sessionTools(view, screen.session),
    dock: sessionDock(view, screen.session),
  };
  const everything = h(
    "a.link",
    { href: href({ screen: "agent", session: screen.session, agent: "" }) },
    "Read it all",
  );
  return page(
    frame,
    screen.tiles.filter((tile) => tile.kind === "request").map(tileRow),
    h(
      "div.card.brief",
      screen.prompt && h("p.prompt", { dir: "auto" }, screen.prompt),
      h("p.quiet", join(screen.about, timed(screen.main.note))),
      screen.gauges.length > 0 &&
        h(
          "div.gauges",
          screen.gauges.map(({ label, value, percent, tint }) =>
            h("div", h("span.line", h("span.cut.quiet", label), value), bar(percent, tint)),
          ),
        ),
      dots(view.activity?.dots ?? []),
    ),
    h(
      "div.columns",
      panel(
        "Agents",
        agents.summaries[0],
        tree(agents, screen.tiles),
        screen.advisor && tileRow(screen.advisor),
      ),
      panel(
        "Latest steps",
        everything,
        h(
          "ol.steps",
          steps.rows.map((it) => step(it, true)),
        ),
      ),
    ),
    screen.transcript && h("p.path.quiet", "Transcript: ", h("span", screen.transcript)),
  );
}

/** @param {Tile} tile */
const tileRow = (tile) =>
  row({
    ...tile,
    state: tile.state ?? "idle",
    text: phrase(tile.doing),
    time: timed(tile.note),
    note: "",
  });

/** @param {NonNullable<View["activity"]>["dots"]} calls */
function dots(calls) {
  const label = `Latest ${calls.length} calls, ${calls.filter((call) => call.outcome === "failed").length} failed`;
  return (
    calls.length > 0 &&
    h(
      "div.dots",
      { role: "img", "aria-label": label, title: label },
      calls.map((call) =>
        h("span", { key: call.number, class: [`call-${call.outcome}`, call.spawned && "spawned"] }),
      ),
    )
  );
}
