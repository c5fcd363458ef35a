// Draws the grid. Only one page of it is in the DOM at a time, which bounds rendering time for any class size.
import { listColumns } from "./columns.js";
import { outcomes, students, verdicts } from "./data.js";
import { createBadge, createButton, createElement, getElement } from "./dom.js";
import { listStudents } from "./rows.js";
import { state, updateState } from "./state.js";

/**
 * @typedef {import("./data.js").Student} Student
 * @typedef {import("./columns.js").Column} Column
 */

const STUDENTS_PER_PAGE = 50;
const COLUMNS_PER_PAGE = 120;
const COLUMNS_PER_PRINTED_TABLE = 20;

export const grid = getElement("grid", HTMLTableElement);
export const gridFrame = getElement("grid-frame", HTMLElement);
/** The page on display. @type {{students: Student[], columns: Column[]}} */
export const visiblePage = { students: [], columns: [] };

function queryGrid() {
  const { fixedColumns, pagedColumns } = listColumns();
  const sortColumn = [...fixedColumns, ...pagedColumns].find(({ id }) => id === state.sort) ?? fixedColumns[0];
  return { fixedColumns, pagedColumns, rows: listStudents(sortColumn) };
}

/**
 * Returns the current page of `items`, and draws the buttons that change it.
 * @template T
 * @param {"studentPage" | "columnPage" | "groupPage"} key
 * @param {string} itemLabel
 * @param {T[]} items
 * @param {number} pageSize
 */
export function paginateItems(key, itemLabel, items, pageSize) {
  const lastPage = Math.max(0, Math.ceil(items.length / pageSize) - 1);
  const page = Math.min(state[key], lastPage);
  const pageItems = items.slice(page * pageSize, (page + 1) * pageSize);
  const pager = getElement(key, HTMLElement);
  const [previousButton, nextButton] = [-1, 1].map((step, index) => {
    const isEnabled = page + step >= 0 && page + step <= lastPage;
    const button = createButton("", [step < 0 ? "‹" : "›"], () => {
      if (!isEnabled) return;
      updateState({ [key]: page + step });
      pager.querySelectorAll("button")[index].focus({ preventScroll: true });
      if (key !== "groupPage") gridFrame.scrollTo(key === "studentPage" ? { top: 0 } : { left: 0 });
      const section = pager.closest("section");
      if (section && section.getBoundingClientRect().top < 0) section.scrollIntoView();
    });
    button.ariaLabel = `${step < 0 ? "Previous" : "Next"} ${itemLabel}`;
    button.ariaDisabled = String(!isEnabled);
    return button;
  });
  const rangeLabel = ` ${itemLabel} ${page * pageSize + 1}–${page * pageSize + pageItems.length} of ${items.length} `;
  const countLabel = key === "studentPage" ? `${items.length} of ${students.length} students` : "";
  pager.replaceChildren(...(lastPage > 0 ? [previousButton, rangeLabel, nextButton] : [countLabel]));
  return pageItems;
}

/** @param {Column} column */
function createHeaderCell({ id, label, className, isKataLink }) {
  const cell = createElement("th", isKataLink ? `${className} link` : className, [createElement("span", "", [label])]);
  cell.scope = "col";
  cell.title = isKataLink ? `Open the cases of ${label}` : `Sort by ${label}`;
  if (id === state.sort) cell.ariaSort = state.descending ? "descending" : "ascending";
  return cell;
}

/** @param {Student[]} rows @param {Column[]} columns */
function createTableSections(rows, columns) {
  const body = rows.map((student) => createElement("tr", "", columns.map(({ createCell }) => createCell(student))));
  return [createElement("thead", "", [createElement("tr", "", columns.map(createHeaderCell))]), createElement("tbody", "", body)];
}

function renderLegend() {
  const markers = [["review", "a zero to review"], ["adjusted", "adjusted"]];
  const tags = [
    ...(state.kata < 0 ? outcomes : verdicts).map((badge) => createBadge(badge)),
    ...markers.map(([className, label]) => createElement("span", `tag marker ${className}`, [label])),
  ];
  getElement("legend", HTMLElement).replaceChildren(...tags);
}

export function renderGrid() {
  const { fixedColumns, pagedColumns, rows } = queryGrid();
  visiblePage.columns = [...fixedColumns, ...paginateItems("columnPage", state.kata < 0 ? "katas" : "cases", pagedColumns, COLUMNS_PER_PAGE)];
  visiblePage.students = paginateItems("studentPage", "students", rows, STUDENTS_PER_PAGE);
  grid.replaceChildren(...createTableSections(visiblePage.students, visiblePage.columns));
  grid.rows[0].cells[0].tabIndex = 0;
  grid.classList.toggle("reviewing", state.filter === "review");
  renderLegend();
}

/** Printed output has no pagination or scrolling, so this draws every row, in tables that fit the page width. */
export function renderPrintedGrid() {
  const { fixedColumns, pagedColumns, rows } = queryGrid();
  const tables = [];
  for (let start = 0; start < pagedColumns.length; start += COLUMNS_PER_PRINTED_TABLE) {
    const columns = [...fixedColumns, ...pagedColumns.slice(start, start + COLUMNS_PER_PRINTED_TABLE)];
    tables.push(createElement("table", "grid", createTableSections(rows, columns)));
  }
  getElement("printed-grid", HTMLElement).replaceChildren(...tables);
}
