import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { isLeap } from "./leap.mjs";

describe("isLeap", () => {
  it("common year", () => assert.equal(isLeap(2023), false));
  it("century", () => assert.equal(isLeap(1900), false));
  it("leap year", () => assert.equal(isLeap(2024), true));
});
