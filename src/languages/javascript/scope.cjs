// Finds the definitions of a loaded file, whichever way it declares them.
"use strict";

const { types } = require("util");
const { describeMember, isConstructor, listMembers, selectMember } = require("./members.cjs");

/** The names that Node gives to a CommonJS file. */
const SCRIPT_PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
const SOLUTION_CLASS = "Solution";

/** The top-level names and the exports of a loaded file. */
class Scope {
  /**
   * @param {string} source @param {((name: string) => any) | undefined} evaluateName @param {any} exportedValue
   * @param {NodeJS.Require} requireModule @param {Set<string | symbol>} predefinedGlobals the globals from before the file ran
   */
  constructor(source, evaluateName, exportedValue, requireModule, predefinedGlobals) {
    this.source = source;
    this.evaluateName = evaluateName;
    this.exportedValue = exportedValue;
    this.require = requireModule;
    this.predefinedGlobals = predefinedGlobals;
    /** @type {Map<string, string>} the grader's answers, by request */
    this.spellings = new Map();
    /** @type {Scope[]} those of the files that define the kata's other names */
    this.otherScopes = [];
  }

  /** A global such as `escape` is not the student's, even where the kata has its name. @param {string} name */
  getDeclaredValue(name) {
    try {
      const value = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) && !SCRIPT_PARAMETERS.includes(name) ? this.evaluateName?.(name) : undefined;
      const isGlobal = this.predefinedGlobals.has(name) && (types.isProxy(value) || value === Reflect.get(globalThis, name));
      const isBuiltIn = isGlobal && (types.isProxy(value) || !this.source.includes(String(value)));
      return isBuiltIn ? undefined : value;
    } catch {
      return undefined;
    }
  }

  /** @param {string} name */
  getExportedValue(name) {
    const value = Object.hasOwn(Object(this.exportedValue), name) ? this.exportedValue[name] : undefined;
    if (typeof this.exportedValue === "function" && ["name", "length", "prototype"].includes(name)) return undefined;
    return typeof value === "function" && !/^[A-Z]/.test(name) ? value.bind(this.exportedValue) : value;
  }

  /** @param {string} name @returns {any} */
  getExactValue(name) {
    let value = this.getExportedValue(name);
    if (value === undefined) value = this.getDeclaredValue(name);
    if (value === undefined && typeof this.exportedValue === "function" && this.exportedValue.name === name) value = this.exportedValue;
    return value !== undefined ? value : this.otherScopes.map((scope) => scope.getExactValue(name)).find((otherValue) => otherValue !== undefined);
  }

  /** A scope cannot be enumerated, so each word of the source is tried. @returns {string[]} */
  listNames() {
    const words = [...Object.keys(Object(this.exportedValue)), ...(this.source.match(/[\p{ID_Start}_$][\p{ID_Continue}$]*/gu) ?? [])];
    return [...new Set([...words, ...this.otherScopes.flatMap((scope) => scope.listNames())])].filter((name) => this.getExactValue(name) !== undefined);
  }

  listFunctionNames() {
    return this.listNames().filter((name) => typeof this.getExactValue(name) === "function").slice(0, 1000);
  }

  /** The definition that answers `name` in `operation`. Throws the event if there is none. @param {string} operation @param {string} name */
  getValue(operation, name) {
    const value = this.getExactValue(this.spellings.get(`${operation} ${name}`) ?? name);
    if (value !== undefined) return value;
    const members = this.listNames().map((otherName) => {
      const [otherValue, classKind] = [this.getExactValue(otherName), operation === "call" ? "constructor" : "class"];
      return Object.assign(describeMember(otherName, otherValue), isConstructor(otherValue) && { 1: classKind });
    });
    const member = selectMember(operation, name, 0, "", members);
    if (!Array.isArray(member)) throw member;
    this.spellings.set(`${operation} ${name}`, member[0]);
    return this.getExactValue(member[0]);
  }

  /** @param {string} operation @param {string} name */
  findValue(operation, name) {
    try {
      return this.getValue(operation, name);
    } catch {
      return undefined;
    }
  }

  /** The function under test: by name, as a method of `class Solution`, or as the one anonymous export. @param {string} name */
  findFunction(name) {
    const namedFunction = [this.getExactValue(name), this.getDeclaredValue(name)].find((value) => typeof value === "function");
    if (namedFunction) return namedFunction;
    const owner = this.getExactValue(SOLUTION_CLASS);
    const methods = typeof owner === "function" ? [owner.prototype, owner].flatMap((object) => listMembers(object, SOLUTION_CLASS)) : [];
    const functions = this.listFunctionNames().map((otherName) => describeMember(otherName, this.getExactValue(otherName)));
    const member = selectMember("function", name, 0, "", [...functions, ...methods]);
    if (!Array.isArray(member)) return typeof this.exportedValue === "function" && ["", "default"].includes(this.exportedValue.name) ? this.exportedValue : undefined;
    const [spelling, , ownerName] = member;
    if (!ownerName) return this.getExactValue(spelling);
    return spelling in Object(owner.prototype) ? (/** @type {unknown[]} */ ...values) => new owner()[spelling](...values) : owner[spelling].bind(owner);
  }
}

module.exports = { SCRIPT_PARAMETERS, Scope };
