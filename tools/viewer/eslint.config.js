import js from "@eslint/js";
import globals from "globals";

const MARKUP = "Names and logs are users' text: build elements with common/dom.js.";

export default [
  js.configs.recommended,
  {
    files: ["src/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "max-lines": ["error", 300],
      "no-console": "error",
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: "^(?!viewer/)", message: "The page maps only viewer/… names." }] },
      ],
      "no-restricted-properties": [
        "error",
        { property: "innerHTML", message: MARKUP },
        { property: "outerHTML", message: MARKUP },
        { property: "insertAdjacentHTML", message: MARKUP },
      ],
    },
  },
];
