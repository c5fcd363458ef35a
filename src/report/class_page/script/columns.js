// The grid's columns: one per kata, or one per case of the selected kata.
import { createStudentLabel, formatScore, getVerdict, isPass, isUngraded, katas, outcomes, roundScore } from "./data.js";
import { createElement } from "./dom.js";
import { state } from "./state.js";

/**
 * @typedef {import("./data.js").Student} Student
 * @typedef {object} Column
 * @property {string} id
 * @property {string} label
 * @property {string} className
 * @property {(student: Student) => string | number | null} getSortKey Null for ungraded work.
 * @property {(student: Student) => HTMLElement} createCell
 * @property {number} [kataIndex]
 * @property {number} [caseIndex]
 * @property {boolean} [isKataLink] Whether its heading opens the kata instead of sorting.
 */

/** With more katas, cells are squares under vertical headings. */
const MAX_WIDE_COLUMNS = 6;

/** @type {Column} */
const studentColumn = {
  id: "student",
  label: "Student",
  className: "name",
  getSortKey: ({ id }) => id,
  createCell: (student) => createElement("th", "name", createStudentLabel(student)),
};

/** @type {Column} */
const totalColumn = {
  id: "total",
  label: "Total",
  className: "number",
  getSortKey: ({ score }) => score,
  createCell: ({ score, max, adjusted }) =>
    createElement("td", adjusted ? "number adjusted" : "number", [formatScore(score, max)]),
};

/** @param {number} kataIndex @param {boolean} isKataLink @returns {Column} */
function createKataColumn(kataIndex, isKataLink) {
  const { name, max } = katas[kataIndex];
  const cellClass = isKataLink && katas.length > MAX_WIDE_COLUMNS ? "square" : "wide";
  return {
    id: `kata:${name}`,
    label: name,
    className: cellClass,
    kataIndex,
    isKataLink,
    getSortKey: ({ results }) => results[kataIndex].score,
    createCell({ results }) {
      const { score, outcome, adjusted, review } = results[kataIndex];
      const [symbol, label, className] = outcomes[outcome];
      const isPartlySolved = className === "partial" && score !== null;
      const squareText = isPartlySolved ? String(roundScore(score, max, score < 10 ? 1 : 0)) : symbol;
      const wideText = `${symbol} ${["pass", "partial", "fail"].includes(className) ? formatScore(score, max) : label}`;
      const classNames = [cellClass, className, adjusted && "adjusted", review && "review"].filter(Boolean);
      const cell = createElement("td", classNames.join(" "), [cellClass === "square" ? squareText : wideText]);
      cell.title = cell.ariaLabel = `${name}: ${formatScore(score, max)}, ${review ?? label}`;
      return cell;
    },
  };
}

/** @param {number} kataIndex @param {number} caseIndex @returns {Column} */
function createCaseColumn(kataIndex, caseIndex) {
  const label = katas[kataIndex].cases[caseIndex];
  /** @param {Student} student */
  const getSymbol = ({ results }) => results[kataIndex].symbols[caseIndex];
  return {
    id: `case:${label}`,
    label,
    className: "square",
    kataIndex,
    caseIndex,
    getSortKey(student) {
      const symbol = getSymbol(student);
      // Passes sort after every failure.
      return isUngraded(symbol) ? null : `${Number(isPass(symbol))} ${getVerdict(symbol)[1]}`;
    },
    createCell(student) {
      const [symbol, verdict, className] = getVerdict(getSymbol(student));
      const cell = createElement("td", `square ${className}`, [symbol]);
      cell.title = cell.ariaLabel = `${label}: ${verdict}`;
      return cell;
    },
  };
}

/** The columns that every page shows, and those that are paged. */
export function listColumns() {
  if (state.kata < 0) {
    return { fixedColumns: [studentColumn, totalColumn], pagedColumns: katas.map((_, index) => createKataColumn(index, true)) };
  }
  return {
    fixedColumns: [studentColumn, totalColumn, ...(katas.length > 1 ? [createKataColumn(state.kata, false)] : [])],
    pagedColumns: katas[state.kata].cases.map((_, index) => createCaseColumn(state.kata, index)),
  };
}
