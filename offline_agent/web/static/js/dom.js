// Building the page. Strings only ever become text nodes, so nothing from a file or the model can become markup.

// Control codes and direction overrides would let a text pass for another.
const UNPRINTABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\p{Surrogate}/gu;
const spelled = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child !== null && child !== undefined && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : String(child).replace(UNPRINTABLE, spelled)));

/** h("button.primary", { onclick }, "Apply"). The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.append(...nodes(children));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name === "class") element.classList.add(...(value || "").split(" ").filter(Boolean));
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.includes("-") || name === "role" || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Replace an element's content. The keyboard stays on the control with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...nodes(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

const drawnFrom = new WeakMap();

/** Fill an element only if its data has changed, so that polling disturbs no typing, selection or scrolling. */
export function redraw(element, data, draw) {
  const signature = JSON.stringify(data) ?? "";
  if (drawnFrom.get(element) === signature) return;
  drawnFrom.set(element, signature);
  fill(element, draw(data));
}
