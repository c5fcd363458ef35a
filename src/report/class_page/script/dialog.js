// One student: a summary of every kata, or one kata's failures beside its source.
import { createStudentLabel, formatScore, getVerdict, isPass, katas, outcomes, sources, students, texts } from "./data.js";
import { createBadge, createButton, createElement, createLine, getElement } from "./dom.js";
import { findGroup, showGroup } from "./groups.js";
import { closeDialog, openDialog, state } from "./state.js";

/**
 * @typedef {import("./data.js").Student} Student
 * @typedef {import("./data.js").KataResult} KataResult
 */

const dialog = getElement("dialog", HTMLDialogElement);

/** @param {import("./data.js").Remark} remark */
function createRemark([label, textIndex]) {
  return createElement("p", "remark", [createElement("b", "", [`${label}: `]), ...texts[textIndex].map(createLine)]);
}

/** @param {number} textIndex */
const createMessage = (textIndex) => createElement("pre", "message", texts[textIndex].map(createLine));

/** @param {KataResult} result */
const describeCases = ({ symbols }) => `${[...symbols].filter(isPass).length} of ${symbols.length} cases passed`;

/** Scrolls the source listing alone. @param {number | null | undefined} lineNumber */
function showSourceLine(lineNumber) {
  const listing = dialog.querySelector(".source");
  const line = lineNumber ? listing?.children[lineNumber - 1] : undefined;
  if (!listing || !(line instanceof HTMLElement)) return;
  listing.querySelector(".current")?.classList.remove("current");
  line.classList.add("current");
  listing.scrollTop = line.offsetTop - listing.clientHeight / 4;
}

/** @param {Student} student */
function createSummary({ results }) {
  const countBadges = outcomes.flatMap((badge, outcome) => {
    const count = results.filter((result) => result.outcome === outcome).length;
    return count ? [createBadge(badge, `${count} ${badge[1]}`)] : [];
  });
  const outcomeOrder = ["ungraded", "unloaded", "fail", "partial", "absent", "pass"];
  /** @param {number} index */
  const getRank = (index) => outcomeOrder.indexOf(outcomes[results[index].outcome][2]);
  const buttons = [...results.keys()].sort((a, b) => getRank(a) - getRank(b)).map((index) => {
    const { score, outcome, review, adjusted } = results[index];
    const details = [formatScore(score, katas[index].max), review, adjusted && "adjusted"].filter(Boolean).join(", ");
    const children = [createBadge(outcomes[outcome], katas[index].name), createElement("span", "muted", [details])];
    return createButton("", children, () => openDialog(state.openStudent, index));
  });
  return [createElement("p", "tags summary", countBadges), createElement("div", "kata-list", buttons)];
}

/** @param {KataResult} result @param {number} caseIndex */
function createCaseItem(result, caseIndex) {
  const [message, hint, line] = result.failures?.[caseIndex] ?? [null, null, null];
  const title = [createBadge(getVerdict(result.symbols[caseIndex])), " ", katas[state.openKata].cases[caseIndex], " "];
  const item = createElement("li", "", title);
  if (line !== null) item.append(createButton("small", [`line ${line}`], () => showSourceLine(line)));
  if (message !== null) item.append(createMessage(message));
  if (hint !== null) item.append(createRemark(["Hint", hint]));
  if (caseIndex === state.openCase) item.tabIndex = -1;
  return item;
}

