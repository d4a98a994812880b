// Follows the daemon's state, and fetches each other document only when that has changed.
import { read } from "./api.js";
import { showDetails } from "./details.js";
import { showHistory } from "./history.js";
import { showMap } from "./map.js";
import { offerOrders } from "./orders.js";
import { showPlan } from "./plan.js";
import { suggestLosses } from "./questions.js";
import { showFailure, showFigures, showState } from "./status.js";
import { showTrends } from "./trends.js";

const POLL_MILLISECONDS = 1000;
const TREND_MILLISECONDS = 30_000;

/** @type {State | undefined} */
let last;
/** @type {Overview | undefined} */
let overview;
/** @type {Nodes | undefined} */
let nodes;
let trendsDue = 0;

async function showRound() {
  const fresh = await read("overview");
  if (fresh.nodes_version !== nodes?.version) {
    nodes = await read("nodes");
    suggestLosses(nodes);
  }
  // A round between the two replies may have changed the nodes, and then the next poll tries again.
  if (fresh.nodes_version !== nodes.version) return;
  overview = fresh;
  showFigures(overview, nodes);
  showMap(overview, nodes);
  showDetails();
}

async function update() {
  const state = await read("state");
  showState(state);
  // A daemon that has started again counts its versions afresh, so the time is compared too.
  const isNew = state.plan_version !== last?.plan_version || state.planned_at !== last.planned_at;
  if (state.planned_at && isNew) await showRound();
  if (overview) showPlan(state, overview);
  offerOrders(state, overview?.id ?? "");
  if (isNew || state.history_version !== last?.history_version) showHistory(await read("history"));
  if (Date.now() >= trendsDue || (last?.progress && !state.progress)) {
    await showTrends();
    // The first round's readings follow its plan.
    trendsDue = Date.now() + (last?.history_version ? TREND_MILLISECONDS : 0);
  }
  last = state;
}

async function follow() {
  try {
    await update();
  } catch (error) {
    showFailure(error, last);
    offerOrders(undefined, "");
  }
  setTimeout(follow, POLL_MILLISECONDS);
}

follow();
