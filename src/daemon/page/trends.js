// The charts. Lines differ in their dashes as well as their colours, and each caption sums its chart up.
import { read } from "./api.js";
import { byId, element, fill, find, offer, valuesOf } from "./dom.js";
import { localTime } from "./words.js";

const CHARTS = [
  { title: "Load", unit: "%", names: ["load"] },
  { title: "Spread", unit: " points", names: ["spread"] },
  { title: "Nodes", unit: "", names: ["nodes_on", "nodes_off"] },
  { title: "Waiting work", unit: "", names: ["waiting"] },
  { title: "Moves", unit: "", names: ["moves"], isSum: true },
  { title: "Energy saved", unit: " kWh", names: ["kwh_saved"], isSum: true },
  { title: "Money saved", unit: "", names: ["money_saved"], isSum: true },
];
const LINES = [
  { colour: "--fill", dash: [] },
  { colour: "--second", dash: [6, 3] },
  { colour: "--third", dash: [2, 2] },
  { colour: "--soft", dash: [8, 3, 2, 3] },
];

const controls = find("#trend-controls", HTMLFormElement);
/** @type {{destroy(): void}[]} */
let drawn = [];

/** @param {string} name */
const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(name);
/** @param {Series} series */
const labelOf = (series) => series.resource || series.name.replace("nodes_", "").replace("_", " ");
/** @param {number} value */
const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : 0 });

/**
 * @param {(typeof CHARTS)[number]} chart
 * @param {Series[]} lines
 */
function summaryOf({ unit, isSum }, lines) {
  const parts = lines.map((series) => {
    const values = series.values.filter((value) => value !== null);
    if (isSum) return `${figure(values.reduce((sum, value) => sum + value, 0))}${unit} in all`;
    const label = lines.length > 1 ? `${labelOf(series)} ` : "";
    return `${label}${figure(Math.min(...values))} to ${figure(Math.max(...values))}${unit}`;
  });
  return parts.join(", ");
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Series[]} lines
 * @param {string[]} labels
 * @param {boolean | undefined} isSum
 */
function plot(canvas, lines, labels, isSum) {
  const datasets = lines.map((series, at) => ({
    label: labelOf(series),
    data: series.values,
    borderColor: colourOf(LINES[at].colour),
    backgroundColor: isSum ? colourOf(LINES[at].colour) : "transparent",
    borderDash: LINES[at].dash,
    borderWidth: isSum ? 0 : 1.5,
    // A reading without neighbours has no line to show it.
    pointRadius: series.values.map((_, period, all) => (all[period - 1] === null && (all[period + 1] ?? null) === null ? 2 : 0)),
    barPercentage: 1,
    categoryPercentage: 1,
  }));
  const color = colourOf("--soft");
  return new Chart(canvas, {
    type: isSum ? "bar" : "line",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: lines.length > 1, labels: { color, boxHeight: 0 } } },
      scales: {
        x: { ticks: { color, maxTicksLimit: 4, maxRotation: 0 }, grid: { display: false } },
        y: { beginAtZero: true, ticks: { color, maxTicksLimit: 5 }, grid: { color: colourOf("--track") } },
      },
    },
  });
}

export async function showTrends() {
  const trends = await read("series", { range: valuesOf(controls).range });
  const pools = [...new Set(trends.series.filter((series) => series.resource).map((series) => series.pool))];
  const choice = find("#trend-controls [name=pool]", HTMLSelectElement);
  offer(choice, pools.map((name) => [name, name || "the rest"]));
  choice.labels[0].hidden = pools.length < 2;

  const timeOf = (/** @type {number} */ period) => new Date(Date.parse(trends.start) + 1000 * trends.step * period);
  const hasDays = trends.step > 300;
  const format = new Intl.DateTimeFormat([], { hour: "numeric", minute: "numeric", ...(hasDays && { month: "short", day: "numeric" }) });
  const labels = trends.series[0]?.values.map((_, period) => format.format(timeOf(period))) ?? [];
  const simulated = `The history before ${localTime(timeOf(trends.simulated_periods).toISOString())} is simulated.`;
  fill(byId("trend-note"), trends.simulated_periods ? simulated : "");

  for (const chart of drawn) chart.destroy();
  drawn = [];
  byId("charts").replaceChildren();
  for (const chart of CHARTS) {
    const lines = chart.names
      .flatMap((name) => trends.series.filter((own) => own.name === name && (!own.resource || own.pool === choice.value)))
      .slice(0, LINES.length);
    if (!lines.length) continue;
    const summary = summaryOf(chart, lines);
    const canvas = element("canvas", { role: "img", ariaLabel: `${chart.title}: ${summary}` });
    const caption = element("figcaption", {}, element("b", {}, chart.title), " ", element("span", { className: "soft" }, summary));
    byId("charts").append(element("figure", {}, caption, element("div", {}, canvas)));
    drawn.push(plot(canvas, lines, labels, chart.isSum));
  }
  if (!drawn.length) fill(byId("charts"), element("p", {}, "There are no readings. A daemon on a live cluster takes one in each round."));
}

controls.addEventListener("input", showTrends);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showTrends);
