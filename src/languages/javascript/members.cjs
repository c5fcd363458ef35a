// Describes members to the grader, which chooses the one that answers a step.
"use strict";

const { EventError, sendQuery } = require("./wire.cjs");

/** @typedef {[name: string, kind: string, owner: string, visibility: string, parameterCount: number]} Member */

/** The grader's answers for instances of classes, by prototype and then by request. @type {WeakMap<object, Map<string, Member>>} */
const chosenMembers = new WeakMap();

/** Whether `callee` needs `new`. A plain function shows that only by the capital in its name. @param {any} callee */
function isConstructor(callee, name = "") {
  const prototype = typeof callee === "function" ? Object.getOwnPropertyDescriptor(callee, "prototype") : undefined;
  return Boolean(prototype && (!prototype.writable || /^[A-Z]/.test(name) || /^[A-Z]/.test(callee.name)));
}

/** @param {string} name @param {unknown} value @returns {Member} */
function describeMember(name, value, owner = "") {
  return [name, typeof value === "function" ? "method" : "field", owner, "public", -1];
}

/** Reads descriptors, so that no getter runs. @param {any} receiver */
function listMembers(receiver, owner = "") {
  const members = [];
  for (let object = Object(receiver); object !== null && object !== Object.prototype && object !== Function.prototype; object = Object.getPrototypeOf(object)) {
    const names = Object.getOwnPropertyNames(object).filter((name) => name !== "constructor" && !/^\d/.test(name));
    members.push(...names.map((name) => describeMember(name, Object.getOwnPropertyDescriptor(object, name)?.value, owner)));
  }
  return members;
}

/** @param {string} operation @param {string} name @param {number} argumentCount @param {string} owner @param {Member[]} members */
function selectMember(operation, name, argumentCount, owner, members) {
  const [attempts, event] = sendQuery("member", operation, name, argumentCount, owner, members);
  return event ? new EventError(...event) : members[attempts[0][0]];
}

/** @param {any} receiver @param {string} operation @param {string} name @param {number} argumentCount @returns {Member | EventError} */
function findMember(receiver, operation, name, argumentCount) {
  const object = Object(receiver);
  if (name !== "" && name in object) return [name, "", "", "", -1];
  const prototype = Object.getPrototypeOf(object) ?? object;
  const [key, answers] = [`${operation} ${name}`, chosenMembers.get(prototype) ?? new Map()];
  if (answers.has(key) && answers.get(key)[0] in object) return answers.get(key);
  const owner = typeof receiver === "function" ? receiver.name : (receiver?.constructor?.name ?? String(receiver));
  const member = selectMember(operation, name, argumentCount, String(owner), listMembers(receiver));
  if (Array.isArray(member)) chosenMembers.set(prototype, answers.set(key, member));
  return member;
}

/** @param {any} receiver @param {string} operation @param {string} name @param {number} argumentCount */
function hasMember(receiver, operation, name, argumentCount) {
  return typeof receiver === "object" && Array.isArray(findMember(receiver, operation, name, argumentCount));
}

/** The value of the member, which is called if it is a method. @param {any} receiver @param {string} operation @param {string} name @param {unknown[]} values */
function accessMember(receiver, operation, name, values) {
  const member = findMember(receiver, operation, name, values.length);
  if (!Array.isArray(member)) throw member;
  const value = receiver[member[0]];
  if (typeof value === "function") return value.apply(receiver, values);
  if (values.length > 0) throw new EventError("signature_mismatch", `\`${member[0]}\` is not a method`);
  return value;
}

/** Assignment creates a field that the receiver lacks. @param {any} receiver @param {string} name @param {unknown} value */
function setMember(receiver, name, value) {
  const member = findMember(receiver, "set_attribute", name, 1);
  const [spelling, kind] = Array.isArray(member) ? member : [name];
  if (kind === "method") receiver[spelling](value);
  else receiver[spelling] = value;
}

module.exports = { accessMember, describeMember, hasMember, isConstructor, listMembers, selectMember, setMember };