/** @param {KataResult} result */
function createKataDetails(result) {
  const { name, max, cases } = katas[state.openKata];
  const visibleCaseIndices = [...cases.keys()].filter((index) => index === state.openCase || result.failures?.[index]);
  const group = findGroup(state.openStudent, state.openKata);
  const groupLabel = `One of ${group?.studentIndices.length} students with these wrong answers`;
  const failures = createElement("div", "", [
    ...(group ? [createElement("p", "", [createButton("link group-link", [groupLabel], () => showGroup(group))])] : []),
    ...(result.remarks ?? []).map(createRemark),
    ...(result.cause === undefined ? [] : [createMessage(result.cause)]),
    createElement("ul", "cases", visibleCaseIndices.map((index) => createCaseItem(result, index))),
  ]);
  const panes = failures.textContent ? [createElement("div", "", [failures])] : [];
  if (result.source !== undefined) {
    const lines = sources[result.source].split("\n").map((line) => createElement("span", "", [`${line}\n`]));
    const listing = createElement("pre", "source", lines);
    listing.tabIndex = 0;
    panes.push(createElement("div", "source-pane", [listing]));
  }
  const details = [formatScore(result.score, max), describeCases(result), result.review].filter(Boolean).join(", ");
  const title = createElement("h3", "", [name, " ", createElement("span", "muted", [details])]);
  return [
    createElement("div", "heading", [title, createElement("code", "muted", [result.file ?? ""])]),
    createElement("div", "panes", panes),
  ];
}

/** A button that opens the next work to be marked, taking all students on one kata before the next kata. */
function createNextUnmarkedButton() {
  const positions = katas.flatMap((_, kata) => students.flatMap(({ results }, student) => (results[kata].unmarked ? [[student, kata]] : [])));
  const index = positions.findIndex(([student, kata]) => student === state.openStudent && kata === state.openKata);
  const [student, kata] = positions[(index + 1) % positions.length];
  return createButton("next-unmarked", [`Next to mark (this is ${index + 1} of ${positions.length})`], () => openDialog(student, kata));
}

export function renderDialog() {
  if (state.openStudent < 0) return dialog.close();
  const student = students[state.openStudent];
  const result = state.openKata < 0 ? undefined : student.results[state.openKata];
  const link = createElement("a", "", ["Feedback page"]);
  link.href = student.feedback.split("/").map(encodeURIComponent).join("/");
  const summaryButton = result && katas.length > 1 ? [createButton("", ["All katas"], () => openDialog(state.openStudent))] : [];
  getElement("dialog-title", HTMLElement).replaceChildren(...createStudentLabel(student), " ", formatScore(student.score, student.max));
  getElement("dialog-links", HTMLElement).replaceChildren(...(result?.unmarked ? [createNextUnmarkedButton()] : []), link, ...summaryButton);
  const body = [...student.remarks.map(createRemark), ...(result ? createKataDetails(result) : createSummary(student))];
  getElement("dialog-body", HTMLElement).replaceChildren(...body);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  const selectedCase = dialog.querySelector("li[tabindex]") ?? dialog.querySelector(".next-unmarked");
  (selectedCase instanceof HTMLElement ? selectedCase : getElement("dialog-close", HTMLElement)).focus();
  const failure = state.openCase < 0 ? Object.values(result?.failures ?? {}).find((failure) => failure?.[2]) : result?.failures?.[state.openCase];
  showSourceLine(failure?.[2] ?? result?.line);
}

export function addDialogListeners() {
  getElement("dialog-close", HTMLElement).addEventListener("click", closeDialog);
  // Escape closes the dialog natively, and the state follows.
  dialog.addEventListener("close", () => state.openStudent >= 0 && !dialog.open && closeDialog());
  // The content fills the dialog, so only the backdrop has the dialog itself as its target.
  dialog.addEventListener("mousedown", ({ target, clientX, detail }) => {
    const { left, right } = dialog.getBoundingClientRect();
    const isOnScrollBar = clientX > left + dialog.clientWidth && clientX <= right;
    if (target === dialog && !isOnScrollBar && detail < 2) closeDialog();
  });
  // The second click of a double click must not reach whatever the first one has uncovered.
  let wasOpenAtFirstClick = false;
  addEventListener("mousedown", ({ detail }) => detail === 1 && (wasOpenAtFirstClick = dialog.open), true);
  addEventListener("click", (event) => {
    if (event.detail < 2 || wasOpenAtFirstClick === dialog.open) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}
