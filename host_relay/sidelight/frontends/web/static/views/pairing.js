// What a browser sees until it is paired.

import { h } from "../lib/dom.js";
import { relay, state } from "../lib/store.js";
import { draft, textBox } from "./parts.js";

export function codeForm() {
  function onsubmit() {
    if (draft("code")) relay.pair(draft("code"));
    return false;
  }
  const box = {
    "aria-label": "Pairing code",
    placeholder: "Pairing code",
    maxlength: 40,
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
  };
  return h(
    "form.code",
    { onsubmit },
    textBox("code", box, "input"),
    h("button.button.primary", "Pair"),
  );
}

export function pairing() {
  const { problem, digits } = state.detail;
  const command = (/** @type {string} */ text) => h("code", text);
  const logo = h("img.logo", { src: "icon.svg", alt: "" });
  if (state.phase === "confirming") {
    return h(
      "main.welcome",
      logo,
      h("h1", "Confirm at the computer"),
      h("p.digits", { role: "status" }, digits),
      h("p.quiet", "Say yes there only if it shows the same digits."),
    );
  }
  return h(
    "main.welcome",
    logo,
    h("h1", "Pair with Sidelight"),
    h(
      "p.quiet",
      "Run ",
      command("sidelight web pair"),
      " on your computer, then scan its QR code or type its code here.",
    ),
    codeForm(),
    h("p.problem", { role: "alert" }, problem),
    h("p.quiet", "On that computer itself, run ", command("sidelight web"), "."),
  );
}
