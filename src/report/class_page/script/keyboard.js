// Focus in the grid, which is one stop for the Tab key, and what a click or Enter does there.
import { students } from "./data.js";
import { grid, gridFrame, visiblePage } from "./grid.js";
import { openDialog, selectKata, state, updateState } from "./state.js";

/** @type {Record<string, [rowStep: number, columnStep: number] | undefined>} */
const KEY_OFFSETS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** Row 0 holds the headings. @param {Event} event @returns {[row: number, column: number] | undefined} */
function findPosition({ target }) {
  const cell = target instanceof Element ? target.closest("td, th") : null;
  if (!(cell instanceof HTMLTableCellElement && cell.parentElement instanceof HTMLTableRowElement)) return undefined;
  return [cell.parentElement.rowIndex, cell.cellIndex];
}

/** @param {number} row @param {number} column */
export function focusCell(row, column) {
  /** @param {number} index @param {number} length */
  const clampIndex = (index, length) => Math.max(0, Math.min(index, length - 1));
  const { cells } = grid.rows[clampIndex(row, grid.rows.length)];
  const [previousCell, cell] = [grid.querySelector("[tabindex]"), cells[clampIndex(column, cells.length)]];
  cell.tabIndex = 0;
  cell.focus({ preventScroll: true });
  if (previousCell !== cell) previousCell?.removeAttribute("tabindex");
  // The sticky headings and names cover the frame's top and left edges.
  const cornerCell = grid.rows[0].cells[0];
  gridFrame.style.scrollPadding = `${cornerCell.offsetHeight + 4}px 0 0 ${cornerCell.offsetWidth + 4}px`;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {number} row @param {number} column */
function activateCell(row, column) {
  const { id, kataIndex, caseIndex, isKataLink } = visiblePage.columns[column];
  if (row > 0) {
    focusCell(row, column);
    openDialog(students.indexOf(visiblePage.students[row - 1]), kataIndex, caseIndex);
  } else if (isKataLink && kataIndex !== undefined) {
    selectKata(kataIndex);
    focusCell(0, 2);
  } else {
    updateState({ sort: id, descending: Number(id === state.sort && !state.descending), studentPage: 0 });
    focusCell(0, column);
  }
}

export function addGridListeners() {
  grid.addEventListener("click", (event) => {
    const position = findPosition(event);
    if (position) activateCell(...position);
  });
  grid.addEventListener("keydown", (event) => {
    const [position, step] = [findPosition(event), KEY_OFFSETS[event.key]];
    if (!position || event.altKey) return;
    if (step) focusCell(position[0] + step[0], position[1] + step[1]);
    else if (event.key === "Enter" || event.key === " ") activateCell(...position);
    else return;
    event.preventDefault();
  });
}
