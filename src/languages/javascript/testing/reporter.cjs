// A reporter for `node:test` that sends the grader's events. docs/protocol.md specifies them.
"use strict";

const { readFileSync, readSync, writeSync } = require("node:fs");
const { inspect } = require("node:util");

const ACKNOWLEDGEMENT_DESCRIPTOR = 3;
const EVENT_DESCRIPTOR = 4;
const MAX_TEXT_CHARS = 20000;
const NAME_SEPARATOR = " > ";
// A solution may replace these.
const { stringify } = JSON;
const { clearInterval, setInterval } = globalThis;
const exit = process.exit.bind(process);

const finishedIds = new Set(readFileSync(".kata-finished", "utf8").split("\0"));
/** @type {Map<string, number>} */
const nameCounts = new Map();
/**
 * A subtest is a part of its parent, and like a finished test it has no `id`.
 * @type {{ name: string, fullName: string, id?: string, timer?: NodeJS.Timeout }[]}
 */
const runningTests = [];
let isLoaded = false;

/**
 * @param {string} event
 * @param {object} [fields]
 */
function sendEvent(event, fields) {
  const shortenText = (/** @type {string} */ _key, /** @type {unknown} */ value) =>
    typeof value === "string" ? Buffer.from(value.slice(0, MAX_TEXT_CHARS)).toString() : value;
  const payload = Buffer.from(stringify({ event, ...fields }, shortenText));
  const frame = Buffer.concat([Buffer.from("s\0\0\0\0"), payload]);
  frame.writeUInt32LE(payload.length, 1);
  for (let offset = 0; offset < frame.length; ) offset += writeSync(EVENT_DESCRIPTOR, frame, offset);
}

/**
 * @param {string | undefined} id
 * @param {any} error
 */
function reportError(id, error) {
  const isAssertion = error?.code === "ERR_ASSERTION";
  const isComparison = isAssertion && /^(deep)?(strict)?equal$|^==$/i.test(error.operator);
  const hasLines = isComparison && [error.expected, error.actual].every((value) => typeof value === "string");
  const formatValue = (/** @type {any} */ value) =>
    hasLines && (error.expected + error.actual).includes("\n") ? value : inspect(value, { depth: 20, sorted: true });
  const locations = String(error?.stack).matchAll(/(?:file:\/\/)?(\/[^\n():]+):(\d+)/g);
  sendEvent("problem", {
    id,
    kind: isAssertion ? "assertion" : "exception",
    message: isAssertion ? error.message : error instanceof Error ? `${error.name}: ${error.message}` : inspect(error),
    expected: isComparison ? formatValue(error.expected) : null,
    actual: isComparison ? formatValue(error.actual) : null,
    frames: [...locations].map(([, path, line]) => [path, Number(line)]),
    package: /^Cannot find (?:module|package) '([^'./][^']*)'/.exec(error?.message)?.[1],
  });
}

function reportLoaded() {
  if (!isLoaded) sendEvent("loaded");
  isLoaded = true;
}

/** @param {unknown} error */
function reportLoadError(error) {
  reportError(isLoaded ? "" : undefined, error);
  sendEvent("done");
  exit(0);
}

/**
 * Throws for a test that an earlier process has run, so that its body does not run.
 * @param {string} name
 * @param {string} fullName
 */
function startTest(name, fullName) {
  reportLoaded();
  if (runningTests.some((test) => fullName.startsWith(test.fullName + NAME_SEPARATOR))) {
    runningTests.push({ name, fullName });
    return;
  }
  const count = (nameCounts.get(fullName) ?? 0) + 1;
  const id = `${fullName}#${count}`;
  nameCounts.set(fullName, count);
  if (finishedIds.has(id)) {
    runningTests.push({ name, fullName });
    throw new Error("the test has already run");
  }
  // With an empty event loop, a promise that never settles would cancel every later test too.
  runningTests.push({ name, fullName, id, timer: setInterval(() => {}, 1 << 30) });
  sendEvent("start", { id, name, group: fullName.slice(0, -(name + NAME_SEPARATOR).length) });
}

/** @param {any} result */
function completeTest({ name, skip, todo, details }) {
  const error = details.error?.cause ?? details.error;
  if (details.type === "suite") {
    if (details.error && details.error.failureType !== "subtestsFailed") reportError("", error);
    return;
  }
  const index = runningTests.map((test) => test.name).lastIndexOf(name);
  if (index < 0) return;
  const [{ id, fullName, timer }] = runningTests.splice(index, 1);
  const owner = id ?? runningTests.find((test) => fullName.startsWith(test.fullName + NAME_SEPARATOR))?.id;
  if (id && (skip || todo)) sendEvent("problem", { id, kind: "skip", message: String(skip || todo) });
  else if (owner && details.error && !todo) reportError(owner, error);
  if (!id) return;
  clearInterval(timer);
  sendEvent("end", { id });
  writeSync(ACKNOWLEDGEMENT_DESCRIPTOR, ".");
  readSync(ACKNOWLEDGEMENT_DESCRIPTOR, Buffer.alloc(1));
}

/** @param {AsyncIterable<{ type: string, data: unknown }>} events */
async function* reportEvents(events) {
  for await (const { type, data } of events) {
    if (type === "test:complete") completeTest(data);
  }
  reportLoaded();
  sendEvent("done");
  yield exit(0);
}

module.exports = Object.assign(reportEvents, { reportLoaded, reportLoadError, sendEvent, startTest });
