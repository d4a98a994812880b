// The details and the explanation of whatever the address names after its #.
import { inWords, read } from "./api.js";
import { byId, element, fill, find, link, report, table } from "./dom.js";
import { withLocalTimes, workloadLink } from "./words.js";

const panel = byId("details");

function nameInAddress() {
  const name = location.hash.slice(1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** @param {Details} details */
function layOut(details) {
  for (const block of details.blocks) {
    if ("paragraph" in block) block.paragraph = withLocalTimes(block.paragraph);
  }
  const rows = details.workloads.map((own) => [
    workloadLink(own.name, own.alias),
    own.owner && link(own.owner),
    own.node ? link(own.node) : "waiting",
    `${own.cpu}, ${own.memory}`,
  ]);
  const more = details.all_workloads - rows.length;
  return [
    ...report(details),
    ...(rows.length ? [element("h4", {}, "Work"), table("", ["Name", "Owner", "Node", "Size"], rows)] : []),
    ...(more > 0 ? [element("p", {}, `And ${more} smaller ones.`)] : []),
  ];
}

export async function showDetails() {
  const name = nameInAddress();
  panel.hidden = !name;
  if (!name) return;
  const content = await read("details", { name }).then(layOut, (error) => [element("p", {}, inWords(error))]);
  if (name === nameInAddress()) fill(byId("details-body"), ...content);
}

addEventListener("hashchange", () => {
  fill(byId("details-body"), element("p", {}, "Looking…"));
  showDetails();
  (panel.hidden ? byId("name") : panel).focus();
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = encodeURIComponent(find("#name", HTMLInputElement).value.trim());
});
byId("close-details").addEventListener("click", () => (location.hash = ""));
panel.addEventListener("keydown", (event) => {
  if (event.key === "Escape") location.hash = "";
});
