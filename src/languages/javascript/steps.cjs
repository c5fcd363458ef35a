// Interprets the instructions of steps. docs/protocol.md lists the operations.
"use strict";

const { isDeepStrictEqual, types } = require("util");
const { EventError, buildMapping, getValueFieldName } = require("./wire.cjs");

/** @typedef {import("./loading.cjs").Scope} Scope */

/** For a file that uses them without defining them. */
const NODE_CLASSES = {
  ListNode: class ListNode {
    constructor(val = 0, next = null) {
      this.val = val;
      this.next = next;
    }
  },
  TreeNode: class TreeNode {
    constructor(val = 0, left = null, right = null) {
      this.val = val;
      this.left = left;
      this.right = right;
    }
  },
};

/** @param {string} name */
function normalizeName(name) {
  return name.replace(/[_-]/g, "").toLowerCase();
}

/** @param {any} object */
function listMemberNames(object) {
  const names = [];
  for (; object !== null && object !== Object.prototype && object !== Function.prototype; object = Object.getPrototypeOf(object)) {
    names.push(...Object.getOwnPropertyNames(object));
  }
  return names.filter((name) => name !== "constructor");
}

/** The receiver's spelling of `name`, tried after each prefix in turn. @param {any} receiver @param {string} name */
function findMemberName(receiver, name, prefixes = [""]) {
  if (prefixes[0] === "" && receiver !== null && receiver !== undefined && name in Object(receiver)) return name;
  const names = listMemberNames(Object(receiver));
  // A leading underscore marks a private member, which comes after any accessor.
  for (const isPrivate of [false, true]) {
    for (const prefix of prefixes) {
      const spelling = names.find((candidate) => candidate.startsWith("_") === isPrivate && normalizeName(candidate) === prefix + normalizeName(name));
      if (spelling !== undefined) return spelling;
    }
  }
  return undefined;
}

/** The first of `names` that the receiver has, called if it is a method. @param {any} receiver @param {string[]} names @param {unknown[]} values */
function accessMember(receiver, names, values, prefixes = [""]) {
  for (const name of names) {
    const spelling = findMemberName(receiver, name, prefixes);
    if (spelling === undefined) continue;
    const member = receiver[spelling];
    if (typeof member === "function") return member.apply(receiver, values);
    if (values.length > 0) throw new EventError("signature_mismatch", `\`${spelling}\` is not a method`);
    return member;
  }
  const owner = typeof receiver === "function" ? receiver.name : (receiver?.constructor?.name ?? String(receiver));
  throw new EventError("member_not_found", names[0], owner, listMemberNames(Object(receiver)).slice(0, 200));
}

/** @param {any} receiver */
function isIndexable(receiver) {
  return typeof receiver === "string" || Array.isArray(receiver) || types.isTypedArray(receiver) || receiver?.constructor === Object;
}

/** @param {any} receiver @param {any} key */
function resolveKey(receiver, key) {
  return typeof key === "number" && key < 0 && receiver.constructor !== Object ? key + receiver.length : key;
}

/** @param {any} callee @param {string} name @param {unknown[]} values */
function callOrConstruct(callee, name, values) {
  if (typeof callee !== "function") throw new EventError("signature_mismatch", `\`${name}\` is not a function`);
  const isClass = callee.prototype && (/^[A-Z]/.test(name) || /^[A-Z]/.test(callee.name));
  return isClass ? new callee(...values) : callee(...values);
}

/** Makes a native step's top-level declarations into assignments, which are visible to later steps. @param {string} code */
function hoistDeclarations(code) {
  return code
    .replace(/(^|;[ \t]*)(?:let|const)\b/gm, "$1var")
    .replace(/^(?:(?:async\s+)?function\s*\*?\s*|class\s+)([\w$]+)/gm, "$1 = $&");
}

class Interpreter {
  /** @param {Scope} scope @param {(...values: unknown[]) => unknown} target the function under test */
  constructor(scope, target) {
    this.scope = scope;
    this.target = target;
    /** @type {Map<string | symbol, any>} */
    this.variables = new Map();
    /** @type {Record<string, any>} */
    this.nodeClasses = {};
  }

  /** The reply, or a promise of it once any instruction gives a promise. @param {any[]} instructions @returns {unknown} */
  runStep(instructions, startIndex = 0) {
    const { variables } = this;
    if (startIndex === 0) variables.delete("");
    for (let index = startIndex; index < instructions.length; index++) {
      const [operation, destination, name, operands, variableIndices] = instructions[index];
      for (const operandIndex of variableIndices) operands[operandIndex] = variables.get(operands[operandIndex]);
      const result = this.runInstruction(operation, name, operands);
      if (types.isPromise(result)) return result.then((value) => (variables.set(destination, value), this.runStep(instructions, index + 1)));
      variables.set(destination, result);
    }
    return variables.get("");
  }

