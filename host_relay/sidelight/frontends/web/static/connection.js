// The page's one way to the relay: the stream of what it shows, and its acts.

import { Refusal, events, post, problemOf, sleep } from "./connection/calls.js";
import { loadKey, onNewToken, pair, signIn, storedToken } from "./connection/credentials.js";
import { rowRestorer } from "./connection/rows.js";

/**
 * @typedef {"connecting" | "live" | "stale" | "unpaired" | "confirming"} Phase
 * @typedef {{since?: number, problem?: string, digits?: string}} PhaseDetail
 * @typedef {{link: object, start?: number | null, stop?: number | null}} Slot
 * @typedef {{subject: string, index?: number, count?: number, layout?: string}} Part
 * @typedef {{taken: boolean, text: string}} Receipt
 * @typedef {object} Listener
 * @property {(phase: Phase, detail: PhaseDetail) => void} onPhase
 * @property {(status: any) => void} onStatus
 * @property {(slot: string, view: any) => void} onView
 * @property {(toast: {state: string, text: string, key: string | null}) => void} onToast
 */

const SILENCE_MS = 12_000; // the relay speaks every 5 seconds
const RETRY_MS = [250, 1000, 2000, 5000];

export class Connection {
  /** Each state's label. @type {Record<string, {label: string}>} */
  looks = {};

