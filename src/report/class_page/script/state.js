// The view's state. It is stored in the URL fragment, so that Back, Forward and reloading all restore it.
import { katas, students } from "./data.js";

/** Indexes are -1 where nothing is selected. */
const DEFAULT_STATE = {
  /** The kata whose cases the grid shows. */
  kata: katas.length === 1 ? 0 : -1,
  filter: "all",
  search: "",
  /** A column's `id`. */
  sort: "student",
  descending: 0,
  studentPage: 0,
  columnPage: 0,
  groupPage: 0,
  openStudent: -1,
  openKata: -1,
  openCase: -1,
};

/** @typedef {typeof DEFAULT_STATE} State */

export const state = { ...DEFAULT_STATE };
export const CLOSED_DIALOG = { openStudent: -1, openKata: -1, openCase: -1 };
let onStateChange = () => {};
let isClosingDialog = false;

/** For each key that is an index, the names that the fragment holds instead, since a regrade may shift indexes.
 * @type {Record<string, (() => string[]) | undefined>} */
const NAME_LISTS = {
  kata: () => katas.map(({ name }) => name),
  openStudent: () => students.map(({ id }) => id),
  openKata: () => katas.map(({ name }) => name),
  openCase: () => katas[state.openKata]?.cases ?? [],
};

function loadState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const [key, defaultValue] of Object.entries(DEFAULT_STATE)) {
    const text = parameters.get(key);
    const number = text === null ? -1 : (NAME_LISTS[key]?.().indexOf(text) ?? (/^\d+$/.test(text) ? Number(text) : -1));
    const value = typeof defaultValue === "number" ? (number < 0 ? null : number) : text;
    Object.assign(state, { [key]: value ?? defaultValue });
  }
  // The fragment may name a student who is no longer in the report.
  if (state.openStudent < 0) Object.assign(state, CLOSED_DIALOG);
  isClosingDialog = false;
  onStateChange();
}

/** @param {Partial<State>} changes @param {boolean} shouldPushHistory Whether Back undoes the changes. */
export function updateState(changes, shouldPushHistory = false) {
  Object.assign(state, changes);
  const defaults = new Map(Object.entries(DEFAULT_STATE));
  const entries = Object.entries(state).filter(([key, value]) => value !== defaults.get(key));
  const url = `#${new URLSearchParams(entries.map(([key, value]) => [key, NAME_LISTS[key]?.()[Number(value)] ?? String(value)]))}`;
  if (shouldPushHistory) history.pushState({ isDialogEntry: state.openStudent >= 0 }, "", url);
  else history.replaceState(history.state, "", url);
  onStateChange();
}

/** @param {number} kata An index, or -1 for all katas. */
export function selectKata(kata) {
  const sort = ["student", "total"].includes(state.sort) ? state.sort : "student";
  updateState({ kata, sort, descending: sort === state.sort ? state.descending : 0, columnPage: 0, groupPage: 0 }, true);
}

/** @param {number} openStudent @param {number} openKata @param {number} openCase */
export function openDialog(openStudent, openKata = -1, openCase = -1) {
  updateState({ openStudent, openKata: katas.length === 1 ? 0 : openKata, openCase }, state.openStudent < 0);
}

export function closeDialog() {
  // Going back is asynchronous, and a second step would leave the page.
  if (isClosingDialog) return;
  isClosingDialog = Boolean(history.state?.isDialogEntry);
  if (isClosingDialog) history.back();
  else updateState(CLOSED_DIALOG);
}

/** Calls `listener` now, and after every change. @param {() => void} listener */
export function watchState(listener) {
  onStateChange = listener;
  addEventListener("popstate", loadState);
  addEventListener("pageshow", loadState);
  loadState();
}
