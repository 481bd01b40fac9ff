import js from "@eslint/js";
import globals from "globals";

const PAGE = "host_relay/sidelight/frontends/web/static/**/*.js";
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  { ignores: [".*/", "tests/captures/"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs,cjs}"], ignores: [PAGE], languageOptions: { globals: globals.node } },
  {
    files: [PAGE],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "Agents' text stays text." })),
      ],
    },
  },
];
