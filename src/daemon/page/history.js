// What has been done and decided, the latest first.
import { byId, element, fill, table } from "./dom.js";
import { describe, localTime } from "./words.js";

const MOST_ROWS = 50;

/** @param {Journal} journal */
export function showHistory({ actions, decisions }) {
  const events = [
    ...decisions.map(({ time, plan, decision, by, note }) => ({ time, cells: [`Plan ${plan}, by ${by}`, note, decision] })),
    ...actions.map((own) => ({
      time: own.begun,
      cells: [describe(own), own.note || own.reason, own.outcome.replace("-", " ")],
    })),
  ];
  const latest = events.reverse().sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const rows = latest.slice(0, MOST_ROWS).map(({ time, cells }) => [localTime(time), ...cells]);
  const list = table("history actions", ["When", "What", "Why", "Outcome"], rows);
  const more = latest.length > MOST_ROWS ? [element("p", { className: "soft" }, "evenkeel history lists more.")] : [];
  fill(byId("history"), rows.length ? list : element("p", {}, "Nothing has been done yet."), ...more);
}
