// Resolves what Node cannot: a TypeScript file, a package for prompting, or a package that is not installed.
"use strict";

const { readFileSync, readSync } = require("fs");
const Module = require("module");
const { MODULE_COPY_SUFFIX } = require("./errors.cjs");
const { Snapshot } = require("./sharing.cjs");
const { sendEvent, sendQuery } = require("./wire.cjs");

const state = {
  /** The directory of the student's files. */
  root: "",
  isLoading: true,
  reportedPackages: new Set(),
  snapshot: new Snapshot(),
  hasUsedLibrary: false,
  isLoadingLibrary: false,
  hasPersistentModules: false,
};

/** One line of standard input without its ending, or null at the end of the input. @param {unknown} prompt */
function readLine(prompt) {
  process.stdout.write(String(prompt ?? ""));
  const bytes = [];
  for (const buffer = Buffer.alloc(1); bytes.at(-1) !== 10 && readSync(0, buffer); ) bytes.push(buffer[0]);
  return bytes.length > 0 ? Buffer.from(bytes).toString().replace(/\r?\n$/, "") : null;
}

/** @param {unknown} prompt */
function requireLine(prompt) {
  const line = readLine(prompt);
  if (line === null) throw new Error("end of input on stdin");
  return line.trim();
}

/** Prompts until `parse` returns a number. @param {unknown} prompt @param {(text: string) => number} parse */
function readNumber(prompt, parse) {
  for (;;) {
    const number = parse(requireLine(prompt));
    if (!Number.isNaN(number)) return number;
    process.stdout.write("Input valid number, please.\n");
  }
}

/** Implementations of the commonly used functions of prompt packages. @type {Record<string, unknown>} */
const PACKAGE_SUBSTITUTES = {
  "prompt-sync": () => (/** @type {unknown} */ prompt, /** @type {unknown} */ defaultValue) => {
    const line = readLine(prompt);
    return line === "" && typeof defaultValue === "string" ? defaultValue : line;
  },
  "readline-sync": new Proxy(
    {
      question: requireLine,
      prompt: () => requireLine("> "),
      questionInt: (/** @type {unknown} */ prompt) => readNumber(prompt, (text) => parseInt(text, 10)),
      questionFloat: (/** @type {unknown} */ prompt) => readNumber(prompt, parseFloat),
    },
    { get: (members, name) => Reflect.get(members, name) ?? createPackageStub("readline-sync")[name] },
  ),
};

/** @param {string} name */
function reportPackageUse(name) {
  if (!state.reportedPackages.has(name)) sendEvent("package_not_found", name);
  state.reportedPackages.add(name);
}

/** A stub whose properties and calls return itself, so that an import succeeds. Conversion to a primitive throws. @param {string} name @returns {any} */
function createPackageStub(name) {
  const recordUse = () => (reportPackageUse(name), stub);
  /** @type {any} */
  const stub = new Proxy(function () {}, {
    apply: recordUse,
    construct: recordUse,
    get(_target, key) {
      if (key === "then" || key === "__esModule") return undefined;
      if (typeof key === "string") return stub;
      reportPackageUse(name);
      throw new ReferenceError(`the package ${name} is not installed`);
    },
  });
  return stub;
}

