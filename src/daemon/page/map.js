// The map of nodes. A few are tiles with their names. Many are small cells, with tiles for the first of them.
import { byId, element, fill, find, link, offer, valuesOf } from "./dom.js";
import { change, countOf, percent } from "./words.js";

const MOST_TILES = 48;
const LEADING_TILES = 6;
const MOST_GROUPS_WITH_TILES = 30;

const controls = find("#map-controls", HTMLFormElement);
/** @type {{overview: Overview, nodes: Nodes} | undefined} */
let shown;

/**
 * @param {Column} column
 * @param {number} node
 */
const textOf = (column, node) => column.values[column.of[node]];

/**
 * @param {HTMLElement} gauge
 * @param {number} load
 * @param {number} limit
 */
function withLoad(gauge, load, limit) {
  gauge.style.setProperty("--load", `${Math.max(0, load)}%`);
  gauge.classList.toggle("high", load > limit);
  return gauge;
}

/**
 * @param {Overview} overview
 * @param {Loads} loads
 * @param {string} name
 * @param {number} node
 */
function tile(overview, loads, name, node) {
  const lines = overview.resources.flatMap((resource, at) => {
    const course = change(percent(overview.before[at][node]), percent((overview.after ?? overview.before)[at][node]));
    const warning = loads[at][node] > overview.max_load ? ", over the limit" : "";
    return [`${resource} ${course}${warning}`, withLoad(element("span", { className: "gauge" }), loads[at][node], overview.max_load)];
  });
  return link(name, element("b", {}, name), ...lines, textOf(overview.states, node));
}

function draw() {
  if (!shown) return;
  const { overview, nodes } = shown;
  const { filter, group, sort, resource, when } = valuesOf(controls);
  const loads = (when === "after" && overview.after) || overview.before;
  const chosen = loads.filter((_, at) => !resource || overview.resources[at] === resource);
  const load = nodes.names.map((_, node) => Math.max(-1, ...chosen.map((column) => column[node])));
  const matches = (/** @type {number} */ node) =>
    [nodes.names[node], textOf(nodes.pools, node), textOf(nodes.zones, node)].some((text) =>
      text.toLowerCase().includes(filter.toLowerCase()),
    );
  const byName = new Intl.Collator([], { numeric: true });
  const order = [...nodes.names.keys()].filter(matches).sort((a, b) => {
    if (sort === "name") return byName.compare(nodes.names[a], nodes.names[b]);
    return sort === "fullest" ? load[b] - load[a] : load[a] - load[b];
  });

  const column = group === "zones" ? nodes.zones : nodes.pools;
  const groups = column.values.map((name) => ({ name, members: /** @type {number[]} */ ([]) }));
  for (const node of order) groups[column.of[node]].members.push(node);
  const filled = groups.filter(({ members }) => members.length).sort((a, b) => byName.compare(a.name, b.name));
  const isDense = order.length > MOST_TILES;

  const cell = (/** @type {number} */ node) => {
    const state = textOf(overview.states, node);
    const made = withLoad(link(nodes.names[node], ""), load[node], overview.max_load);
    made.classList.toggle("closed", state !== "");
    return Object.assign(made, { tabIndex: -1, title: `${nodes.names[node]}: ${percent(load[node])} ${state}` });
  };
  const parts = filled.flatMap(({ name, members }, at) => {
    const title = name || (column.values.length > 1 ? "The rest" : "All");
    const cells = element("div", { className: "cells", ariaHidden: "true" });
    if (isDense) for (const node of members) cells.append(cell(node));
    const named = isDense ? members.slice(0, at < MOST_GROUPS_WITH_TILES ? LEADING_TILES : 0) : members;
    const tiles = named.map((node) => tile(overview, loads, nodes.names[node], node));
    return [element("h3", {}, `${title}: ${countOf(members.length, "node")}`), cells, element("div", { className: "tiles" }, ...tiles)];
  });
  fill(byId("map"), ...(parts.length ? parts : [element("p", {}, "No node matches.")]));
  const legend =
    `Each cell is a node, and its bar rises with the load. One with a cap is over the limit of ${overview.max_load}%, ` +
    "and a striped one takes no work. The first nodes of each group are named. Find narrows the map to others.";
  fill(byId("legend"), isDense ? legend : "");
}

/**
 * @param {Overview} overview
 * @param {Nodes} nodes
 */
export function showMap(overview, nodes) {
  shown = { overview, nodes };
  /** @type {[string, string][]} */
  const resources = overview.resources.map((name) => [name, name]);
  offer(find("#map-controls [name=resource]", HTMLSelectElement), [["", "the highest"], ...resources]);
  draw();
}

controls.addEventListener("input", draw);
controls.addEventListener("submit", (event) => event.preventDefault());
