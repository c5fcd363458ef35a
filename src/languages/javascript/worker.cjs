// Calls a JavaScript solution for the grader. docs/protocol.md specifies the requests.
"use strict";

const { format, types } = require("util");
const { describeError, buildErrorEvent } = require("./errors.cjs");
const { installLoader, loadScope, runProgram } = require("./loading.cjs");
const { defineImplicitImports, installResolver, state } = require("./packages.cjs");
const { Interpreter, NODE_CLASSES } = require("./steps.cjs");
const { encodeReply, exitWithEvent, limits, nodeCache, notifyGrader, readRequest, sendEvent, sendReply, writeAllBytes } = require("./wire.cjs");

const { exit, getActiveResourcesInfo } = process;
const [SETUP, CALLS, SELECT] = [0, 1, 3];
const PRINT_MARKER = [0, 0xff, ...Buffer.from("kata")];
const MAX_PENDING_CHARS = 8192;
const RANDOM_SEED = 0x2545f491;

/** Node's own streams are slow to start and to use, and that time would count against the solution. */
class BufferedOutput {
  pendingText = "";
  hasOutput = false;

  /** @param {number} descriptor @param {boolean} isBuffered */
  constructor(descriptor, isBuffered) {
    this.descriptor = descriptor;
    this.maxPendingChars = isBuffered ? MAX_PENDING_CHARS : 0;
  }

  /** @param {string} text */
  print(text) {
    this.hasOutput = true;
    this.pendingText += text;
    if (this.pendingText.length > this.maxPendingChars) this.flush();
  }

  flush() {
    const text = this.pendingText;
    this.pendingText = "";
    if (text) writeAllBytes(this.descriptor, Buffer.from(text));
  }

  /** @param {"stdout" | "stderr"} streamName @param {("log" | "info" | "debug" | "warn" | "error")[]} methodNames */
  installMethods(streamName, methodNames) {
    /** @type {import("stream").Writable | undefined} */
    let stream;
    const write = (/** @type {unknown} */ chunk, /** @type {unknown} */ _encoding, /** @type {() => void} */ callback) => (this.print(String(chunk)), callback());
    Object.defineProperty(process, streamName, { get: () => (stream ??= new (require("stream").Writable)({ write })), configurable: true });
    for (const name of methodNames) console[name] = (...values) => this.print(`${format(...values)}\n`);
    process.on("exit", () => this.flush());
  }
}

/** Lets a program's `console` write to the pipe directly until it uses `process.stdout`, which loads thirty modules. */
function deferStandardOutput() {
  const descriptor = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(process, "stdout"));
  const get = () => {
    Object.defineProperty(process, "stdout", descriptor);
    return Reflect.set(console, "_stdout", process.stdout) && process.stdout;
  };
  Object.defineProperty(process, "stdout", { ...descriptor, get });
  const write = (/** @type {string} */ text) => writeAllBytes(1, Buffer.from(text));
  Reflect.set(console, "_stdout", Object.assign(new (require("events"))(), { write }));
}

/** A file that a step began to write, and did not await, must be complete before the grader reads it. */
async function waitForFileOperations() {
  await new Promise(process.nextTick);
  while (process.getActiveResourcesInfo().some((name) => /^(FSReq|CloseReq)/.test(name))) await new Promise(setImmediate);
}

/** The state of one setup. Only the current target's modules and implicit globals are installed. */
class Target {
  /** @type {Record<string, unknown>} */
  globals = {};
  /** @type {NodeJS.Dict<NodeJS.Module>} */
  modules = {};
  nodeShapes = new Map();
  randomState = RANDOM_SEED;
  /** @type {Interpreter | undefined} */
  interpreter;

  /** A fixed xorshift sequence. The engine's own seed flag would make Node start more slowly. */
  generateRandomInteger() {
    this.randomState ^= this.randomState << 13;
    this.randomState ^= this.randomState >>> 17;
    this.randomState ^= this.randomState << 5;
    return this.randomState >>> 0;
  }
}

class Worker {
  root = "";
  workingDirectory = process.cwd();
  seedsEachCase = true;
  /** @type {Target[]} */
  targets = [];
  currentTarget = new Target();
  stderr = new BufferedOutput(2, true);
  stdout = this.stderr;
  /** @type {Set<string | symbol>} */
  predefinedGlobals = new Set();

  async serveRequests() {
    sendEvent("hello");
    for (;;) {
      const { kind, tuples, start, end } = readRequest();
      if (kind === SELECT) this.selectTarget(this.targets[tuples[0][0]]);
      else if (kind !== SETUP) await this.runCalls(kind === CALLS, tuples, start, end);
      else if (!(await this.runSetup(tuples[0]))) return;
      if (kind !== SELECT) notifyGrader();
    }
  }

