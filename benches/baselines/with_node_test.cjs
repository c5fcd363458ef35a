// Grades the student in the working directory on a whole course, with one test for each case.
"use strict";

const { deepEqual } = require("assert");
const { existsSync } = require("fs");
const { resolve } = require("path");
const { test } = require("node:test");

const hasOneFile = existsSync("labs.js");
for (const [name, cases] of Object.entries(require(process.env.CASES ?? ""))) {
  for (const [index, { args, expected }] of cases.entries()) {
    test(`${name} ${index}`, () => deepEqual(require(resolve(hasOneFile ? "labs" : name))[name](...args), expected));
  }
}
