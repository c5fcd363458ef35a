// Connects the controls to the state, and the state to the grid and the dialog.
import { katas } from "./data.js";
import { renderDialog, addDialogListeners } from "./dialog.js";
import { getElement } from "./dom.js";
import { renderGrid, renderPrintedGrid } from "./grid.js";
import { renderGroups } from "./groups.js";
import { addGridListeners, focusCell } from "./keyboard.js";
import { openDialog, selectKata, state, updateState, watchState } from "./state.js";

const searchInput = getElement("search", HTMLInputElement);
const kataSelect = getElement("kata", HTMLSelectElement);
const filterSelect = getElement("filter", HTMLSelectElement);
const allKatasButton = getElement("all-katas", HTMLButtonElement);

function showGrid() {
  focusCell(0, 0);
  getElement("students", HTMLElement).scrollIntoView();
}

kataSelect.append(new Option("All katas", "-1"), ...katas.map(({ name }, index) => new Option(name, String(index))));
kataSelect.hidden = katas.length < 2;
kataSelect.addEventListener("input", () => selectKata(Number(kataSelect.value)));
allKatasButton.addEventListener("click", () => {
  selectKata(-1);
  showGrid();
});
document.getElementById("review-link")?.addEventListener("click", (event) => {
  event.preventDefault();
  selectKata(katas.length === 1 ? 0 : -1);
  updateState({ filter: "review", search: "", studentPage: 0 });
  showGrid();
});
filterSelect.addEventListener("input", () => updateState({ filter: filterSelect.value, studentPage: 0 }));
searchInput.addEventListener("input", () => updateState({ search: searchInput.value, studentPage: 0, groupPage: 0 }));
getElement("skip", HTMLElement).addEventListener("click", () => searchInput.focus());
addGridListeners();
addDialogListeners();

document.addEventListener("click", ({ target }) => {
  const { student, kata } = target instanceof HTMLButtonElement ? target.dataset : { student: undefined, kata: undefined };
  if (student !== undefined) {
    openDialog(Number(student), Number(kata ?? -1));
  } else if (kata !== undefined) {
    selectKata(Number(kata));
    showGrid();
  }
});

addEventListener("beforeprint", () => {
  renderPrintedGrid();
  const collapsedDetails = [...document.querySelectorAll("details")].filter(({ open }) => !open);
  collapsedDetails.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => collapsedDetails.forEach((details) => (details.open = false)), { once: true });
});

// Redrawing loses the focus and scroll position, so each part is drawn only when its own state changed.
const renderedStates = { grid: "", groups: "", dialog: "" };
watchState(() => {
  const { openStudent, openKata, openCase, groupPage, ...gridState } = state;
  const currentStates = {
    grid: JSON.stringify(gridState),
    groups: `${state.kata} ${groupPage} ${state.search}`,
    dialog: `${openStudent} ${openKata} ${openCase}`,
  };
  [kataSelect.value, filterSelect.value] = [String(state.kata), state.filter];
  if (searchInput.value !== state.search) searchInput.value = state.search;
  allKatasButton.hidden = state.kata < 0 || katas.length < 2;
  if (currentStates.grid !== renderedStates.grid) renderGrid();
  if (currentStates.groups !== renderedStates.groups) renderGroups();
  if (currentStates.dialog !== renderedStates.dialog) renderDialog();
  Object.assign(renderedStates, currentStates);
});