  /** @param {Target} target */
  selectTarget(target) {
    this.currentTarget.globals = {};
    for (const name of Object.keys(globalThis).filter((key) => !this.predefinedGlobals.has(key))) {
      this.currentTarget.globals[name] = Reflect.get(globalThis, name);
      Reflect.deleteProperty(globalThis, name);
    }
    this.currentTarget.modules = {};
    for (const path of Object.keys(require.cache).filter((key) => key.startsWith(this.root))) {
      this.currentTarget.modules[path] = require.cache[path];
      delete require.cache[path];
    }
    // The grader replaces a process that is no longer like a new one.
    if (state.hasPersistentModules || getActiveResourcesInfo().length > 0 || process.cwd() !== this.workingDirectory || !state.snapshot.isUnchanged()) exit.call(process, 0);
    this.currentTarget = target;
    state.hasUsedLibrary = false;
    nodeCache.shapes = target.nodeShapes;
    Object.assign(require.cache, target.modules);
    Object.assign(globalThis, target.globals);
  }

  /** Whether there are requests to serve, as opposed to a program that is running. @param {any[]} setup */
  async runSetup([mode, path, names, isFunction, skippedStatements, programArguments, outputMode, limitValues, otherPaths, seedsEachCase]) {
    this.seedsEachCase = seedsEachCase;
    [limits.maxBytes, limits.maxValues, limits.maxDepth, limits.maxMessageChars] = limitValues;
    if (!this.root) this.prepareProcess(path, mode === "program" ? undefined : outputMode);
    process.argv.splice(1, Infinity, this.root + path, ...programArguments);
    if (mode === "program" && outputMode === "separate") deferStandardOutput();
    if (mode === "program") return void runProgram(this.root, this.root + path);
    this.targets.push(this.targets.length > 0 ? new Target() : this.currentTarget);
    if (this.targets.length > 1) this.selectTarget(this.targets[this.targets.length - 1]);
    state.isLoading = true;
    const loadFile = (/** @type {string} */ file) => loadScope(this.root, this.root + file, this.predefinedGlobals, mode === "per_statement" ? new Map(skippedStatements) : undefined);
    const scope = await loadFile(path);
    for (const otherPath of otherPaths) scope.otherScopes.push(await loadFile(otherPath));
    const target = isFunction ? scope.findFunction(names[0]) : undefined;
    const isDefined = isFunction ? target : names.some((/** @type {string} */ name) => scope.findValue("definition", name) !== undefined);
    if (!isDefined) exitWithEvent("symbol_not_found", scope.listFunctionNames());
    this.currentTarget.interpreter = new Interpreter(scope, target);
    this.stdout.flush();
    state.isLoading = this.stderr.hasOutput = false;
    state.reportedPackages.clear();
    sendEvent("ready");
    return true;
  }

  /** @param {string} path @param {string} [outputMode] absent for a program, which keeps Node's own streams */
  prepareProcess(path, outputMode) {
    this.root = state.root = `${process.cwd().split("/").slice(0, 1 - path.split("/").length || undefined).join("/")}/`;
    process.execArgv = [];
    Math.random = () => (this.currentTarget.generateRandomInteger() * 2 ** 21 + (this.currentTarget.generateRandomInteger() >>> 11)) / 2 ** 53;
    installResolver(this.root);
    if (process.argv.includes("--implicit-imports")) defineImplicitImports(this.root + path);
    if (!outputMode) return;
    if (outputMode !== "merged") this.stdout = new BufferedOutput(1, outputMode !== "terminal");
    this.stdout.installMethods("stdout", ["log", "info", "debug"]);
    this.stderr.installMethods("stderr", ["warn", "error"]);
    // Pending top-level timers and promises can fire while a result is awaited. Their errors do not fail the step.
    process.on("uncaughtException", (error) => this.stderr.print(`${describeError(error).message}\n`));
    for (const [name, value] of Object.entries(NODE_CLASSES)) Object.defineProperty(globalThis, name, { value, writable: true });
    installLoader();
    nodeCache.shapes = this.currentTarget.nodeShapes;
    this.predefinedGlobals = new Set(Reflect.ownKeys(globalThis));
    state.snapshot.addObject(globalThis, 1);
    for (const object of [process, process.env, Object.getPrototypeOf(Int8Array), Object.getPrototypeOf([].keys()), Buffer]) state.snapshot.addObject(object, 0);
  }

  /** @param {boolean} isCall @param {any[][]} calls @param {number} start @param {number} end */
  async runCalls(isCall, calls, start, end) {
    const interpreter = /** @type {Interpreter} */ (this.currentTarget.interpreter);
    const { target } = interpreter;
    for (let index = start; index < end; index++) {
      if (this.seedsEachCase && (isCall || calls[index][0][0] === "reset")) this.currentTarget.randomState = RANDOM_SEED;
      try {
        const result = isCall ? target(...calls[index]) : interpreter.runStep(calls[index]);
        encodeReply(types.isPromise(result) ? await result : result);
      } catch (error) {
        encodeReply(buildErrorEvent(error, this.root), true);
      }
      if (this.stdout !== this.stderr) await waitForFileOperations();
      calls[index] = [];
      this.stdout.flush();
      if (this.stderr.hasOutput) {
        this.stderr.hasOutput = false;
        this.stderr.flush();
        writeAllBytes(2, Buffer.from([...PRINT_MARKER, index, index >> 8]));
      }
      if (state.reportedPackages.size > 0) state.reportedPackages.clear();
      sendReply();
    }
  }
}

new Worker().serveRequests();
