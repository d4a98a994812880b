// The plan wave by wave, its progress, and its findings.
import { byId, element, fill, find, link, table } from "./dom.js";
import { change, countOf, describe, localTime, percent, withLocalTimes } from "./words.js";

/** The waves whose loads the reader has unfolded. */
const unfolded = new Set();

/**
 * @param {State} state
 * @param {Overview} overview
 */
function planInWords(state, overview) {
  if (overview.actions === 0) return state.held ? `Nothing is planned for now. ${state.held}` : "Nothing to do.";
  const size = `${countOf(overview.actions, "action")}.`;
  const approval = state.approval?.id === overview.id ? state.approval : null;
  if (state.progress) return `${size} They are being carried out.`;
  if (approval?.decision === "rejected") return `${size} Rejected by ${approval.by}.`;
  if (approval?.decision) return `${size} Approved by ${approval.by}, and not yet begun.`;
  if (approval) {
    const how = state.takes_orders ? "" : " This page is read-only. Decide with: evenkeel approve";
    return `${size} They have waited for approval since ${localTime(approval.since)}.${how}`;
  }
  return state.role === "acting" ? `${size} The next round plans afresh, and acts.` : `${size} This daemon is not acting.`;
}

/**
 * @param {Wave} wave
 * @param {number} number
 * @param {string[]} resources
 */
function loadsAfter(wave, number, resources) {
  const spreads = resources.map((name, at) => `${name} ${wave.spread[at]}`).join(", ");
  const rows = wave.nodes.map((name, node) => [
    link(name),
    ...resources.map((_, at) => change(percent(wave.before[at][node]), percent(wave.after[at][node]))),
  ]);
  const summary = element("summary", { className: "soft" }, `Loads before and after. It leaves spreads of ${spreads} points.`);
  const loads = element("details", { open: unfolded.has(number) }, summary, table("", ["Node", ...resources], rows));
  loads.addEventListener("toggle", () => (loads.open ? unfolded.add(number) : unfolded.delete(number)));
  return loads;
}

/**
 * @param {Overview} overview
 * @param {string[] | null} progress
 */
function wavesOf(overview, progress) {
  let listed = 0;
  const parts = overview.waves.flatMap((wave, at) => {
    const rows = wave.actions.map((action) => {
      const outcome = progress && (progress[listed] || "to come");
      listed += 1;
      return [describe(action), action.reason, outcome?.replace("-", " ") ?? ""];
    });
    return [
      element("h3", {}, `Wave ${at + 1}`),
      table("actions", ["Action", "Reason", progress ? "Progress" : ""], rows),
      ...(wave.nodes.length ? [loadsAfter(wave, at, overview.resources)] : []),
    ];
  });
  if (listed === overview.actions) return parts;
  const all = element("a", { href: "api/v1/plan" }, "The plan as JSON");
  return [...parts, element("p", {}, `And ${overview.actions - listed} more. `, all, " lists them all.")];
}

/** @param {Overview} overview */
function findingsOf({ notes, findings, all_findings: all }) {
  const rows = findings.map(({ subject, message }) => [subject, withLocalTimes(message)]);
  return [
    ...notes.map((note) => element("p", { className: "soft" }, note)),
    ...(rows.length ? [element("h3", {}, "Findings"), table("pairs", [], rows)] : []),
    ...(all > rows.length ? [element("p", {}, `And ${all - rows.length} more.`)] : []),
  ];
}

/**
 * @param {State} state
 * @param {Overview} overview
 */
export function showPlan(state, overview) {
  fill(byId("plan-state"), withLocalTimes(planInWords(state, overview)));
  const bar = find("#progress", HTMLProgressElement);
  bar.hidden = !state.progress;
  bar.max = state.progress?.length || 1;
  bar.value = state.progress?.filter((outcome) => outcome && outcome !== "under-way").length ?? 0;
  fill(byId("waves"), ...wavesOf(overview, state.progress));
  fill(byId("findings"), ...findingsOf(overview));
}