  #listener;
  #phase = "";
  #token = "";
  /** @type {CryptoKey | undefined} */
  #key;
  #stream = "";
  #stopping = new AbortController(); // ends the present stream or pairing, and its retries
  #clockOffset = 0;
  #heardAt = Date.now();
  #turn = 0;
  #serial = 0;
  /** @type {Record<string, Slot>} */
  #slots = {};
  /** @type {Part[]} */
  #parts = [];
  #mustShowAgain = false;
  /**
   * The latest report of what is shown.
   * @type {Promise<{ticket: number, armedAt: number} | null>}
   */
  #shown = Promise.resolve(null);
  #tabs = new BroadcastChannel("sidelight");

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Takes a sign-in or pairing code out of the address before it returns. */
  start() {
    // Before the page's own listeners, which would take the code for a route.
    addEventListener("hashchange", () => this.#takeCode(), { capture: true });
    addEventListener("online", () => this.#resume());
    document.addEventListener("visibilitychange", () => this.#onVisibility());
    onNewToken(() => this.#phase !== "confirming" && this.#connect());
    // A browser allows six connections to a host, so hidden tabs make way for a new one.
    this.#tabs.onmessage = () => {
      if (document.hidden && this.#stream) {
        this.#restart();
        this.#setStale();
      }
    };
    this.#enter("connecting");
    if (!this.#takeCode()) void this.#connect();
  }

  /** The relay's clock, in Unix seconds. */
  now() {
    return Date.now() / 1000 + this.#clockOffset;
  }

  /** @param {string} code */
  async pair(code) {
    const signal = this.#restart();
    try {
      await pair(code, (digits) => this.#enter("confirming", { digits }), signal);
      void this.#connect();
    } catch (error) {
      if (!signal.aborted) this.#fallBack(error);
    }
  }

  /**
   * Keep these screens current, in place of any earlier ones.
   * @param {Record<string, Slot>} slots
   */
  watch(slots) {
    this.#slots = slots;
    this.#turn += 1;
    if (this.#stream) void this.#sendWanted();
  }

  /**
   * Report every part of what is drawn that has been in sight.
   * @param {Part[]} parts
   * @returns {Promise<boolean>} true once a press would be taken; false if this report is overtaken
   */
  async show(parts) {
    this.#parts = parts;
    const shown = await this.#report();
    if (shown) await sleep(shown.armedAt - performance.now());
    return Boolean(shown) && this.#parts === parts;
  }

  /** @param {object} act @returns {Promise<Receipt>} */
  async press(act) {
    const shown = await this.#shown;
    if (!shown) return { taken: false, text: "Not taken: the screen is not current" };
    const body = { stream: this.#stream, ticket: shown.ticket, act };
    const receipt = await this.#receipt("press", body, true);
    void this.#report();
    return receipt;
  }

  /** @param {object} action @returns {Promise<Receipt>} */
  perform(action) {
    return this.#receipt("action", action, false);
  }

  /** @param {boolean} away @returns {Promise<Receipt>} */
  setAway(away) {
    return this.#receipt("away", { stream: this.#stream, serial: ++this.#serial, away }, true);
  }

  /**
   * @param {"tasks" | "task" | "mark" | "compare"} name @param {object} query
   * @returns {Promise<any>}
   */
  async history(name, query = {}) {
    try {
      return await this.#call(`history/${name}`, query);
    } catch (error) {
      throw new Error(problemOf(error), { cause: error });
    }
  }

  #takeCode() {
    const [, kind, code] = /^#(signin|pair)=([\w-]*)$/.exec(location.hash) ?? [];
    if (!kind) return false;
    history.replaceState(null, "", location.pathname);
    void (kind === "pair" ? this.pair(code) : this.#signIn(code));
    return true;
  }

  /** @param {string} code */
  async #signIn(code) {
    this.#restart();
    try {
      await signIn(code);
      void this.#connect();
    } catch (error) {
      if (error instanceof Refusal) this.#enter("unpaired", { problem: error.message });
      else this.#fallBack(error);
    }
  }

  /** After a failed pairing or sign-in, a browser keeps what it had. @param {unknown} error */
  #fallBack(error) {
    const problem = problemOf(error);
    if (!storedToken()) return this.#enter("unpaired", { problem });
    this.#listener.onToast({ state: "failed", text: problem, key: null });
    void this.#connect();
  }

  #restart() {
    this.#stopping.abort();
    this.#stopping = new AbortController();
    this.#stream = "";
    return this.#stopping.signal;
  }

  async #connect() {
    const signal = this.#restart();
    if (this.#phase !== "live" && this.#phase !== "stale") this.#enter("connecting");
    for (let failures = 0; !signal.aborted; failures += 1) {
      this.#token = storedToken();
      if (!this.#token) return this.#enter("unpaired", { problem: "" });
      try {
        this.#key = await loadKey();
        await this.#listen(signal);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Refusal && error.status === 401 && this.#token === storedToken()) {
          return this.#enter("unpaired", { problem: "This browser is no longer paired." });
        }
      } finally {
        if (!signal.aborted && this.#stream) [this.#stream, failures] = ["", 0];
      }
      if (signal.aborted) return;
      this.#setStale();
      await sleep(RETRY_MS[Math.min(failures, RETRY_MS.length - 1)]);
    }
  }

  /** Until the stream ends or falls silent. @param {AbortSignal} signal */
  async #listen(signal) {
    const ending = new AbortController();
    const end = () => ending.abort();
    let silence = setTimeout(end, SILENCE_MS);
    signal.addEventListener("abort", end);
    try {
      signal.throwIfAborted();
      this.#tabs.postMessage("opening");
      const wanted = this.#wanted();
      const response = await post("stream", wanted, this.#token, this.#key, ending.signal);
      const restoreRows = rowRestorer();
      for await (const event of events(response)) {
        signal.throwIfAborted();
        if (event.revoked) throw new Refusal(401, "");
        clearTimeout(silence);
        silence = setTimeout(end, SILENCE_MS);
        restoreRows(event.views);
        this.#hear(event);
        if (event.stream && wanted.turn !== this.#turn) void this.#sendWanted();
      }
    } finally {
      clearTimeout(silence);
      signal.removeEventListener("abort", end);
      end();
    }
  }

  /** @param {any} event */
  #hear(event) {
    this.#heardAt = Date.now();
    this.#clockOffset = event.now - this.#heardAt / 1000;
    if (event.stream) {
      [this.#stream, this.looks, this.#mustShowAgain] = [event.stream, event.looks, true];
      this.#enter("live");
    }
    const isCurrent = event.turn === this.#turn;
    const { onStatus, onView, onToast } = this.#listener;
    try {
      if (event.status) onStatus.call(this.#listener, event.status);
      for (const [slot, view] of Object.entries(isCurrent ? event.views : {})) {
        onView.call(this.#listener, slot, view);
      }
      for (const toast of event.toasts ?? []) onToast.call(this.#listener, toast);
    } catch (error) {
      reportError(error); // a fault in drawing is no reason to connect again
    }
    if (isCurrent && this.#mustShowAgain) {
      this.#mustShowAgain = false;
      if (this.#parts.length) void this.#report();
    }
  }

  #wanted() {
    return { turn: this.#turn, slots: this.#slots, visible: !document.hidden };
  }

  async #sendWanted() {
    const stream = this.#stream;
    try {
      await this.#call("watch", { stream, ...this.#wanted() });
    } catch {
      if (stream === this.#stream) void this.#connect();
    }
  }

  /** One at a time, so that the ticket in hand is the relay's latest. */
  #report() {
    /** @type {Promise<{ticket: number, armedAt: number} | null>} */
    const report = this.#shown.then(async () => {
      if (this.#shown !== report || !this.#stream || !this.#key) return null;
      const body = { stream: this.#stream, parts: document.hidden ? [] : this.#parts };
      const reply = await this.#call("shown", body).catch(() => null);
      return (
        reply && { ticket: reply.ticket, armedAt: performance.now() + 1000 * reply.guard_seconds }
      );
    });
    return (this.#shown = report);
  }

  #onVisibility() {
    this.#mustShowAgain = true;
    if (document.hidden) void this.#report();
    else this.#resume();
    this.watch(this.#slots);
  }

  /** A phone that wakes may hold a stream that died while its timers stood still. */
  #resume() {
    const isSound = this.#stream && Date.now() - this.#heardAt < SILENCE_MS / 2;
    if (this.#phase === "confirming" || isSound || !storedToken()) return;
    if (this.#phase === "live") this.#setStale();
    void this.#connect();
  }

  #setStale() {
    if (this.#phase !== "stale") {
      this.#enter("stale", { since: this.#heardAt / 1000 + this.#clockOffset });
    }
  }

  /** @param {Phase} phase @param {PhaseDetail} detail */
  #enter(phase, detail = {}) {
    this.#phase = phase;
    this.#listener.onPhase(phase, detail);
  }

  /**
   * @param {string} name @param {object} body @param {boolean} isSigned
   * @returns {Promise<Receipt>}
   */
  async #receipt(name, body, isSigned) {
    try {
      return await this.#call(name, body, isSigned);
    } catch (error) {
      // It may have arrived all the same, so this claims nothing.
      return {
        taken: false,
        text: error instanceof Refusal ? error.message : "No reply from the relay",
      };
    }
  }

  /** @param {string} name @param {object} body @returns {Promise<any>} */
  async #call(name, body, isSigned = false) {
    const key = isSigned ? this.#key : undefined;
    return (await post(name, body, this.#token || storedToken(), key)).json();
  }
}
