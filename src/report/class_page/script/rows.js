// Which students the grid lists, and in what order.
import { isPass, isUngraded, students } from "./data.js";
import { state } from "./state.js";

/** @typedef {import("./data.js").Student} Student */

const collator = new Intl.Collator(undefined, { numeric: true });
/** Letters that Unicode does not decompose into a base letter and an accent. @type {Record<string, string>} */
const TRANSLITERATIONS = { ø: "o", đ: "d", ð: "d", ł: "l", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

/** @param {string} text */
function normalizeText(text) {
  const letters = text.toLowerCase().normalize("NFKD").replace(/[\p{M}'’]/gu, "");
  return [...letters].map((letter) => TRANSLITERATIONS[letter] ?? letter).join("");
}

/** The words of the search may be in any order, as in "Last, First". @param {Student} student */
export function matchesSearch({ id, name }) {
  const text = normalizeText(`${id} ${name}`);
  return normalizeText(state.search).split(/[\s,]+/).every((searchTerm) => text.includes(searchTerm));
}

/** @type {Record<string, ((student: Student, results: Student["results"]) => boolean) | undefined>} */
const FILTERS = {
  failing: (_, results) => results.some(({ symbols }) => [...symbols].some((symbol) => !isPass(symbol) && !isUngraded(symbol))),
  review: (_, results) => results.some(({ review }) => review),
  ungraded: (_, results) => results.some(({ score }) => score === null),
  unmarked: (_, results) => results.some(({ unmarked }) => unmarked),
  adjusted: ({ adjusted }, results) => adjusted || results.some((result) => result.adjusted),
  late: ({ late }) => late,
};

/** Ungraded work comes last in either direction: it is not a low score. @param {import("./columns.js").Column} column */
export function listStudents({ getSortKey }) {
  const filter = FILTERS[state.filter] ?? (() => true);
  /** @param {Student} leftStudent @param {Student} rightStudent */
  const compareStudents = (leftStudent, rightStudent) => {
    const [a, b] = [getSortKey(leftStudent), getSortKey(rightStudent)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b));
    return state.descending ? -order : order;
  };
  return students
    .filter((student) => filter(student, state.kata < 0 ? student.results : [student.results[state.kata]]))
    .filter(matchesSearch)
    .sort(compareStudents);
}
