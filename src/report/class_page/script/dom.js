// Builds elements. Students' text only ever becomes text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function getElement(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} with the id ${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function createElement(tag, className = "", children = []) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) element.append(child);
  return element;
}

/** @param {string} className @param {(Node | string)[]} children @param {() => void} onClick */
export function createButton(className, children, onClick) {
  const button = createElement("button", className, children);
  button.type = "button";
  button.addEventListener("click", onClick);
  return button;
}

/** @param {import("./data.js").Badge} badge @param {string} text */
export function createBadge([symbol, label, className], text = label) {
  return createElement("span", `tag ${className}`, [`${symbol} ${text}`]);
}

/** @param {import("./data.js").Line} line */
export function createLine([className, spans]) {
  const children = spans.map((span, index) => (index % 2 ? createElement("code", "", [span]) : span));
  return createElement("span", className, children);
}
