// Loads a student's file, whichever way it declares its functions and classes.
"use strict";

const { existsSync, readFileSync, writeFileSync } = require("fs");
const Module = require("module");
const { dirname } = require("path");
const { compileFunction } = require("vm");
const { MODULE_COPY_SUFFIX, describeError, listFrames, buildErrorEvent } = require("./errors.cjs");
const { state } = require("./packages.cjs");
const { findMemberName, normalizeName } = require("./steps.cjs");
const { exitWithEvent, notifyGrader, sendEvent } = require("./wire.cjs");

const SCRIPT_PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
/** Reads a top-level name. Code that is added to a file comes last, so that its lines keep their numbers. */
const EVALUATOR_SOURCE = "(kataName) => eval(kataName)";

/** By path: a script as a function, or the URL of an ES module. A shared process loads one file once for each kata. */
const compiledFiles = new Map();
let moduleCount = 0;

/** @param {string} path @returns {{source: string, script?: Function, url?: string}} */
function compileFile(path) {
  if (compiledFiles.has(path)) return compiledFiles.get(path);
  const isModule = existsSync(path + MODULE_COPY_SUFFIX);
  const source = readFileSync(isModule ? path + MODULE_COPY_SUFFIX : path, "utf8").replace(/^#!/, "//");
  // The grader stages only the modules that the first kata in this process can use.
  if (isModule || (compiledFiles.size > 0 && /^export\b/m.test(source))) {
    writeFileSync(path + MODULE_COPY_SUFFIX, `${source}\n;export const kataEvaluateName = ${EVALUATOR_SOURCE};`);
    return compiledFiles.set(path, { source, url: require("url").pathToFileURL(path + MODULE_COPY_SUFFIX).href }).get(path);
  }
  try {
    const script = compileFunction(`${source}\n;return { kataEvaluateName: ${EVALUATOR_SOURCE} };`, SCRIPT_PARAMETERS, { filename: path });
    return compiledFiles.set(path, { source, script }).get(path);
  } catch {
    return reportSyntaxError(source, path);
  }
}

/** @param {string} source @param {string} path @returns {never} */
function reportSyntaxError(source, path) {
  try {
    compileFunction(source, SCRIPT_PARAMETERS, { filename: path });
  } catch (/** @type {any} */ error) {
    exitWithEvent("load_error", `${error.name}: ${error.message}`, parseInt(error.stack.slice(path.length + 1), 10) || 0);
  }
  return exitWithEvent("load_error", "SyntaxError: Unexpected end of input", 0);
}

/** Defines `kataLoader`, which rewritten files call. @param {Map<string, string>} skippedStatements the reason to skip each statement */
function installLoader(skippedStatements) {
  const kataLoader = {
    /** Whether to run this statement. Statements are reported only while loading. @param {string} id @param {string} location */
    beginStatement(id, location) {
      if (state.isLoading) sendEvent(...(skippedStatements.has(id) ? ["skipped", location, skippedStatements.get(id)] : ["statement", id]));
      return !skippedStatements.has(id);
    },
    /** @param {string} location @param {unknown} error */
    reportFailure(location, error) {
      if (!state.isLoading) throw error;
      const { classes, message } = describeError(error);
      sendEvent("skipped", location, `${classes[0]}: ${message.split("\n")[0]}`);
    },
    /** A package or a CommonJS file, as a module namespace. @param {string} specifier @param {string} url the importer's */
    async importNamespace(specifier, url) {
      const requireModule = Module.createRequire(url);
      try {
        const exportedValue = requireModule(specifier);
        return new Proxy({}, { get: (_target, name) => (name === "default" && !exportedValue?.__esModule ? exportedValue : name === "then" ? undefined : exportedValue[name]) });
      } catch (/** @type {any} */ error) {
        if (error?.code !== "ERR_REQUIRE_ESM") throw error;
        return import(requireModule.resolve(specifier));
      }
    },
  };
  Object.defineProperty(globalThis, "kataLoader", { value: kataLoader, configurable: true });
}

/** Defines the CommonJS globals, since a file may mix both module systems. @param {string} path */
function exposeCommonJs(path) {
  const module = new Module(path);
  Object.assign(globalThis, { module, exports: module.exports, require: Module.createRequire(path), __dirname: dirname(path) });
  return module;
}

/** @param {string} root @param {string} path */
function runProgram(root, path) {
  const { url } = compileFile(path);
  if (url) {
    installLoader(new Map());
    const module = exposeCommonJs(path);
    Object.assign(Reflect.get(globalThis, "require"), { main: module });
    // An ES module's main guard compares this with its own URL.
    process.argv[1] += MODULE_COPY_SUFFIX;
  }
  state.isLoading = false;
  sendEvent("ready");
  notifyGrader();
  process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") > 0) return;
    sendEvent(...buildErrorEvent(error, root));
    process.exit(1);
  });
  // In a new iteration of the event loop, an error is an uncaught exception as it is under plain Node.
  setImmediate(() => (url ? import(url) : Module.runMain(path)));
}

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
    /** @type {Map<string, string | undefined>} */
    this.spellings = new Map();
    /** @type {Scope[]} those of the files that define the kata's other names */
    this.otherScopes = [];
  }

  /** A global such as `escape` is not the student's, even where the kata has its name. @param {string} name */
  getDeclaredValue(name) {
    try {
      const value = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name) && !SCRIPT_PARAMETERS.includes(name) ? this.evaluateName?.(name) : undefined;
      const isBuiltIn = this.predefinedGlobals.has(name) && value === Reflect.get(globalThis, name) && !this.source.includes(String(value));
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

  listIdentifiers() {
    return [...new Set([...Object.keys(Object(this.exportedValue)), ...(this.source.match(/[\p{ID_Start}_$][\p{ID_Continue}$]*/gu) ?? [])])];
  }

  /** The value of `name`, in any case style unless `isExact`. @param {string} name @returns {any} */
  findValue(name, isExact = false) {
    let value = this.getExportedValue(name);
    if (value === undefined) value = this.getDeclaredValue(name);
    if (value !== undefined || isExact) return value;
    if (!this.spellings.has(name)) {
      const isSpellingVariant = (/** @type {string} */ candidate) => normalizeName(candidate) === normalizeName(name) && this.findValue(candidate, true) !== undefined;
      this.spellings.set(name, this.listIdentifiers().find(isSpellingVariant));
    }
    const spelling = this.spellings.get(name);
    if (spelling !== undefined) return this.findValue(spelling, true);
    if (typeof this.exportedValue === "function" && normalizeName(this.exportedValue.name) === normalizeName(name)) return this.exportedValue;
    return this.otherScopes.map((candidate) => candidate.findValue(name)).find((candidate) => candidate !== undefined);
  }

  listFunctionNames() {
    return this.listIdentifiers().filter((name) => typeof this.findValue(name, true) === "function").slice(0, 1000);
  }

  /** The function under test: by name, as a method of `class Solution`, or as the one anonymous export. @param {string} name */
  findFunction(name) {
    const namedFunction = [this.findValue(name), this.getDeclaredValue(name)].find((value) => typeof value === "function");
    const owner = namedFunction ? undefined : this.findValue("Solution", true);
    if (typeof owner === "function") {
      const [method, staticMethod] = [findMemberName(owner.prototype, name), findMemberName(owner, name)];
      if (method) return (/** @type {unknown[]} */ ...values) => new owner()[method](...values);
      if (typeof owner[staticMethod ?? ""] === "function") return owner[staticMethod ?? ""].bind(owner);
    }
    return namedFunction ?? (typeof this.exportedValue === "function" && ["", "default"].includes(this.exportedValue.name) ? this.exportedValue : undefined);
  }
}

