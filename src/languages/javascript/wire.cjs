// The frames that pass between this worker and the grader. docs/protocol.md specifies them.
"use strict";

const { readSync, writeSync } = require("fs");
const { inspect, types } = require("util");

const REQUEST_DESCRIPTOR = 3;
const REPLY_DESCRIPTOR = 4;
const HEADER_BYTES = 5;
const INTERNED_STRING_TAG = "\xf4";
const LONE_SURROGATE_PATTERN = /(\p{Cs})/u;
const IDENTIFIER_PATTERN = /^[A-Za-z_$][\w$]*$/;
const exit = process.exit.bind(process);

/** Set by the setup request. */
const limits = { maxBytes: 1 << 10, maxValues: 1 << 10, maxDepth: 10, maxMessageChars: 0 };

/** Ends a step with a protocol event. */
class EventError {
  /** @param {...unknown} items */
  constructor(...items) {
    this.items = items;
  }
}

const RESULT_TOO_LARGE = new EventError("result_too_large");

/** @param {number} count */
function readExactBytes(count) {
  const bytes = Buffer.allocUnsafe(count);
  for (let offset = 0; offset < count; ) {
    const readCount = readSync(REQUEST_DESCRIPTOR, bytes, offset, count - offset, null);
    if (readCount === 0) exit(0);
    offset += readCount;
  }
  return bytes;
}

/** @param {number} descriptor @param {Buffer} bytes @param {number} [end] */
function writeAllBytes(descriptor, bytes, end = bytes.length) {
  for (let offset = 0; offset < end; ) offset += writeSync(descriptor, bytes, offset, end - offset);
}

/** @returns {{kind: number, tuples: any[][], start: number, end: number}} */
function readRequest() {
  const header = readExactBytes(16);
  const [kind, length, start, end] = [0, 4, 8, 12].map((offset) => header.readUInt32LE(offset));
  return { kind, tuples: decodeRequest(readExactBytes(length)), start, end };
}

/** An object, unless a key cannot be a property's name. @param {[any, unknown][]} entries */
function buildMapping(entries) {
  return entries.some(([key]) => typeof key === "object") ? new Map(entries) : Object.fromEntries(entries);
}

/** @param {Buffer} bytes */
function decodeRequest(bytes) {
  let offset = 0;
  /** @type {string[]} */
  const internedStrings = [];
  const readInt = () => bytes.readInt32LE((offset += 4) - 4);
  const readString = (length = readInt()) => bytes.toString("utf8", offset, (offset += length));
  const readItems = (count = readInt()) => {
    const items = [];
    while (items.length < count) items.push(readValue());
    return items;
  };
  const readBigInt = (count = readInt()) => {
    let bits = "";
    for (let index = 0; index < Math.abs(count); index++) bits = bytes.readUInt16LE((offset += 2) - 2).toString(2).padStart(15, "0") + bits;
    const number = BigInt(`0b0${bits}`) * (count < 0 ? -1n : 1n);
    return Number.isSafeInteger(Number(number)) ? Number(number) : number;
  };
  const readMapping = () => {
    /** @type {[any, unknown][]} */
    const entries = [];
    while (bytes[offset] !== 0x30) entries.push([readValue(), readValue()]);
    offset++;
    return buildMapping(entries);
  };
  /** @returns {any} */
  function readValue() {
    switch (String.fromCharCode(bytes[offset++])) {
      case "r": return internedStrings[readInt()];
      case "i": return readInt();
      case "[": case "(": return readItems();
      case INTERNED_STRING_TAG: return internedStrings[internedStrings.push(readString()) - 1];
      case "u": return readString();
      case "T": return true;
      case "F": return false;
      case "g": return bytes.readDoubleLE((offset += 8) - 8);
      case "l": return readBigInt();
      case "<": case ">": return new Set(readItems());
      case "{": return readMapping();
      default: return null;
    }
  }
  return readValue();
}

let replyBuffer = Buffer.allocUnsafe(4096);
let replyLength = 0;
let remainingValueCount = 0;

