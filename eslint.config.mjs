import js from "@eslint/js";
import globals from "globals";

// The scripts are linked by snapshot/src/browser/script.rs, which knows only these forms.
const UNLINKABLE = [
  "ImportDefaultSpecifier",
  "ImportNamespaceSpecifier",
  "ExportAllDeclaration",
  "ExportDefaultDeclaration",
  "ExportSpecifier",
  "ExportNamedDeclaration > ClassDeclaration",
  "ExportNamedDeclaration > VariableDeclaration[kind!='const']",
];

export default [
  { ignores: ["target/", "bench/rivals/target/", "fuzz/target/", "examples/*/target/"] },
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  {
    files: ["*/src/**/js/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": ["error", ...UNLINKABLE],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
    },
  },
  { files: ["tests/apps/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/scenarios/*.js"], languageOptions: { globals: globals.serviceworker } },
  {
    files: ["tests/src/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] },
  },
];