  /** @param {string} operation @param {string} name @param {any[]} values @returns {any} */
  runInstruction(operation, name, values) {
    const [firstOperand, secondOperand] = values;
    switch (operation) {
      case "call_method": return accessMember(firstOperand, [name], values.slice(1), ["", "get", "is"]);
      case "call": return name === "" ? this.target(...values) : callOrConstruct(this.getGlobal(name), name, values);
      case "reset": return this.variables.clear();
      case "copy": return firstOperand;
      case "list": case "tuple": case "fraction": return values;
      case "set": return new Set(values);
      case "dict": return buildMapping(values.flatMap((key, index) => (index % 2 ? [] : [[key, values[index + 1]]])));
      case "linked_list": return values.reduceRight((next, val) => this.createNode("ListNode", { val, next }), null);
      case "tree": return this.buildTree(values);
      case "get": return this.getGlobal(name);
      case "call_value": return callOrConstruct(firstOperand, "the value", values.slice(1));
      case "get_attribute": return accessMember(firstOperand, [name], [], ["", "get", "is"]);
      case "set_attribute": {
        const setter = name in firstOperand ? undefined : findMemberName(firstOperand, name, ["set"]);
        return void (setter ? firstOperand[setter](secondOperand) : (firstOperand[findMemberName(firstOperand, name) ?? name] = secondOperand));
      }
      case "get_item": return isIndexable(firstOperand) ? firstOperand[resolveKey(firstOperand, secondOperand)] : accessMember(firstOperand, ["get", "at", "getItem"], [secondOperand]);
      case "set_item": return void (isIndexable(firstOperand) ? (firstOperand[resolveKey(firstOperand, secondOperand)] = values[2]) : accessMember(firstOperand, ["set", "put", "setItem"], values.slice(1)));
      case "len": return firstOperand?.constructor === Object && !findMemberName(firstOperand, "size") ? Object.keys(firstOperand).length : accessMember(firstOperand, ["length", "size"], [], ["", "get"]);
      case "str": return String(firstOperand);
      case "equals": return typeof firstOperand?.equals === "function" ? firstOperand.equals(secondOperand) : firstOperand === secondOperand || isDeepStrictEqual(firstOperand, secondOperand);
      default: return this.runNativeStep(name);
    }
  }

  /** @param {string} name */
  getGlobal(name) {
    const value = this.scope.findValue(name);
    if (value === undefined) throw new EventError("member_not_found", name, "", this.scope.listFunctionNames());
    return value;
  }

  /** @param {"ListNode" | "TreeNode"} className @param {{val: unknown, next?: unknown, left?: null, right?: null}} fields */
  createNode(className, { val, ...links }) {
    const node = new (this.nodeClasses[className] ??= this.findNodeClass(className, Object.keys(links)[0]))(val);
    return Object.assign(node, { [getValueFieldName(node)]: val }, links);
  }

  /** The student's class of that name, or another of their node classes. @param {"ListNode" | "TreeNode"} className @param {string} link */
  findNodeClass(className, link) {
    const candidateClasses = this.scope.listFunctionNames().filter((name) => /^([A-Z].*)?Node$/.test(name)).map((name) => this.scope.findValue(name, true));
    return this.scope.findValue(className) ?? candidateClasses.find((nodeClass) => new RegExp(`this\\.${link}\\b`).test(String(nodeClass))) ?? NODE_CLASSES[className];
  }

  /** @param {unknown[]} values in level order */
  buildTree(values) {
    const nodes = values.map((val) => (val === null ? null : this.createNode("TreeNode", { val, left: null, right: null })));
    let childIndex = 1;
    for (const node of nodes) if (node) Object.assign(node, { left: nodes[childIndex++] ?? null, right: nodes[childIndex++] ?? null });
    return nodes[0] ?? null;
  }

  /** @param {string} source */
  runNativeStep(source) {
    const { variables, scope } = this;
    const bindings = new Proxy({}, {
      has: (_target, name) => name !== "eval" && name !== "kataCode",
      set: (_target, name, value) => Boolean(variables.set(name, value)),
      get(_target, name) {
        if (variables.has(name) || typeof name !== "string") return variables.get(name);
        const value = scope.findValue(name, name in globalThis) ?? (name === "require" ? scope.require : Reflect.get(globalThis, name));
        if (value === undefined && name !== "undefined") throw new EventError("member_not_found", name, "", scope.listFunctionNames());
        return value;
      },
    });
    const code = hoistDeclarations(source);
    const isAsync = /\bawait\b/.test(code);
    let wrappedCode = isAsync ? `(async () => (${code}\n))()` : `(${code}\n)`;
    try {
      new Function(wrappedCode);
    } catch {
      wrappedCode = isAsync ? `(async () => { ${code.replace(/(^|;[ \t]*)var\b/gm, "$1;")}\n})()` : code;
    }
    return new Function("kataBindings", "kataCode", "with (kataBindings) return eval(kataCode)")(bindings, wrappedCode);
  }
}

module.exports = { Interpreter, NODE_CLASSES, findMemberName, normalizeName };
