"use strict";
// Whatever comes from the cluster is only ever set as text.

const MOST_ROWS = 100;
const MOST_NAMED_NODES = 40;
const byId = (id) => document.getElementById(id);
let plan = null;

function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

async function read(route) {
  const reply = await fetch(`api/v1/${route}`);
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.error);
  return body;
}

function fillTable(id, rows, ifEmpty) {
  const shown = rows.length ? rows.slice(0, MOST_ROWS) : [[ifEmpty]];
  if (rows.length > MOST_ROWS) shown.push([`And ${rows.length - MOST_ROWS} more.`]);
  byId(id).replaceChildren(...shown.map((row) => element("tr", ...row.map((cell) => element("td", cell)))));
}

const onNode = (action) => `${action.kind} ${action.node}${action.spare ? " (spare)" : ""}`;
// Each kind of action has fields of its own, which step_json() in formats/json_writing.h writes.
const WORDS = {
  "move": (action) => `${action.workload} ${action.from} → ${action.to}`,
  "evict": (action) => `evict ${action.workload} from ${action.from}`,
  "grow": (action) => `grow ${action.pool} by ${action.count}`,
  "close": onNode,
  "open": onNode,
  "power-on": onNode,
  "power-off": onNode,
};
const describe = (action) => WORDS[action.kind]?.(action) ?? action.kind;

function drawMap(when) {
  const named = plan.nodes.length <= MOST_NAMED_NODES;
  const map = byId(when);
  map.style.setProperty("--columns", Math.min(plan.nodes.length, Math.max(6, Math.ceil(Math.sqrt(2 * plan.nodes.length)))));
  map.style.setProperty("--gap", named ? "4px" : "1px");
  map.style.setProperty("--shape", named ? "3 / 2" : "1");
  map.replaceChildren(...plan.nodes.map((node) => {
    const load = node[when][byId("resource").value] ?? null;
    const figure = load === null ? "no reading" : `${Math.round(load)}%`;
    const cell = element("div", named ? `${node.name}\n${figure}` : "");
    cell.title = [node.name, figure, node.state].filter(Boolean).join(", ");
    cell.dataset.name = node.name;
    cell.style.setProperty("--load", `${Math.min(100, Math.max(0, load ?? 0))}%`);
    cell.classList.toggle("dark", load > 60);
    cell.classList.toggle("high", load > plan.policy.max_load);
    cell.classList.toggle("closed", !node.open);
    return cell;
  }));
}

function showFigures(energy) {
  const resource = byId("resource").value;
  const widest = (key) => Math.max(0, ...plan.pools.map((pool) => pool[key][resource] ?? 0)).toFixed(1);
  const figures = {
    "Nodes on": `${plan.nodes.filter((node) => node.power === "on").length} of ${plan.nodes.length}`,
    [resource ? `Spread of ${resource}` : "Spread"]: `${widest("spread_before")} → ${widest("spread_after")} points`,
    "Planned moves": plan.summary.moves,
    "Findings": plan.findings.length,
    "Energy saved": `${energy.saved_kwh.toFixed(1)} kWh`,
  };
  byId("figures").replaceChildren(...Object.entries(figures).map(([name, value]) => element("div", element("dt", name), element("dd", value))));
}

async function showRound() {
  const [latest, history, energy] = await Promise.all(["plan", "history", "energy"].map(read));
  plan = latest;
  byId("cluster").textContent = plan.cluster;
  const choice = byId("resource");
  const resources = Object.keys(plan.nodes[0]?.before ?? plan.pools[0]?.spread_before ?? {});
  if ([...choice.options].map((option) => option.value).join() !== resources.join()) {
    choice.replaceChildren(...resources.map((name) => element("option", name)));
  }
  ["before", "after"].forEach(drawMap);
  showFigures(energy);
  fillTable("plan", plan.actions.map((action) => [`wave ${action.wave}`, describe(action), action.reason]), "Nothing to do.");
  fillTable("findings", plan.findings.map((finding) => [finding.subject, finding.message]), "None.");
  const story = (action) => [describe(action), action.note || action.reason].filter(Boolean).join(": ");
  const past = (action) => [new Date(action.begun).toLocaleString(), story(action), action.outcome];
  fillTable("history", history.actions.reverse().map(past), "Nothing has been done yet.");
}

async function explain(name) {
  let lines;
  try {
    const answer = await read(`explain?name=${encodeURIComponent(name)}`);
    const some = (nodes) => nodes.slice(0, 12).join(", ") + (nodes.length > 12 ? ` and ${nodes.length - 12} more` : "");
    const refusals = (answer.refusals ?? []).map((refusal) => `Not on ${some(refusal.nodes)}: ${refusal.cause}.`);
    lines = [...answer.verdict, ...(answer.possible?.length ? [`It could go to ${some(answer.possible)}.`] : []), ...refusals];
  } catch (error) {
    lines = [error.message];
  }
  byId("explanation").replaceChildren(element("h2", name), ...lines.map((line) => element("p", line)));
  byId("explanation").hidden = false;
}

async function follow(shown) {
  let seen = shown;
  try {
    const state = await read("state");
    byId("role").textContent = byId("role").className = state.role;
    byId("why").textContent = `${state.why} ${state.held}`;
    byId("error").textContent = state.error;
    const round = `${state.rounds} ${state.planned_at}`;
    if (state.planned_at && round !== shown) await showRound();
    seen = round;
  } catch (error) {
    byId("error").textContent = `evenkeel does not answer, so this may be out of date: ${error.message}`;
  }
  setTimeout(follow, 2000, seen);
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = byId("name").value.trim();
  location.hash = encodeURIComponent(name);
  byId("explanation").hidden = !name;
  if (name) explain(name);
});
byId("resource").addEventListener("change", showRound);
for (const map of document.querySelectorAll(".map")) {
  map.addEventListener("click", (event) => event.target.dataset.name && explain(event.target.dataset.name));
}
if (location.hash.length > 1) explain(decodeURIComponent(location.hash.slice(1)));
follow();
