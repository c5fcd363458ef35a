// Encodes a thrown value as a protocol event, which the grader classifies.
"use strict";

const { existsSync, readFileSync } = require("fs");
const { EventError, limits } = require("./wire.cjs");

/** The suffix of the copy that is loaded as an ES module, regardless of the original's extension. */
const MODULE_COPY_SUFFIX = ".kata.mjs";
const MAX_FRAMES = 3;

/** The classes of anything thrown, most specific first, and its text. @param {any} error */
function describeError(error) {
  try {
    const classes = [];
    for (let prototype = Object.getPrototypeOf(error); prototype; prototype = Object.getPrototypeOf(prototype)) classes.push(String(prototype.constructor?.name));
    if (typeof error.name === "string") classes.push(error.name);
    return { classes, message: String(error.message ?? error).slice(0, limits.maxMessageChars).split("\nRequire stack:")[0] };
  } catch {
    return { classes: ["throw"], message: error === null ? "null" : typeof error };
  }
}

/**
 * The student's frames, innermost first, each as a path, a line and a column.
 * @param {any} error @param {string} root @returns {[string, number, number][]}
 */
function listFrames(error, root) {
  const frames = new Map();
  for (const frame of typeof error?.stack === "string" ? error.stack.split("\n    at ").slice(1) : []) {
    const rootOffset = frame.indexOf(root);
    const [, path, line, column] = /^(.*?)(?:\?\d+)?:(\d+):(\d+)/.exec(frame.slice(rootOffset + root.length)) ?? [];
    if (rootOffset < 0 || !path || frames.has(`${path}:${line}`)) continue;
    frames.set(`${path}:${line}`, [(frame.includes("file://") ? decodeURIComponent(path) : path).replace(MODULE_COPY_SUFFIX, ""), Number(line), Number(column)]);
  }
  return [...frames.values()].slice(0, MAX_FRAMES);
}

/** Whether the source constructs an error at this position, as opposed to the runtime. @param {string} root @param {[string, number, number]} frame */
function isConstructedAt(root, [path, line, column]) {
  try {
    const lineText = readFileSync(root + path + (existsSync(root + path + MODULE_COPY_SUFFIX) ? MODULE_COPY_SUFFIX : ""), "utf8").split(/\r\n?|\n/)[line - 1];
    return /^(new\s+)?[\w.]*(Error|Exception)\b/.test(lineText.slice(column - 1));
  } catch {
    return false;
  }
}

/** The protocol event for anything thrown. @param {any} error @param {string} root */
function buildErrorEvent(error, root) {
  if (error instanceof EventError) return error.items;
  const { classes, message } = describeError(error);
  const frames = listFrames(error, root);
  const isBuiltInErrorClass = /^(Type|Reference|Range)Error$/.test(classes[0]);
  const isExplicit = !isBuiltInErrorClass || (frames.length > 0 && isConstructedAt(root, frames[0]));
  if (!isExplicit && classes[0] === "RangeError" && /allocation failed|Invalid string length/.test(message)) return ["out_of_memory"];
  return ["exception", classes, message, frames.map(([path, line]) => [path, line]), isExplicit];
}

module.exports = { MODULE_COPY_SUFFIX, describeError, listFrames, buildErrorEvent };
