// The groups of identical wrong answers, which follow the selected kata and the search.
import { students } from "./data.js";
import { getElement } from "./dom.js";
import { paginateItems } from "./grid.js";
import { matchesSearch } from "./rows.js";
import { CLOSED_DIALOG, selectKata, state, updateState } from "./state.js";

const GROUPS_PER_PAGE = 5;

const groups = [...getElement("groups", HTMLElement).querySelectorAll("article")].map((element) => ({
  element,
  kataIndex: Number(element.dataset.kata),
  studentIndices: [...element.querySelectorAll("button")].map((button) => Number(button.dataset.student)),
}));

/** @typedef {(typeof groups)[number]} Group */

function listMatchingGroups() {
  const isMatch = students.map(matchesSearch);
  const kataGroups = groups.filter(({ kataIndex }) => state.kata < 0 || kataIndex === state.kata);
  return kataGroups.filter(({ studentIndices }) => studentIndices.some((index) => isMatch[index]));
}

export function renderGroups() {
  if (groups.length === 0) return;
  const matchingGroups = new Set(listMatchingGroups());
  const pageGroups = paginateItems("groupPage", "groups", [...matchingGroups], GROUPS_PER_PAGE);
  for (const group of groups) {
    group.element.hidden = !matchingGroups.has(group);
    group.element.classList.toggle("off-page", !pageGroups.includes(group));
  }
  const isFiltered = matchingGroups.size < groups.length;
  const description = `${matchingGroups.size} of ${groups.length} groups match the kata and the search above.`;
  getElement("group-filter", HTMLElement).textContent = isFiltered ? description : "";
}

/** @param {number} studentIndex @param {number} kataIndex */
export const findGroup = (studentIndex, kataIndex) =>
  groups.find((group) => group.kataIndex === kataIndex && group.studentIndices.includes(studentIndex));

/** Leaves the dialog for `group`. Back returns to the dialog. @param {Group} group */
export function showGroup(group) {
  Object.assign(state, CLOSED_DIALOG, { search: "" });
  selectKata(group.kataIndex);
  updateState({ groupPage: Math.floor(listMatchingGroups().indexOf(group) / GROUPS_PER_PAGE) });
  group.element.focus({ preventScroll: true });
  group.element.scrollIntoView({ block: "center" });
}
