// Limits with their pace, and cost.

import { h } from "../lib/dom.js";
import { bar, nothing, page, panel, timed } from "./parts.js";

/** @param {View<Usage>} view */
export const usage = ({ screen }) => page({ title: "Usage", about: "Cost is at list prices" }, usageCharts(screen));

/** @param {Usage} screen */
export function usageCharts({ limits, days, models, week, today }) {
  if (!limits.length && !models.length) return nothing({ title: "No usage yet", hint: "Limits and cost show here once an agent has run." });
  const dearest = Math.max(...models.map((model) => model.usd)) || 1;
  return [
    limits.length > 0 && panel("Limits", "", h("ul.limits", null, limits.map(limit))),
    models.length > 0 && h("div.columns", null,
      panel("Last 7 days", ["today ", h("strong", null, today)], h("ol.card.days", null, days.map(({ weekday, percent, cost, rounded }) =>
        h("li", { title: cost, vars: { share: percent / 100 } },
          h("span", { "aria-hidden": true }, rounded), h("span.column"), h("span", null, weekday), h("span.unseen", null, cost))))),
      panel("By model", ["7 days ", h("strong", null, week)], h("ul.card.models", null, models.map(({ name, usd, cost }) =>
        h("li", null, h("span.line", null, h("span.cut", null, name), h("strong", null, cost)), bar((100 * usd) / dearest)))))),
  ];
}

/** @param {Limit} limit */
function limit({ name, percent, tint, resets, runs_out, read_at }) {
  return h("li.card", { key: name, class: tint },
    h("span.line", null, h("strong.cut", null, name), h("span.figure", null, `${percent}%`)),
    bar(percent, tint),
    h("span.line.quiet", null, h("span.cut", null, resets), `read ${timed({ since: read_at, ago: true })}`),
    runs_out && h("strong.pace", null, runs_out));
}
