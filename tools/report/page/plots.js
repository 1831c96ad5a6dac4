// The plots of `tracerun scaling` and `tracerun diff`.

const PLOT = { width: 420, height: 250, left: 52, right: 16, top: 12, bottom: 40 };
const MOST_CHANGE_BARS = 10;
const EFFICIENCY_PARTS = {
  efficiency: "efficiency", load_balance: "load balance", serialisation: "serialisation", transfer: "transfer", computation: "computation",
};

/** @param {string} tag @param {Record<string, string|number>} attributes @param {...(Node|string)} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

// Sizes lie on a logarithmic axis. A run with too few cores has a hollow point, and no line to it.
/** @param {string} title @param {TableRecord[]} runs @param {PlotLine[]} lines @param {(value: number) => string} format */
function plotOverSizes(title, runs, lines, format) {
  const { width, height, left, right, top, bottom } = PLOT, sizes = [...new Set(runs.map((run) => run.threads))];
  const highest = Math.max(...lines.flatMap(({ valueOf }) => runs.map(valueOf))), step = roundStep(highest / 5);
  const steps = Math.ceil(highest / step - 1e-9), yOf = (value) => height - bottom - (height - top - bottom) * value / (steps * step);
  const xOf = (size) => left + (width - left - right) * Math.log(size / sizes[0]) / Math.log(sizes.at(-1) / sizes[0]);
  const plot = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  const isRanks = runs.every((run) => run.ranks === run.threads);

  for (let tick = 0; tick <= steps; tick++) {
    const y = yOf(tick * step);
    plot.append(shape("line", { x1: left, x2: width - right, y1: y, y2: y }), shape("text", { x: left - 8, y: y + 4, "text-anchor": "end" }, format(tick * step)));
  }
  for (const size of sizes) plot.append(shape("text", { x: xOf(size), y: height - bottom + 16, "text-anchor": "middle" }, String(size)));
  plot.append(shape("text", { x: (width + left) / 2, y: height - 5, "text-anchor": "middle" }, isRanks ? "ranks" : "threads"));
  for (const { label, colour, valueOf, isIdeal } of lines) {
    const known = runs.filter((run) => valueOf(run) !== null);
    const joined = known.filter((run, i) => (isIdeal || !run.crowding) && run.threads !== known[i - 1]?.threads);
    plot.append(shape("polyline", { points: joined.map((run) => `${xOf(run.threads)},${yOf(valueOf(run))}`).join(" "),
      style: `stroke: ${colour}`, "stroke-dasharray": isIdeal ? "4 4" : "none" }));
    for (const run of isIdeal ? [] : known) {
      plot.append(shape("circle", { cx: xOf(run.threads), cy: yOf(valueOf(run)), r: 4, style: `stroke: ${colour}; fill: ${run.crowding ? "var(--card)" : colour}` },
        shape("title", {}, `${run.trace}: ${label} ${format(valueOf(run))}`)));
    }
  }
  return element("figure.plot", {}, element("h3", {}, title), plot, legend(lines.map(({ colour, label }) => [colour, label])));
}

/** @param {Table} table */
function scalingPlots(table) {
  const runs = recordsOf(table), [first] = runs;
  const speedup = [{ label: "ideal", colour: "var(--faint)", valueOf: (run) => run.threads / first.threads, isIdeal: true },
    { label: "speed-up", colour: lineColour(0), valueOf: (run) => run.speedup }];
  const parts = Object.entries(EFFICIENCY_PARTS).map(([key, label], index) => ({ label, colour: lineColour(index), valueOf: (run) => run[key] }));

  return element("div.plots", {},
    plotOverSizes("Speed-up", runs, speedup, (value) => String(Number(value.toPrecision(3)))),
    plotOverSizes("Efficiency and its parts", runs, parts.reverse(), (value) => `${Math.round(100 * value)}%`),
    runs.some((run) => run.crowding) ? element("p.faint", {}, "A hollow point is a run that had too few cores.") : null);
}

// A pair of bars for each of the first rows, on one scale.
/** @param {Table} table @param {string[][]} sides Each has the key of its seconds, and its label. */
function pairedBars(table, sides) {
  const records = recordsOf(table).slice(0, MOST_CHANGE_BARS), colours = ["var(--idle)", "var(--compute)"];
  const most = Math.max(...records.flatMap((record) => sides.map(([key]) => record[key]))) || 1;
  const barsOf = (record) => sides.map(([key], side) =>
    element("div.faint", {}, element("i", { style: `width: ${75 * record[key] / most}%; background: ${colours[side]}` }), record.shown[key]));

  return element("figure.bars", {}, ...records.flatMap((record) => [element("span", {}, shortName(record.name)), element("div", {}, ...barsOf(record))]),
    legend(sides.map(([, label], side) => [colours[side], label])));
}

// The picture that goes with a table of either command, or null.
/** @param {Table} table */
function plotOf(table) {
  const has = (wanted) => table.layout === "rows" && table.columns.some(({ key }) => key === wanted);
  if (has("speedup")) return scalingPlots(table);
  if (has("ideal_seconds")) return pairedBars(table, [["ideal_seconds", "if it scaled"], ["largest_seconds", "largest run"]]);
  return has("before_seconds") ? pairedBars(table, [["before_seconds", "before"], ["after_seconds", "after"]]) : null;
}
