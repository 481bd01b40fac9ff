// What has happened across all sessions.

import { h } from "../lib/dom.js";
import { page, phrase, row, sessionName } from "./parts.js";

/** @param {Timeline} screen */
export function moments({ rows }) {
  return h(
    "ol.rows.moments",
    rows.map((moment) =>
      h(
        "li",
        { key: `${moment.id} ${moment.at}` },
        row(
          {
            ...moment,
            title: sessionName(moment.name),
            text: phrase(moment.question ?? moment.phrase),
          },
          { class: !moment.question && "plain" },
        ),
      ),
    ),
  );
}

/** @param {View<Timeline>} view */
export function timeline({ screen }) {
  const about =
    screen.total > screen.rows.length
      ? `The latest ${screen.rows.length} of ${screen.total}`
      : "Newest first";
  return page({ title: "Timeline", about, class: "narrow" }, moments(screen));
}
