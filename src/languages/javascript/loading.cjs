// Loads a student's file, whichever way it declares its functions and classes.
"use strict";

const { existsSync, readFileSync } = require("fs");
const Module = require("module");
const { dirname } = require("path");
const { compileFunction } = require("vm");
const { MODULE_COPY_SUFFIX, describeError, listFrames, buildErrorEvent } = require("./errors.cjs");
const { recordLibraryUse, state } = require("./packages.cjs");
const { SCRIPT_PARAMETERS, Scope } = require("./scope.cjs");
const { exitWithEvent, notifyGrader, sendEvent } = require("./wire.cjs");

/** Reads a top-level name. It comes last, so that the file's lines keep their numbers. An ES module's copy exports the same. */
const EVALUATOR_SOURCE = "(kataName) => eval(kataName)";

/** By path: a script as a function, or the URL of an ES module. A shared process loads one file once for each kata. */
const compiledFiles = new Map();
let moduleCount = 0;
/** The reason to skip each statement. @type {Map<string, string>} */
let skippedStatements = new Map();

/** @param {string} path @returns {{source: string, script?: Function, url?: string}} */
function compileFile(path) {
  if (compiledFiles.has(path)) return compiledFiles.get(path);
  const isModule = existsSync(path + MODULE_COPY_SUFFIX);
  const source = readFileSync(isModule ? path + MODULE_COPY_SUFFIX : path, "utf8").replace(/^#!/, "//");
  if (isModule) return compiledFiles.set(path, { source, url: require("url").pathToFileURL(path + MODULE_COPY_SUFFIX).href }).get(path);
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
    exitWithEvent("load_error", `${error.name}: ${error.message}`, parseInt(error.stack.slice(path.length + 1), 10) || 0, path.slice(state.root.length));
  }
  return exitWithEvent("load_error", "SyntaxError: Unexpected end of input", 0, path.slice(state.root.length));
}

/** Defines `kataLoader`, which rewritten files call. */
function installLoader() {
  const kataLoader = {
    /** Whether to run this statement. Statements are reported only while loading. @param {string} id @param {[string, number]} location a path and a line */
    beginStatement(id, location) {
      if (state.isLoading) sendEvent(...(skippedStatements.has(id) ? ["skipped", ...location, null, skippedStatements.get(id)] : ["statement", id]));
      return !skippedStatements.has(id);
    },
    /** @param {[string, number]} location @param {unknown} error */
    reportFailure(location, error) {
      if (!state.isLoading) throw error;
      const { classes, message } = describeError(error);
      sendEvent("skipped", ...location, null, `${classes[0]}: ${message.split("\n")[0]}`);
    },
    /** A package or a CommonJS file, as a module namespace. @param {string} specifier @param {string} url the importer's */
    async importNamespace(specifier, url) {
      const requireModule = Module.createRequire(url);
      try {
        const exportedValue = requireModule(specifier);
        return new Proxy({}, { get: (_target, name) => (name === "default" && !exportedValue?.__esModule ? exportedValue : name === "then" ? undefined : exportedValue[name]) });
      } catch (/** @type {any} */ error) {
        if (error?.code !== "ERR_REQUIRE_ESM") throw error;
        sendEvent("library_loading");
        const namespace = import(requireModule.resolve(specifier));
        sendEvent("library_loaded", await namespace.then(() => true, () => false));
        return recordLibraryUse(await namespace);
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
    installLoader();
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

/**
 * Runs the file as a module or, given the statements to skip, one statement at a time.
 * @param {string} root @param {string} path @param {Set<string | symbol>} predefinedGlobals @param {Map<string, string>} [statementsToSkip]
 */
async function loadScope(root, path, predefinedGlobals, statementsToSkip) {
  const { source, script, url } = compileFile(path);
  const requireModule = Module.createRequire(path);
  // Node evaluates an imported ES module once for the process.
  if (url && source.includes(MODULE_COPY_SUFFIX)) state.hasPersistentModules = true;
  skippedStatements = statementsToSkip ?? skippedStatements;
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
    return statementsToSkip ? exitWithEvent("load_error", `${classes[0]}: ${message}`, listFrames(error, root)[0]?.[1] ?? 0, path.slice(root.length)) : exitWithEvent("retry");
  }
}

module.exports = { installLoader, loadScope, runProgram };
