// Puts the page together: the summary, the findings, the pictures, and then every other table.

const FIRST_FINDINGS = 4;
const LINKED_TABLES = {
  regions: "Profile", wait_sites: "Waits", messages: "Messages", locks: "Locks", files: "I/O",
  counters: "Counters", heap: "Heap", noise: "Noise",
  efficiency: "Efficiency", launches: "Launches", critical_path: "Critical path", threads: "Threads",
  notes: "What the trace lacks",
};

/** @param {Table} table */
function addSummary(table) {
  const [run] = recordsOf(table);
  const title = run.command ?? run.trace;
  const shares = Object.entries({ ...ACTIVITIES, idle: "idle" }).filter(([key]) => run[`${key}_share`] >= 0.0005);
  const isFigure = ({ key, isText, cell }) => !isText && !key.endsWith("_share") && cell[1] > 0;

  document.title = `${title} - tracerun report`;
  document.getElementById("summary").append(
    element("h1", {}, title),
    element("p", {}, [`Verdict: ${run.verdict}.`, run.crowding && `Too few cores: ${run.crowding}.`].join(" ")),
    figuresOf(table, isFigure),
    element("div.split", {}, ...shares.map(([key]) =>
      element("div", { style: `flex: ${1000 * run[`${key}_share`] * (key === "unknown" ? 1 : 1 - run.unknown_share)}; background: var(--${key})` }))),
    legend(shares.map(([key, label]) => [key, `${label} ${run.shown[`${key}_share`]}`])));
}

// The finding's text, with its place in the source set as code.
/** @param {TableRecord} finding */
function sentenceOf({ text, site }) {
  const at = site ? text.indexOf(site) : -1;
  if (at < 0) return element("p", {}, text);
  return element("p", {}, text.slice(0, at), element("code", {}, site), text.slice(at + site.length));
}

// A finding about a total has no worst moment of its own, so it gets its longest call.
/** @param {TableRecord} finding */
function momentOf({ kind, site, text, begin_seconds: begin, end_seconds: end, shown }) {
  if (end !== null) return { begin: begin * 1e9, end: end * 1e9, id: shown.location };
  return timeline.findLongest(([name, from, activity]) => name === site ||
    (from === site && text.includes(name) && (kind !== "hot_spot" || activity === "compute")));
}

/** @param {TableRecord} finding */
function costOf({ seconds, saving_seconds: saving, shown }) {
  return element("div.cost", { style: saving || seconds ? "" : "visibility: hidden" },
    element("b", {}, saving ? shown.saving_seconds : shown.seconds),
    element("span.faint", {}, saving ? "to be saved" : `${shown.share} of the run`));
}

/** @param {TableRecord} finding @param {number} index */
function findingOf(finding, index) {
  const link = !moments[index] ? null
    : element("a", { href: `#finding-${index + 1}`, onclick: () => revealFinding(index) }, "Show on the timeline");
  return element(["hot_spot", "mpi_startup", "sleep", "other_time"].includes(finding.kind) ? "div.finding.work" : "div.finding", { hidden: index >= FIRST_FINDINGS },
    costOf(finding),
    element("div", {}, element("h3", {}, `${index + 1}. ${finding.title}`, link), sentenceOf(finding),
      finding.chain === null ? null : element("p", {}, element("code", {}, finding.chain)),
      element("p.faint", {}, finding.advice)));
}

/** @param {HTMLElement} section */
function fillFindings(section) {
  const cards = findings.map(findingOf);
  const more = button(`Show all ${cards.length}`, () => {
    for (const card of cards) card.hidden = false;
    more.remove();
  });

  section.append(...cards);
  if (!cards.length) section.append(element("p", {}, "No loss reaches 1% of the run."));
  if (cards.length > FIRST_FINDINGS) section.append(more);
}

/** @param {number} index */
function revealFinding(index) {
  if (moments[index]) timeline.reveal(moments[index]);
}

/** @param {string} id */
function readData(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

const tables = readData("table-data");
const tableNamed = (name) => tables.find((table) => table.name === name);
const findings = recordsOf(tableNamed("findings"));

addSummary(tableNamed("summary"));
const findingsSection = addSection("findings", "Findings", tableNamed("findings").explanation);
addLink("findings", "Findings");
addLink("timeline", "Timeline");
const timeline = new Timeline(readData("timeline-data"));
const moments = findings.map(momentOf);
fillFindings(findingsSection);
for (const table of tables) {
  if (!table.rows.length || ["summary", "findings", "metric_values"].includes(table.name)) continue;
  if (table.layout === "tree") addFlameGraph(table);
  else addTable(table, table.name === "messages" ? matrixOf(table) : null);
  if (table.name in LINKED_TABLES) addLink(table.name, LINKED_TABLES[table.name]);
}

// A link to a finding can be sent along with the file.
revealFinding(Number(location.hash.match(/^#finding-(\d+)$/)?.[1]) - 1);
