// Loads the test file that is its argument. `node --test` would start a process for it, which the sandbox refuses.
"use strict";

const path = require("node:path");
const { beforeEach } = require("node:test");
const { setImmediate } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");
const { reportLoaded, reportLoadError, sendEvent, startTest } = require("./reporter.cjs");

const testPath = path.resolve(process.argv[2]);
process.argv.splice(1, 2, testPath);

// A reporter's events arrive late, or never if the test loops, so a hook announces each test.
beforeEach(async (context) => {
  await setImmediate();
  const { name, fullName } = /** @type {{ name: string, fullName: string }} */ (/** @type {unknown} */ (context));
  startTest(name, fullName);
});
sendEvent("hello");
import(pathToFileURL(testPath).href).then(reportLoaded, reportLoadError);
