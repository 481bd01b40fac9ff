// A link lives in the address's fragment, so Back and reload work.

const FIELDS = /** @type {const} */ (["session", "agent", "item", "filter"]);
const LIVE = ["session", "agents", "agent", "step", "workflow", "request", "timeline", "usage"];
const OWN = ["history", "task", "compare", "settings"];

/** @param {Link} link */
export function href(link) {
  const given = FIELDS.filter((field) => link[field] != null);
  const query = given.map((field) => `${field}=${encodeURIComponent(link[field] ?? "")}`).join("&");
  return `#${link.screen}${query && "?"}${query}`;
}

/** @returns {Link} */
export function currentLink() {
  const [name, query] = location.hash.slice(1).split("?");
  const screen = name === "requests" ? "request" : name;
  if (!LIVE.includes(screen) && !OWN.includes(screen)) return { screen: "deck" };
  const given = new URLSearchParams(query);
  /** @type {Link} */
  const link = { screen };
  for (const field of FIELDS) if (given.has(field)) link[field] = given.get(field) ?? "";
  return link;
}

/** The tab that it belongs to. @param {Link} link */
export function section({ screen }) {
  if (["history", "task", "compare"].includes(screen)) return "history";
  return ["timeline", "usage", "settings"].includes(screen) ? screen : "deck";
}

/** @param {Link} link @returns {Link | null} */
export function parent(link) {
  const { screen, session, agent } = link;
  if (screen === section(link)) return null;
  if (screen === "step") return { screen: "agent", session, agent };
  if (["agent", "agents", "workflow"].includes(screen)) return { screen: "session", session };
  return { screen: section(link) };
}

/** @param {Link} link */
export function go(link, replace = false) {
  location[replace ? "replace" : "assign"](href(link));
}