/**
 * Runs the file as a module or, given the statements to skip, one statement at a time.
 * @param {string} root @param {string} path @param {Set<string | symbol>} predefinedGlobals @param {Map<string, string>} [skippedStatements]
 */
async function loadScope(root, path, predefinedGlobals, skippedStatements) {
  const { source, script, url } = compileFile(path);
  const requireModule = Module.createRequire(path);
  if (skippedStatements || url) installLoader(skippedStatements ?? new Map());
  try {
    const module = script ? new Module(path) : exposeCommonJs(path);
    if (script) {
      const evaluateName = script.call(module.exports, module.exports, requireModule, module, path, dirname(path))?.kataEvaluateName;
      return new Scope(source, evaluateName, module.exports, requireModule, predefinedGlobals);
    }
    const { kataEvaluateName, default: defaultExport, ...namedExports } = await import(moduleCount++ > 0 ? `${url}?${moduleCount}` : `${url}`);
    const exportedValue = Object.assign(defaultExport instanceof Object && Object.isExtensible(defaultExport) ? defaultExport : { ...defaultExport }, module.exports, namedExports);
    return new Scope(source, kataEvaluateName, exportedValue, requireModule, predefinedGlobals);
  } catch (error) {
    const { classes, message } = describeError(error);
    return skippedStatements ? exitWithEvent("load_error", `${classes[0]}: ${message}`, listFrames(error, root)[0]?.[1] ?? 0) : exitWithEvent("retry");
  }
}

module.exports = { Scope, loadScope, runProgram };
