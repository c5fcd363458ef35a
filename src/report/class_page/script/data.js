// The results that the page embeds, and how scores and names are written.
import { createElement, getElement } from "./dom.js";

/**
 * @typedef {[symbol: string, label: string, className: string]} Badge
 * @typedef {[className: string, spans: string[]]} Line Its odd spans are inline code.
 * @typedef {[label: string, textIndex: number]} Remark
 * @typedef {{name: string, max: number, cases: string[]}} Kata
 * @typedef {object} KataResult
 * @property {number | null} score
 * @property {number} outcome An index into `outcomes`.
 * @property {string} symbols One verdict's symbol per case.
 * @property {boolean} [adjusted]
 * @property {boolean} [unmarked] Whether the score waits for that of a manual case.
 * @property {string} [review] The reason to flag this zero score for review.
 * @property {string} [file]
 * @property {number} [source] An index into `sources`.
 * @property {number} [line]
 * @property {number} [cause] An index into `texts`.
 * @property {Remark[]} [remarks]
 * @property {Record<number, [message: number | null, hint: number | null, line: number | null] | undefined>} [failures]
 * @typedef {object} Student
 * @property {string} id
 * @property {string} name
 * @property {boolean} late
 * @property {number | null} score
 * @property {number} max
 * @property {boolean} adjusted
 * @property {string} feedback
 * @property {Remark[]} remarks
 * @property {KataResult[]} results
 */

/** @type {{verdicts: Badge[], outcomes: Badge[], katas: Kata[], students: Student[], texts: Line[][], sources: string[]}} */
export const { verdicts, outcomes, katas, students, texts, sources } = JSON.parse(getElement("data", HTMLScriptElement).text);

const verdictsBySymbol = Object.fromEntries(verdicts.map((badge) => [badge[0], badge]));

/** @param {string} symbol */
export const getVerdict = (symbol) => verdictsBySymbol[symbol];
/** @param {string} symbol */
export const isPass = (symbol) => getVerdict(symbol)[2] === "pass";
/** @param {string} symbol */
export const isUngraded = (symbol) => getVerdict(symbol)[2] === "ungraded";

/** A score below `max` is never rounded up to it. @param {number} score @param {number} max @param {number} decimals */
export function roundScore(score, max, decimals = 2) {
  const roundedScore = Number(score.toFixed(decimals));
  const scale = 10 ** decimals;
  return score < max && roundedScore >= Number(max.toFixed(2)) ? (Math.ceil(max * scale) - 1) / scale : roundedScore;
}

/** @param {number | null} score @param {number} max */
export const formatScore = (score, max) => (score === null ? "ungraded" : `${roundScore(score, max)}/${roundScore(max, max)}`);

/** @param {Student} student @returns {(Node | string)[]} */
export function createStudentLabel({ id, name, late }) {
  const lateTag = late ? [" ", createElement("span", "tag ungraded", ["late"])] : [];
  return [id, ...(name ? [" ", createElement("span", "muted", [name])] : []), ...lateTag];
}
