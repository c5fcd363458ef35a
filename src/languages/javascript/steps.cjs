// Interprets the instructions of steps. docs/protocol.md lists the operations.
"use strict";

const { types } = require("util");
const { accessMember, hasMember, isConstructor, setMember } = require("./members.cjs");
const { EventError, buildMapping, findNodeShape, sendQuery } = require("./wire.cjs");

/** @typedef {import("./scope.cjs").Scope} Scope */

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

/** @param {any} receiver */
function isSequence(receiver) {
  return typeof receiver === "string" || Array.isArray(receiver) || types.isTypedArray(receiver);
}

/** The entries of a `Map` or a plain object. @param {any} receiver @returns {[any, unknown][] | undefined} */
function listEntries(receiver) {
  return receiver?.constructor === Map ? [...receiver] : receiver?.constructor === Object ? Object.entries(receiver) : undefined;
}

/** @param {number | unknown[]} domain a length, or the keys @param {unknown} key @returns {number} */
function findIndex(domain, key) {
  const [index, event] = sendQuery("index", domain, key);
  if (event) throw new EventError(...event);
  return index;
}

/** @param {any} receiver @param {any} key */
function getItem(receiver, key) {
  if (isSequence(receiver)) return receiver[key >= 0 && key < receiver.length ? key : findIndex(receiver.length, key)];
  if (receiver?.constructor === Object && Object.hasOwn(receiver, key)) return receiver[key];
  if (receiver?.constructor === Map && receiver.has(key)) return receiver.get(key);
  const entries = listEntries(receiver);
  return entries ? entries[findIndex(entries.map(([otherKey]) => otherKey), key)][1] : accessMember(receiver, "get_item", "", [key]);
}

/** @param {any} receiver @param {any} key @param {unknown} value */
function setItem(receiver, key, value) {
  if (isSequence(receiver)) Object(receiver)[findIndex(receiver.length, key)] = value;
  else if (receiver?.constructor === Object) receiver[key] = value;
  else accessMember(receiver, "set_item", "", [key, value]);
}

/** @param {any} left @param {any} right */
function areEqual(left, right) {
  if (hasMember(left, "equals", "", 1)) return accessMember(left, "equals", "", [right]);
  const isInstance = (/** @type {any} */ value) => Object.prototype.toString.call(value) === "[object Object]" && (value.constructor ?? Object) !== Object;
  // An instance is described without its fields, which may be private or cyclic.
  return left === right || (!(isInstance(left) && isInstance(right)) && sendQuery("equals", left, right, false)[0]);
}

/** @param {any} callee @param {string} name @param {unknown[]} values */
function callOrConstruct(callee, name, values) {
  if (typeof callee !== "function") throw new EventError("signature_mismatch", `\`${name}\` is not a function`);
  return isConstructor(callee, name) ? new callee(...values) : callee(...values);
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
      case "call_method": case "get_attribute": return accessMember(firstOperand, operation, name, values.slice(1));
      case "call": return name === "" ? this.target(...values) : callOrConstruct(this.scope.getValue(operation, name), name, values);
      case "reset": return this.variables.clear();
      case "copy": return firstOperand;
      case "list": case "tuple": case "fraction": return values;
      case "set": return new Set(values);
      case "dict": return buildMapping(values.flatMap((key, index) => (index % 2 ? [] : [[key, values[index + 1]]])));
      case "linked_list": return this.buildNodes("L", NODE_CLASSES.ListNode, values);
      case "tree": return this.buildNodes("B", NODE_CLASSES.TreeNode, values);
      case "get": return this.scope.getValue(operation, name);
      case "call_value": return callOrConstruct(firstOperand, "the value", values.slice(1));
      case "set_attribute": return setMember(firstOperand, name, secondOperand);
      case "get_item": return getItem(firstOperand, secondOperand);
      case "set_item": return setItem(firstOperand, secondOperand, values[2]);
      case "len": return firstOperand?.constructor === Object && !hasMember(firstOperand, operation, "", 0) ? Object.keys(firstOperand).length : accessMember(firstOperand, operation, "", []);
      case "str": return String(firstOperand);
      case "equals": return areEqual(firstOperand, secondOperand);
      default: return this.runNativeStep(name);
    }
  }

  /** The student's class that the grader takes for a node, or else `suppliedClass`. @param {string} tag @param {Function} suppliedClass */
  findNodeClass(tag, suppliedClass) {
    const listFields = (/** @type {Function} */ nodeClass) => [...new Set(Array.from(String(nodeClass).matchAll(/\bthis\.([\w$]+)\s*=(?!=)|^\s*([\w$]+)\s*(?:=[^=].*|;)$/gm), (match) => match[1] ?? match[2]))];
    const solutionClasses = this.scope.listFunctionNames().map((name) => this.scope.getExactValue(name)).filter((value) => isConstructor(value));
    for (const classes of [solutionClasses, [suppliedClass]]) {
      const shape = findNodeShape(tag, classes.map((nodeClass) => [nodeClass.name, listFields(nodeClass)]));
      if (shape) return { ...shape, NodeClass: classes[shape.classIndex] };
    }
    return undefined;
  }

  /** @param {string} tag @param {Function} suppliedClass @param {unknown[]} values in level order, which for a list is its own order */
  buildNodes(tag, suppliedClass, values) {
    const { NodeClass, valueName, linkNames } = (this.nodeClasses[tag] ??= this.findNodeClass(tag, suppliedClass));
    const nodes = values.map((value) => (value === null && tag === "B" ? null : Object.assign(new NodeClass(value), { [valueName]: value })));
    let childIndex = 1;
    for (const node of nodes) for (const name of node ? linkNames : []) node[name] = nodes[childIndex++] ?? null;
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
        const value = (name in globalThis ? scope.getExactValue(name) : scope.findValue("get", name)) ?? (name === "require" ? scope.require : Reflect.get(globalThis, name));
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

module.exports = { Interpreter, NODE_CLASSES };
