// Builds elements. Whatever comes from the cluster is only ever set as text.

/** @typedef {Node | string} Content */

/**
 * Returns the element that a selector finds, which must be of this type.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page lacks ${selector}.`);
  return found;
}

/** @param {string} id */
export const byId = (id) => find(`#${id}`, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Content[]} content
 */
export function element(tag, properties, ...content) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}

/**
 * Returns a link to the details of a node, a workload or an owner.
 * @param {string} name
 * @param {Content[]} content
 */
export function link(name, ...content) {
  return element("a", { href: `#${encodeURIComponent(name)}` }, ...(content.length ? content : [name]));
}

/**
 * @param {string} className
 * @param {string[]} header
 * @param {(Content | Content[])[][]} rows
 */
export function table(className, header, rows) {
  const head = element("thead", {}, element("tr", {}, ...header.map((text) => element("th", { scope: "col" }, text))));
  const body = rows.map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, ...[cell].flat()))));
  return element("table", { className }, ...(header.length ? [head] : []), element("tbody", {}, ...body));
}

/**
 * Replaces an element's content unless that would change nothing. The keyboard's focus stays on its link.
 * @param {HTMLElement} parent
 * @param {Content[]} content
 */
export function fill(parent, ...content) {
  const fresh = element("div", {}, ...content).childNodes;
  const old = parent.childNodes;
  if (fresh.length === old.length && [...fresh].every((node, at) => node.isEqualNode(old[at]))) return;
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...fresh);
  if (!focused) return;
  /** @type {HTMLElement[]} */
  const stops = [...parent.querySelectorAll("a:not([tabindex]), summary")].filter((own) => own instanceof HTMLElement);
  const address = focused.getAttribute("href");
  const isSame = (/** @type {Element} */ own) => (address ? own.getAttribute("href") === address : own.isEqualNode(focused));
  stops.find(isSame)?.focus({ preventScroll: true });
}

/**
 * Gives a list these choices, and keeps what was chosen if it is still among them.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} choices
 */
export function offer(select, choices) {
  const chosen = select.value;
  fill(select, ...choices.map(([value, label]) => element("option", { value }, label)));
  if (choices.some(([value]) => value === chosen)) select.value = chosen;
}

/**
 * Returns what a form's fields hold, by name.
 * @param {HTMLFormElement} form
 */
export function valuesOf(form) {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));
}

/**
 * Lays out a report that the daemon has worded.
 * @param {Answer} answer
 */
export function report(answer) {
  const blocks = answer.blocks.map((block) => {
    if ("heading" in block) return element("h4", {}, block.heading);
    if ("paragraph" in block) return element("p", {}, block.paragraph);
    return table(block.header.length ? "" : "pairs", block.header, block.rows);
  });
  return [element("h3", {}, answer.title), ...blocks];
}
