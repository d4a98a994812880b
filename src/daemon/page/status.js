// The head of the page: what the daemon is doing, whether its data can be trusted, and the main figures.
import { inWords } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { change, countOf, localTime, withLocalTimes } from "./words.js";

/**
 * @param {string} role
 * @param {string} problem
 * @param {boolean} isStale
 */
function showCondition(role, problem, isStale) {
  fill(byId("role"), role.replace("-", " "));
  byId("role").classList.toggle("attention", isStale || role === "paused");
  fill(byId("error"), problem);
  document.body.classList.toggle("stale", isStale);
}

/** @param {State} state */
export function showState(state) {
  const age = state.planned_at ? (Date.parse(state.now) - Date.parse(state.planned_at)) / 1000 : 0;
  const isStale = state.planned_at !== null && !state.progress && (state.error !== "" || age > 2 * state.interval + 60);
  const problems = [
    state.error && `The last round failed: ${state.error}`,
    isStale && `What is shown is out of date: it is from ${state.planned_at}.`,
  ];
  showCondition(state.role, withLocalTimes(problems.filter(Boolean).join(" ")), isStale);
  const demo = state.origin === "demo" ? "This cluster is simulated." : "";
  fill(byId("why"), withLocalTimes([demo, state.why, state.held].join(" ").trim()));
}

/**
 * @param {unknown} error
 * @param {State | undefined} last
 */
export function showFailure(error, last) {
  const age = last?.planned_at ? ` What is shown is out of date: it is from ${localTime(last.planned_at)}.` : "";
  showCondition("no contact", inWords(error) + age, true);
}

/**
 * @param {Overview} overview
 * @param {Nodes} nodes
 */
export function showFigures(overview, nodes) {
  document.title = `evenkeel: ${overview.cluster}`;
  fill(byId("cluster"), overview.cluster);
  const figures = [
    ...overview.resources.map((name, at) => [
      `Spread of ${name}`,
      `${change(overview.spread_before[at], overview.spread_after[at])} points`,
    ]),
    ["Nodes in use", change(overview.in_use_before, overview.in_use_after)],
    ["Nodes on", `${overview.nodes_on} of ${nodes.names.length}`],
    ["Waiting", countOf(overview.waiting, overview.noun)],
    ...(overview.saved_kwh > 0 ? [["Energy saved", `${overview.saved_kwh.toFixed(1)} kWh`]] : []),
  ];
  const entries = figures.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  fill(byId("figures"), ...entries);
}