/** Makes a command such as `clear` start no process. Every synchronous function of `child_process` uses this binding. */
function skipConsoleCommands() {
  const binding = /** @type {any} */ (process).binding("spawn_sync");
  const { spawn } = binding;
  binding.spawn = (/** @type {{args: string[]}} */ options) => {
    const [isConsoleCommand] = sendQuery("console", options.args.join(" ").replace(/^\/bin\//, ""));
    return isConsoleCommand ? { status: 0, signal: null, pid: 0, output: [null, Buffer.alloc(0), Buffer.alloc(0)] } : spawn(options);
  };
}

/** The globals that interview sites predefine, by package. `_` is a whole package. */
const IMPLICIT_IMPORTS = {
  lodash: ["_"],
  "@datastructures-js/priority-queue": ["PriorityQueue", "MinPriorityQueue", "MaxPriorityQueue"],
  "@datastructures-js/queue": ["Queue"],
  "@datastructures-js/deque": ["Deque"],
  "@datastructures-js/heap": ["Heap", "MinHeap", "MaxHeap"],
};

/** Each name loads its package when it is first read, unless the solution has defined it. @param {string} path the solution's */
function defineImplicitImports(path) {
  for (const [packageName, names] of Object.entries(IMPLICIT_IMPORTS)) {
    for (const name of names) {
      const set = (/** @type {unknown} */ value) => Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true });
      const get = () => {
        const requireModule = Module.createRequire(path);
        try {
          requireModule.resolve(packageName);
        } catch {
          return createPackageStub(packageName);
        }
        return name === "_" ? requireModule(packageName) : requireModule(packageName)[name];
      };
      Object.defineProperty(globalThis, name, { get, set, configurable: true });
    }
  }
}

/** Runs `load`, whose time the grader does not count. @template T @param {() => T} load */
function loadLibrary(load) {
  let isLoaded = false;
  state.isLoadingLibrary = true;
  sendEvent("library_loading");
  try {
    const exportedValue = load();
    isLoaded = true;
    return exportedValue;
  } finally {
    state.isLoadingLibrary = false;
    sendEvent("library_loaded", isLoaded);
  }
}

/** @template T @param {T} exportedValue */
function recordLibraryUse(exportedValue) {
  if (!state.hasUsedLibrary) sendEvent("library_used");
  state.hasUsedLibrary = true;
  state.snapshot.addObject(exportedValue, 0);
  return exportedValue;
}

/** @param {string} root the directory of the student's files */
function installResolver(root) {
  skipConsoleCommands();
  const loader = /** @type {any} */ (Module);
  const { _load: load, _resolveFilename: resolve, _extensions: extensions } = loader;
  extensions[".ts"] = (/** @type {any} */ module, /** @type {string} */ path) => module._compile(readFileSync(path, "utf8"), path);
  loader._resolveFilename = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    try {
      return resolve.call(this, request, ...rest);
    } catch (error) {
      // TypeScript names a file by the extension that it will have once compiled.
      if (!/^\..*\.[mc]?js$/.test(request)) throw error;
      return resolve.call(this, request.replace(/js$/, "ts"), ...rest);
    }
  };
  loader._load = function (/** @type {string} */ request, /** @type {any} */ parent, /** @type {unknown[]} */ ...rest) {
    try {
      const loadModule = () => load.call(this, request, parent, ...rest);
      const path = state.isLoadingLibrary || !parent?.filename?.startsWith(root) ? root : loader._resolveFilename(request, parent);
      if (path.startsWith(root)) return loadModule();
      return recordLibraryUse(path.startsWith("/") && !loader._cache[path] ? loadLibrary(loadModule) : loadModule());
    } catch (/** @type {any} */ error) {
      const isPackageMissing = error?.code === "MODULE_NOT_FOUND" && error.requireStack?.[0] === parent?.filename && /^[@\w]/.test(request);
      if (!isPackageMissing || !parent?.filename?.startsWith(root)) throw error;
      if (Object.hasOwn(PACKAGE_SUBSTITUTES, request)) return PACKAGE_SUBSTITUTES[request];
      const precedingSource = readFileSync(parent.filename, "utf8").split(request)[0];
      if (/\btry\s*\{(?! if \(kataLoader)[^}]*$/.test(precedingSource)) throw error;
      if (state.isLoading) sendEvent("note", parent.filename.slice(root.length).replace(MODULE_COPY_SUFFIX, ""), precedingSource.split("\n").length, request, "the package is not installed");
      return createPackageStub(request);
    }
  };
}

module.exports = { defineImplicitImports, installResolver, recordLibraryUse, state };
