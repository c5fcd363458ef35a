// Detects whether a process is still like a new one, so that it can take another setup.
"use strict";

const { types } = require("util");

/** The data properties of the built-in objects, and of the libraries that a solution has imported. */
class Snapshot {
  /** @type {Map<object, {keyCount: number, entries: [string | symbol, unknown][]}>} */
  records = new Map();

  /** Records `object`, its prototype for instances, and to `depth` the objects in its properties. @param {any} object @param {number} depth */
  addObject(object, depth) {
    if (Object(object) !== object || this.records.has(object) || types.isProxy(object)) return;
    const keys = Reflect.ownKeys(object);
    /** @type {[string | symbol, unknown][]} */
    const entries = [];
    this.records.set(object, { keyCount: keys.length, entries });
    for (const key of keys) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key);
      if (!descriptor || !("value" in descriptor)) continue;
      entries.push([key, descriptor.value]);
      if (depth > 0 || key === "prototype") this.addObject(descriptor.value, depth - 1);
    }
  }

  isUnchanged() {
    for (const [object, { keyCount, entries }] of this.records) {
      if (Reflect.ownKeys(object).length !== keyCount) return false;
      for (let index = 0; index < entries.length; index++) if (!Object.is(Reflect.get(object, entries[index][0]), entries[index][1])) return false;
    }
    return true;
  }
}

module.exports = { Snapshot };
