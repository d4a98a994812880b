// The forms that ask what would happen, and how many more fit.
import { inWords, read } from "./api.js";
import { byId, element, fill, find, report, valuesOf } from "./dom.js";

const MOST_SUGGESTED_NODES = 200;

/**
 * @param {string} id
 * @param {(values: Record<string, string>) => Record<string, string>} parametersFrom
 */
function answerOnSubmit(id, parametersFrom) {
  const form = find(`#${id}`, HTMLFormElement);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const panel = byId("answer");
    panel.hidden = false;
    fill(panel, element("p", {}, "Working it out…"));
    const given = Object.entries(parametersFrom(valuesOf(form))).filter(([, value]) => value);
    const answer = await read("ask", Object.fromEntries(given)).then(report, (error) => [element("p", {}, inWords(error))]);
    fill(panel, ...answer);
  });
}

/** @param {Nodes} nodes */
export function suggestLosses(nodes) {
  const zones = nodes.zones.values.filter(Boolean).map((zone) => `${nodes.zone_label}=${zone}`);
  const names = [...zones, ...nodes.names.slice(0, MOST_SUGGESTED_NODES)];
  fill(byId("losses"), ...names.map((value) => element("option", { value })));
}

answerOnSubmit("ask-lose", (values) => values);
answerOnSubmit("ask-scale", ({ owner, count }) => ({ scale: `${owner}=${count}` }));
answerOnSubmit("ask-fit", (values) => values);
