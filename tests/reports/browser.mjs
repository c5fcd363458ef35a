// Drives a class page in headless Chromium with real key presses and clicks, and prints its observations as JSON.
// Usage: node browser.mjs REPORT_DIRECTORY PROFILE_DIRECTORY STEPS_AS_JSON
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [reportDirectory, profileDirectory, steps] = process.argv.slice(2);
const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"];
flags.push("--disable-component-update", "--disable-sync", "--remote-debugging-pipe", `--user-data-dir=${profileDirectory}`);
// Chromium refuses to start its own sandbox as root.
if (process.getuid?.() === 0) flags.push("--no-sandbox");
const browser = spawn(process.env.CHROMIUM ?? "chromium", flags, {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  timeout: 120_000,
});

let isClosing = false;
browser.on("exit", () => isClosing || process.exit(1));

const pendingCallbacks = new Map();
const problems = [];
let lastId = 0;
let partialMessage = "";
browser.stdio[4].setEncoding("utf8").on("data", (chunk) => {
  const messages = (partialMessage + chunk).split("\0");
  partialMessage = messages.pop();
  for (const { id, method, params, result, error } of messages.map((message) => JSON.parse(message))) {
    pendingCallbacks.get(id ?? method)?.(result ?? params, error);
    const isRequest = method === "Network.requestWillBeSent" && params.type !== "Document";
    const isError = ["Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"].includes(method);
    if (isRequest || isError) problems.push(params);
  }
});

const waitForMessage = (key) =>
  new Promise((resolve, reject) => pendingCallbacks.set(key, (value, error) => (error ? reject(error) : resolve(value))));

function sendCommand(method, params = {}, sessionId = undefined) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  return waitForMessage(lastId);
}

const { targetId } = await sendCommand("Target.createTarget", { url: "about:blank" });
const { sessionId } = await sendCommand("Target.attachToTarget", { targetId, flatten: true });
const sendSessionCommand = (method, params) => sendCommand(method, params, sessionId);
for (const domain of ["Page", "Runtime", "Log", "Network"]) await sendSessionCommand(`${domain}.enable`);

async function evaluateExpression(expression) {
  const { result, exceptionDetails } = await sendSessionCommand("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
  if (exceptionDetails) throw new Error(`${expression}: ${result.description}`);
  return result.value;
}

const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36, ArrowLeft: 37, ArrowRight: 39, ArrowDown: 40 };
const observations = {};
const actions = {
  async openPage(file, width = 1280, height = 900) {
    await sendSessionCommand("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    const [path, fragment = ""] = file.split(/(?=#)/);
    const loadEvent = waitForMessage("Page.loadEventFired");
    await sendSessionCommand("Page.navigate", { url: pathToFileURL(join(reportDirectory, path)).href + fragment });
    await loadEvent;
  },
  async pressKeys(...keys) {
    for (const key of keys) {
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
      await sendSessionCommand("Input.dispatchKeyEvent", { type: "keyDown", text: key === "Enter" ? "\r" : "", ...event });
      await sendSessionCommand("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    }
  },
  typeText: (text) => sendSessionCommand("Input.insertText", { text }),
  async click(selector, clickCount = 1) {
    const element = `document.querySelector(${JSON.stringify(selector)})`;
    const boundingBox = await evaluateExpression(`${element}.scrollIntoView({block: "center"}), ${element}.getBoundingClientRect().toJSON()`);
    for (let count = 1; count <= clickCount; count++) {
      await actions.clickAt(boundingBox.x + boundingBox.width / 2, boundingBox.y + boundingBox.height / 2, count);
    }
  },
  async clickAt(x, y, clickCount = 1) {
    const event = { x, y, button: "left", clickCount };
    for (const type of ["mousePressed", "mouseReleased"]) await sendSessionCommand("Input.dispatchMouseEvent", { type, ...event });
  },
  async readText(name, selector) {
    const elements = `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
    observations[name] = await evaluateExpression(`${elements}.map((element) => element.textContent.trim())`);
  },
  selectOption: (selector, value) =>
    evaluateExpression(`{
      const control = document.querySelector(${JSON.stringify(selector)});
      control.value = ${JSON.stringify(value)};
      control.dispatchEvent(new Event("input"));
    }`),
  async evaluate(name, expression) {
    observations[name] = await evaluateExpression(expression);
  },
  async waitUntil(expression) {
    // Evaluation fails while a navigation replaces the document. The browser's timeout bounds the loop.
    while (!(await evaluateExpression(`Boolean(${expression})`).catch(() => false))) await setTimeout(20);
  },
  async goBack() {
    const { currentIndex, entries } = await sendSessionCommand("Page.getNavigationHistory");
    await sendSessionCommand("Page.navigateToHistoryEntry", { entryId: entries[currentIndex - 1].id });
  },
  async printToPdf(path) {
    writeFileSync(path, (await sendSessionCommand("Page.printToPDF")).data, "base64");
  },
  emulateMedia: (media) => sendSessionCommand("Emulation.setEmulatedMedia", { media }),
  async captureScreenshot(path) {
    writeFileSync(path, (await sendSessionCommand("Page.captureScreenshot")).data, "base64");
  },
};

for (const [action, ...values] of JSON.parse(steps)) await actions[action](...values);
console.log(JSON.stringify({ ...observations, problems }));
isClosing = true;
sendCommand("Browser.close");
await once(browser, "exit");
