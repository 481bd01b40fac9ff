// Limits with their pace, and cost.

import { h } from "../lib/dom.js";
import { bar, nothing, page, panel, timed } from "./parts.js";

/** @param {View<Usage>} view */
export const usage = ({ screen }) =>
  page({ title: "Usage", about: "Cost is at list prices" }, usageCharts(screen));

/** @param {Usage} screen */
export function usageCharts({ limits, days, models, week, today }) {
  if (!limits.length && !models.length)
    return nothing({
      title: "No usage yet",
      hint: "Limits and cost show here once an agent has run.",
    });
  const dearest = Math.max(...models.map((model) => model.usd)) || 1;
  return [
    limits.length > 0 && panel("Limits", "", h("ul.limits", limits.map(limit))),
    models.length > 0 &&
      h(
        "div.columns",
        panel(
          "Last 7 days",
          ["today ", h("strong", today)],
          h(
            "ol.card.days",
            days.map(({ weekday, percent, cost, rounded }) =>
              h(
                "li",
                { title: cost, vars: { share: percent / 100 } },
                h("span", { "aria-hidden": true }, rounded),
                h("span.column"),
                h("span", weekday),
                h("span.unseen", cost),
              ),
            ),
          ),
        ),
        panel(
          "By model",
          ["7 days ", h("strong", week)],
          h(
            "ul.card.models",
            models.map(({ name, usd, cost }) =>
              h(
                "li",
                h("span.line", h("span.cut", name), h("strong", cost)),
                bar((100 * usd) / dearest),
              ),
            ),
          ),
        ),
      ),
  ];
}

/** @param {Limit} limit */
function limit({ name, percent, tint, resets, runs_out, read_at }) {
  return h(
    "li.card",
    { key: name, class: tint },
    h("span.line", h("strong.cut", name), h("span.figure", `${percent}%`)),
    bar(percent, tint),
    h(
      "span.line.quiet",
      h("span", resets),
      h("span", `read ${timed({ since: read_at, ago: true })}`),
    ),
    runs_out && h("strong.pace", runs_out),
  );
}
