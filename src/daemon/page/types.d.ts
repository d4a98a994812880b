// The documents that the page reads. The files in ../web write them.

declare const Chart: typeof import("chart.js").Chart;

interface State {
  role: "starting" | "observing" | "acting" | "standing-by" | "paused" | "waiting" | "awaiting-approval";
  why: string;
  held: string;
  error: string;
  planned_at: string | null;
  now: string;
  mode: "observe" | "approve" | "auto";
  origin: "live" | "demo" | "dump";
  interval: number;
  plan_version: number;
  history_version: number;
  approval: { id: string; since: string; decision: "" | "approved" | "rejected"; by: string } | null;
  /** While a plan runs, the outcome of each action so far. */
  progress: string[] | null;
  takes_orders: boolean;
  demo_token: string;
}

/** A text for each node, as a position among the distinct ones. */
interface Column {
  values: string[];
  of: number[];
}

interface Nodes {
  version: string;
  names: string[];
  pools: Column;
  zones: Column;
  zone_label: string;
}

/** Whole percentages by resource, and then by node. A node without a reading has -1. */
type Loads = number[][];

interface Action {
  kind: string;
  reason: string;
  workload?: string;
  alias?: string;
  from?: string;
  to?: string;
  node?: string;
  pool?: string;
  count?: number;
  spare?: boolean;
}

interface Wave {
  actions: Action[];
  nodes: string[];
  before: Loads;
  after: Loads;
  spread: number[];
}

interface Overview {
  id: string;
  cluster: string;
  noun: string;
  notes: string[];
  resources: string[];
  max_load: number;
  nodes_version: string;
  states: Column;
  before: Loads;
  after: Loads | null;
  spread_before: number[];
  spread_after: number[];
  nodes_on: number;
  in_use_before: number;
  in_use_after: number;
  waiting: number;
  saved_kwh: number;
  actions: number;
  waves: Wave[];
  all_findings: number;
  findings: { subject: string; message: string }[];
}

interface Journal {
  actions: (Action & { begun: string; outcome: string; note: string })[];
  decisions: { plan: string; decision: string; by: string; time: string; note: string }[];
}

interface Series {
  name: string;
  resource: string;
  pool: string;
  values: (number | null)[];
}

interface Trends {
  start: string;
  step: number;
  simulated_periods: number;
  series: Series[];
}

interface Answer {
  title: string;
  blocks: ({ heading: string } | { paragraph: string } | { header: string[]; rows: string[][] })[];
}

interface Details extends Answer {
  all_workloads: number;
  workloads: { name: string; alias: string; owner: string; node: string; cpu: string; memory: string }[];
}
