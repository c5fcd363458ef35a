// The template of the one file that holds the worker's modules.
"use strict";

/** @type {Record<string, (requireModule: unknown, module: {exports: unknown}) => void>} */
const DEFINITIONS = { /* modules */ };
const modules = new Map();

/** @param {string} name */
function requireModule(name) {
  if (!Object.hasOwn(DEFINITIONS, name)) return require(name);
  if (!modules.has(name)) DEFINITIONS[name](requireModule, modules.set(name, { exports: {} }).get(name));
  return modules.get(name).exports;
}

requireModule.cache = require.cache;
requireModule("./worker.cjs");