/** Starts a value, with space for `size` bytes after its tag. @param {string} tag @param {number} size */
function writeTag(tag, size) {
  if (replyLength + size > limits.maxBytes) throw RESULT_TOO_LARGE;
  if (replyLength + size >= replyBuffer.length) replyBuffer = Buffer.concat([replyBuffer], 2 * (replyLength + size + 1));
  replyBuffer[replyLength++] = tag.charCodeAt(0);
}

/** @param {string} tag @param {number} number @param {number} [bodySize] */
function writeHeader(tag, number, bodySize = 0) {
  writeTag(tag, 4 + bodySize);
  replyLength = replyBuffer.writeInt32LE(number, replyLength);
}

/** @param {string} tag @param {string} text */
function writeText(tag, text) {
  const length = Buffer.byteLength(text);
  writeHeader(tag, length, length);
  if (!LONE_SURROGATE_PATTERN.test(text)) return void (replyLength += replyBuffer.write(text, replyLength));
  // Node's own encoder would write U+FFFD, which could equal the expected value.
  text.split(LONE_SURROGATE_PATTERN).forEach((part, index) => {
    const codeUnit = part.charCodeAt(0);
    const bytes = index % 2 ? Buffer.from([0xed, 0x80 | ((codeUnit >> 6) & 0x3f), 0x80 | (codeUnit & 0x3f)]) : Buffer.from(part);
    replyLength += bytes.copy(replyBuffer, replyLength);
  });
}

/** @param {bigint} number */
function writeBigInt(number) {
  const bits = (number < 0n ? -number : number).toString(2);
  const digitCount = Math.ceil(bits.length / 15);
  writeHeader("l", number < 0n ? -digitCount : digitCount, 2 * digitCount);
  for (let end = bits.length; end > 0; end -= 15) replyLength = replyBuffer.writeUInt16LE(parseInt(bits.slice(Math.max(0, end - 15), end), 2), replyLength);
}

/** @param {number} number */
function writeNumber(number) {
  if ((number | 0) === number) return writeHeader("i", number);
  if (Number.isSafeInteger(number)) return writeBigInt(BigInt(number));
  writeTag("g", 8);
  replyLength = replyBuffer.writeDoubleLE(number, replyLength);
}

/** @param {string} tag @param {Iterable<unknown>} items @param {number} depth */
function writeSequence(tag, items, depth) {
  writeHeader(tag, 0);
  const countOffset = replyLength - 4;
  let count = 0;
  for (const item of items) {
    writeValue(item, depth + 1);
    count++;
  }
  replyBuffer.writeInt32LE(count, countOffset);
}

/** @param {Iterable<[unknown, unknown]>} entries @param {number} depth */
function writeMapping(entries, depth) {
  writeTag("{", 0);
  for (const [key, item] of entries) {
    writeValue(key, depth + 1);
    writeValue(item, depth + 1);
  }
  writeTag("0", 0);
}

/** The grader's answers for the current target, by class and fields. @type {{shapes: Map<string, NodeShape | undefined>}} */
const nodeCache = { shapes: new Map() };

/** @typedef {{classIndex: number, tag: string, valueName: string, linkNames: string[]}} NodeShape */

/** @param {string} usage @param {[string, string[]][]} classes each with the names of its fields @returns {NodeShape | undefined} */
function findNodeShape(usage, classes) {
  const [classIndex, tag, valueIndex, linkIndices] = sendQuery("node", usage, classes.map(([name, fields]) => [name, fields.map((field) => [field, null])]));
  const fields = classes[classIndex]?.[1];
  return fields && { classIndex, tag, valueName: fields[valueIndex], linkNames: linkIndices.map((/** @type {number} */ index) => fields[index]) };
}

/** In level order, which for a list is its own order. @param {any} root @param {NodeShape} shape */
function* walkNodes(root, { tag, valueName, linkNames }) {
  const nodes = [root];
  for (const node of nodes) {
    if (node || tag === "B") yield node ? node[valueName] : null;
    if (node) nodes.push(...linkNames.map((name) => node[name]));
  }
}

