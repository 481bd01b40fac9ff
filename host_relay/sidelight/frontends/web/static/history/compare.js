// Models side by side: success against cost, with 95% intervals.

import { h } from "../lib/dom.js";
import { redraw } from "../lib/store.js";
import { join, loading, mark, nothing, page, panel } from "../views/parts.js";
import { ask, filters } from "./query.js";

const NAME_GAP = 19; // pixels
const LETTER_WIDTH = 7;

/** @typedef {Score & {name: string, number: number, isChosen: boolean}} Point */

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} usd */
const dollars = (usd) => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);

export function comparisons() {
  const { search, since } = filters();
  const { data, problem } = ask("compare", { search, since });
  if (!data && !problem) return loading();
  const frame = {
    title: "Compare models",
    about: join(search && `Tasks matching “${search}”`, since && `since ${since}`) || "All tasks",
  };
  if (problem || !Object.keys(data.categories).length) {
    return page(
      frame,
      nothing({
        title: "Nothing to compare",
        hint: problem || "Tasks that were committed, tested or marked count here.",
      }),
    );
  }
  const { categories, names, rule, caveat } = /** @type {Comparisons} */ (data);
  return page(
    frame,
    h("p.quiet", caveat),
    h(
      "div.columns",
      Object.entries(categories).map(([title, comparison]) => category(title, comparison, names)),
    ),
    h("p.quiet", rule),
  );
}

/** @param {string} title @param {Comparison} comparison @param {Record<string, string>} names */
function category(title, { models, recommended, recommendation, left_out_text }, names) {
  const points = Object.entries(models).map(([id, score], index) => ({
    ...score,
    name: names[id] ?? id,
    number: index + 1,
    isChosen: id === recommended,
  }));
  const verdict = recommended
    ? recommendation.replace(recommended, () => names[recommended])
    : recommendation;
  return panel(
    title[0].toUpperCase() + title.slice(1),
    "",
    h(
      "div.card.stack",
      h("p.labelled", mark(recommended ? "done" : "unknown"), h("strong", verdict)),
      plot(points.filter((point) => point.median_cost_usd !== null)),
      points.length > 0 &&
        h(
          "table.scores",
          h(
            "thead",
            h(
              "tr",
              ["Model", "Successes", "95% interval", "Median"].map((name) =>
                h("th", { scope: "col" }, name),
              ),
            ),
          ),
          h("tbody", points.map(scoreRow)),
        ),
      left_out_text && h("p.quiet", left_out_text),
    ),
  );
}

/** @param {Point} point */
function scoreRow({ name, number, isChosen, tasks, successes, low, high, median_cost_usd: cost }) {
  return h(
    "tr",
    { class: isChosen && "done" },
    h("th", { scope: "row" }, h("span.number", { "aria-hidden": true }, number), name),
    [
      `${successes} of ${tasks}`,
      `${Math.round(100 * low)}–${percent(high)}`,
      cost === null ? "unknown" : dollars(cost),
    ].map((text) => h("td", text)),
  );
}

/** The table says the same, so screen readers skip this. @param {Point[]} points */
function plot(points) {
  if (!points.length) return null;
  const dearest = Math.max(0.02, ...points.map((point) => point.median_cost_usd ?? 0)) * 1.05;
  const unit = 10 ** Math.floor(Math.log10(dearest / 5));
  const step = Math.max(
    0.01,
    unit * ([1, 2, 5].find((times) => 5 * times * unit >= dearest) ?? 10),
  );
  const steps = Math.ceil(dearest / step);
  const x = (/** @type {Point} */ point) => (point.median_cost_usd ?? 0) / (step * steps);
  const y = (/** @type {Point} */ point) => point.successes / point.tasks;
  const up = (/** @type {number} */ share) => `${100 - 100 * share}%`;

  const width = document.querySelector(".plot svg")?.clientWidth;
  if (!width) requestAnimationFrame(redraw); // names are placed once there is a plot to measure

  /**
   * For its name, clear of the edge and the other points. Else its number must do.
   * @param {Point} point @param {number} side
   */
  function hasRoom(point, side) {
    const needed = (NAME_GAP + LETTER_WIDTH * point.name.length) / (width || 1);
    const reach = x(point) + side * needed;
    return (
      reach > 0 &&
      reach < 1.03 &&
      points.every((other) => {
        const across = (x(other) - x(point)) * side;
        const isLevel = Math.abs(y(other) - y(point)) < 0.08;
        const isInTheWay = isLevel || (y(point) > other.low - 0.04 && y(point) < other.high + 0.04);
        return other === point || !isInTheWay || across < 0 || across > needed * (isLevel ? 2 : 1);
      })
    );
  }

  function dot(/** @type {Point} */ point) {
    const at = `${100 * x(point)}%`;
    const side = [1, -1].find((side) => hasRoom(point, side));
    return h(
      "g",
      { class: point.isChosen && "done" },
      h("line.interval", { x1: at, x2: at, y1: up(point.low), y2: up(point.high) }),
      // Wider than the dot, which would hide a short interval.
      [point.low, point.high].map((end) =>
        h("rect.cap", { x: at, y: up(end), width: 28, height: 2, rx: 1 }),
      ),
      h("circle", { cx: at, cy: up(y(point)), r: 10 }),
      h("text.inside", { x: at, y: up(y(point)) }, point.number),
      side !== undefined &&
        h(
          "text.name",
          {
            x: at,
            y: up(y(point)),
            dx: NAME_GAP * side,
            "text-anchor": side > 0 ? "start" : "end",
          },
          point.name,
        ),
    );
  }
  return h(
    "div.plot",
    { "aria-hidden": true },
    h(
      "svg",
      h("text", { x: -40, y: -22 }, "Success"),
      [0, 0.25, 0.5, 0.75, 1].map((share) => [
        h("line", { x1: 0, x2: "100%", y1: up(share), y2: up(share) }),
        h("text", { x: -8, y: up(share), "text-anchor": "end" }, percent(share)),
      ]),
      Array.from({ length: steps + 1 }, (_, index) =>
        h(
          "text",
          { x: `${(100 * index) / steps}%`, y: "100%", dy: 16, "text-anchor": "middle" },
          step < 1 ? dollars(index * step) : `$${index * step}`,
        ),
      ),
      h("text", { x: "50%", y: "100%", dy: 36, "text-anchor": "middle" }, "Median cost of a task"),
      points.map(dot),
    ),
  );
}
