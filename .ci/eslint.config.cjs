const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  // The sample class has intentional errors.
  { ignores: ["target", "examples/class"] },
  js.configs.recommended,
  { ignores: ["src/report/**"], languageOptions: { globals: globals.node } },
  { files: ["src/report/**/*.js"], languageOptions: { sourceType: "module", globals: globals.browser } },
];