/** @param {any} object @param {number} depth */
function writeObject(object, depth) {
  const entries = Object.entries(object);
  const className = String(Object.getPrototypeOf(object)?.constructor?.name ?? "Object");
  // A node has a field that is empty or holds an object, so most other objects need no query.
  if (entries.some(([, item]) => item === undefined || (typeof item === "object" && !Array.isArray(item)))) {
    const fields = entries.map(([key]) => key);
    const key = `${className} ${fields}`;
    if (!nodeCache.shapes.has(key)) nodeCache.shapes.set(key, findNodeShape("result", [[className, fields]]));
    const shape = nodeCache.shapes.get(key);
    if (shape) return writeSequence(shape.tag, walkNodes(object, shape), depth);
  }
  if (className !== "Object" && entries.length === 0) return writeText("?", `${className} {}`);
  if (entries.length > 0 && entries.every(([key]) => IDENTIFIER_PATTERN.test(key))) writeText("O", className === "Object" ? "" : className);
  writeMapping(entries, depth);
}

/** @param {any} value @param {number} depth @returns {void} */
function writeValue(value, depth) {
  if (depth > limits.maxDepth || remainingValueCount-- < 0) throw RESULT_TOO_LARGE;
  switch (typeof value) {
    case "string": return writeText("u", value);
    case "number": return writeNumber(value);
    case "boolean": return writeTag(value ? "T" : "F", 0);
    case "bigint": return writeBigInt(value);
    case "undefined": return writeTag("U", 0);
    case "symbol":
      writeText("E", value.description ?? "");
      return writeTag("N", 0);
  }
  if (value === null) return writeTag("N", 0);
  if (Array.isArray(value) || types.isTypedArray(value)) return writeSequence("[", value, depth);
  if (types.isSet(value)) return writeSequence("<", value, depth);
  if (types.isMap(value)) return writeMapping(value, depth);
  if (types.isBoxedPrimitive(value)) return writeValue(value.valueOf(), depth + 1);
  if (typeof value[Symbol.iterator] === "function") return writeSequence("*", value, depth);
  if (Object.prototype.toString.call(value) === "[object Object]") return writeObject(value, depth);
  writeText("?", types.isNativeError(value) ? `[${value}]` : inspect(value).slice(0, 1000));
}

/** Encodes the next reply, which `sendReply` then writes. @param {unknown} value @param {boolean} [isEvent] */
function encodeReply(value, isEvent = false) {
  replyLength = 0;
  remainingValueCount = limits.maxValues;
  writeHeader("s", 0);
  if (isEvent) writeTag("!", 0);
  writeValue(value, 0);
  replyBuffer.writeInt32LE(replyLength - HEADER_BYTES, 1);
}

function sendReply() {
  writeAllBytes(REPLY_DESCRIPTOR, replyBuffer, replyLength);
}

/** @param {...unknown} items */
function sendEvent(...items) {
  encodeReply(items, true);
  sendReply();
}

/** Waits for the grader's answer. It may interrupt the encoding of a reply. @param {...unknown} items */
function sendQuery(...items) {
  const interruptedState = /** @type {const} */ ([replyBuffer, replyLength, remainingValueCount]);
  replyBuffer = Buffer.allocUnsafe(1024);
  encodeReply(items);
  writeAllBytes(REQUEST_DESCRIPTOR, replyBuffer, replyLength);
  [replyBuffer, replyLength, remainingValueCount] = interruptedState;
  return readRequest().tuples[0];
}

function notifyGrader() {
  writeSync(REQUEST_DESCRIPTOR, ".");
}

/** @param {...unknown} items @returns {never} */
function exitWithEvent(...items) {
  sendEvent(...items);
  notifyGrader();
  return exit(0);
}

module.exports = { EventError, buildMapping, encodeReply, exitWithEvent, findNodeShape, limits, nodeCache, notifyGrader, readRequest, sendEvent, sendQuery, sendReply, writeAllBytes };
