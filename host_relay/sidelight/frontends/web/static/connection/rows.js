// The relay sends a row that has not changed as a number: its place in the slot's last view.

/** Returns a function that puts the rows back into the views of one stream's events. */
export function rowRestorer() {
  /** @type {Record<string, unknown[]>} */
  const last = {};
  return (/** @type {Record<string, {screen: {rows?: unknown[]}}>} */ views = {}) => {
    for (const [slot, { screen }] of Object.entries(views)) {
      screen.rows &&= screen.rows.map((row) => (typeof row === "number" ? last[slot][row] : row));
      last[slot] = screen.rows ?? [];
    }
  };
}
