// Words that several parts of the page share.
import { link } from "./dom.js";

/**
 * @param {number} number
 * @param {string} noun
 */
export const countOf = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Returns "3 → 1", or "3" if nothing changes.
 * @param {number | string} before
 * @param {number | string} after
 */
export const change = (before, after) => (before === after ? `${before}` : `${before} → ${after}`);

/** @param {number} load */
export const percent = (load) => (load < 0 ? "no reading" : `${load}%`);

/** @param {string} time */
export const localTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

/**
 * Puts the daemon's times, which are in UTC, into the reader's own zone.
 * @param {string} text
 */
export const withLocalTimes = (text) => text.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, localTime);

/**
 * @param {string} name
 * @param {string | undefined} alias
 */
export const workloadLink = (name, alias) => link(name, alias ? `${name} (${alias})` : name);

/**
 * Each kind of action has fields of its own, which step_json() in formats/json_writing.h writes.
 * @param {Action} action
 */
export function describe({ kind, workload, alias, from = "", to = "", node = "", pool, count, spare }) {
  if (kind === "grow") return [`grow ${pool} by ${count}`];
  if (workload === undefined) return [`${kind} `, link(node), spare ? " (spare)" : ""];
  const subject = workloadLink(workload, alias);
  if (kind === "move") return [subject, ": ", link(from), " → ", link(to)];
  return [`${kind} `, subject, kind === "evict" ? " from " : " on ", link(from)];
}
