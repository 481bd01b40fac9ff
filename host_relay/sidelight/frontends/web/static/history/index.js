// The history's views, loaded when its tab is first opened.

import { state } from "../lib/store.js";
import { comparisons } from "./compare.js";
import { task } from "./task.js";

export { taskBoard } from "./board.js";

export const historyView = () =>
  state.link.screen === "task" ? task(state.link.item ?? "") : comparisons();
