// Puts the page together: the summary, the findings, the pictures, and then every other table.

const LINKED_TABLES = {
  runs: "Runs", activities: "Activities", regions: "Profile", kernels: "GPU", wait_sites: "Waits", messages: "Messages",
  locks: "Locks", files: "I/O", counters: "Counters", heap: "Heap", noise: "Noise",
  efficiency: "Efficiency", launches: "Launches", critical_path: "Critical path", threads: "Threads",
  notes: "What the trace lacks",
};
const DRAWN_TABLES = ["metric_values", "io_bandwidth"]; // They are the charts beneath the timeline.

/** @param {TableRecord} run */
function splitOf(run) {
  const shares = [...Object.keys(ACTIVITIES), "idle"].filter((key) => run[`${key}_share`] >= 0.0005);
  const partOf = (key) => 1000 * run[`${key}_share`] * (key === "unknown" ? 1 : 1 - run.unknown_share);
  return shares.length ? [
    element("div.split", {}, ...shares.map((key) => element("div", { style: `flex: ${partOf(key)}; background: var(--${key})` }))),
    legend(activityKeys(shares).map(([colour, label], i) => [colour, `${label} ${run.shown[`${shares[i]}_share`]}`])),
  ] : [];
}

/** @param {Table} table */
function addSummary(table) {
  const [run] = recordsOf(table), isDiff = "before_trace" in run;
  const title = isDiff ? `${run.before_trace} → ${run.after_trace}` : run.command ?? run.trace ?? table.title;
  const isFigure = ({ key, isText, cell }) => !isText && !key.endsWith("_share") && (isDiff || cell[1] > 0);
  const crowding = [run.crowding, run.before_crowding, run.after_crowding].filter(Boolean).map((text) => ` Too few cores: ${text}.`);

  document.title = `${title} - tracerun`;
  document.getElementById("summary").append(
    element("h1", {}, title),
    element("p", {}, `${isDiff ? "The second is" : "Verdict:"} ${run.verdict}.${crowding.join("")}`),
    figuresOf(table, isFigure), ...splitOf(run));
}

/** @param {TimelineData} data @param {Table[]} tables @param {Findings} findings */
function addTimeline(data, tables, findings) {
  const bandwidth = recordsOf(tables.find(({ name }) => name === "io_bandwidth"));
  const metrics = data.charts.map((metric) => unpackMetric(metric, data));
  const timeline = new Timeline(new Recording(data), bandwidth.length ? [bandwidthMetric(bandwidth, data), ...metrics] : metrics);

  addLink("timeline", "Timeline");
  findings.linkTo(timeline);
  address.keep(findings);
  return timeline;
}

function buildPage() {
  /** @type {Table[]} */
  const tables = readData("table-data"), data = readData("timeline-data");
  const parts = /** @type {{ timeline?: Timeline, flame?: FlameGraph, matrix?: Matrix }} */ ({});

  theme.watch();
  for (const table of tables) {
    if (table.name === "summary") {
      addSummary(table);
    } else if (table.layout === "findings") {
      const findings = new Findings(table, readData("source-data"));
      if (data) parts.timeline = addTimeline(data, tables, findings);
    } else if (table.layout === "tree") {
      const nodes = buildFlames(recordsOf(table));
      if (nodes[0].seconds) parts.flame = new FlameGraph(table, nodes);
    } else if (table.rows.length && !DRAWN_TABLES.includes(table.name)) {
      const hasMatrix = table.name === "messages" && data?.matrix;
      addTable(table, hasMatrix ? (parts.matrix = new Matrix(data.matrix, parts.timeline)).box : plotOf(table));
      if (table.name in LINKED_TABLES) addLink(table.name, LINKED_TABLES[table.name]);
    }
  }
  address.start();
  return parts;
}

// For the browser's console, and for the tests.
Object.assign(window, { report: buildPage() });
