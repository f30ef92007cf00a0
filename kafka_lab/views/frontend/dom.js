// Building elements.

/** @import { Attributes, Child, ElementOf } from "./types" */

const SVG_TAGS = new Set(["svg", "g", "path", "rect", "line", "text", "tspan"]);

/**
 * Builds an element from a tag and its classes, such as `button.link`, or `.box` for a div.
 * Strings become text nodes, so nothing that a user wrote is ever read as markup.
 * @template {string} Spec
 * @param {Spec} spec
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(spec, attributes = {}, ...children) {
  const [tag = "", ...classes] = spec.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "div");
  node.classList.add(...classes.filter(Boolean).map((name) => `kl-${name}`));
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...nodes(children));
  return /** @type {ElementOf<Spec>} */ (/** @type {unknown} */ (node));
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  return typeof child === "number" ? [String(child)] : child ? [child] : [];
}

/**
 * Returns a function that fills `element` from its arguments, and does nothing while they stay the same.
 * So a selection, a tip and a click under way survive the pictures that do not concern them.
 * @template {unknown[]} Data
 * @param {Element} element
 * @param {(...data: Data) => Child} build
 * @returns {(...data: Data) => void}
 */
export function filler(element, build) {
  let last = "";
  return (...data) => {
    if (last !== (last = JSON.stringify(data))) element.replaceChildren(...nodes(build(...data)));
  };
}

/**
 * Sets a text, unless it stands there already.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A button that keeps the focus while it is disabled, and takes a double click as one.
 * @param {string} label
 * @param {() => void} press
 * @param {Attributes} attributes
 */
export function button(label, press, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", (event) => {
    if (event.detail < 2 && element.ariaDisabled !== "true") press();
  });
  return element;
}

/**
 * @param {Element} element
 * @param {boolean} enabled
 */
export function enable(element, enabled) {
  element.ariaDisabled = String(!enabled);
}

/** @param {number} amount */
export const number = (amount) => amount.toLocaleString("en-US");

/** @param {number} t */
export const seconds = (t) => `${t.toFixed(2)} s`;
