// A chart for each metric beneath the timeline, on the same axis, with a line for each owner.

const CHART_HEIGHT = 72;
const FEWEST_RATE_STEPS = 100;
const MOST_NAMED_LINES = 8;

// What only ever rises says more as a rate, over steps that are long enough to be steady.
/** @param {MetricPoint[]} points @param {number} shortest */
function ratesOf(points, shortest) {
  const rates = [];
  let from = points[0];
  for (const to of points) {
    const isLast = to === points.at(-1) && !rates.length && to.time > from.time;
    if (to.time - from.time <= shortest && !isLast) continue;
    rates.push({ time: from.time, value: (to.value - from.value) * 1e9 / (to.time - from.time) });
    from = to;
  }
  return { points: rates, end: from.time };
}

/** @param {PackedMetric} metric @param {Stretch} whole @returns {Metric} */
function unpackMetric({ name, unit, isRate, owners, lines }, whole) {
  return {
    name, owners,
    format(value) {
      if (unit === "s" && isRate) return `${Math.round(value * 100)}%`;
      const text = unit.toLowerCase() === "bytes" ? formatBytes(value)
        : `${Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit.replace("#", "")}`;
      return text.trim() + (isRate ? "/s" : "");
    },
    lines: lines.map(({ label, points: packed, end }) => {
      const numbers = new Float64Array(bytesOf(packed).buffer);
      const points = Array.from({ length: numbers.length / 2 }, (_, i) => ({ time: numbers[2 * i], value: numbers[2 * i + 1] }));
      if (isRate && points.length) return { label, ...ratesOf(points, lengthOf(whole) / FEWEST_RATE_STEPS) };
      return { label, points, end: Math.max(end, points.at(-1)?.time ?? 0) };
    }),
  };
}

// The table leaves out the times without any I/O.
/** @param {TableRecord[]} slots @param {Stretch} whole @returns {Metric} */
function bandwidthMetric(slots, whole) {
  const lineOf = (label) => ({
    label, end: whole.end,
    points: [{ time: whole.begin, value: 0 }, ...slots.flatMap((slot, i) => [
      { time: slot.begin_seconds * 1e9, value: slot[`${label}_bytes_per_second`] },
      ...(slots[i + 1]?.begin_seconds === slot.end_seconds ? [] : [{ time: slot.end_seconds * 1e9, value: 0 }])])],
  });
  return { name: "File bandwidth", owners: 2, format: (value) => `${formatBytes(value)}/s`, lines: ["read", "written"].map(lineOf) };
}

// A point's value holds until the next point.
/** @param {MetricLine} line @param {number} time */
function valueAt({ points, end }, time) {
  return time > end ? undefined : points[bisect(points.length, (i) => points[i].time > time) - 1]?.value;
}

class MetricChart {
  /** @param {Metric} metric @param {Timeline} timeline */
  constructor(metric, timeline) {
    const { lines, owners, name } = metric, { whole } = timeline;
    const values = lines.flatMap((line) => [valueAt(line, whole.begin) ?? 0,
      ...line.points.filter(({ time }) => time >= whole.begin && time <= whole.end).map(({ value }) => value)]);
    const keys = lines.length <= MOST_NAMED_LINES ? lines.map(({ label }, index) => [lineColour(index), label])
      : [[lineColour(0), `a line for each of ${formatCount(lines.length)}${owners > lines.length ? ` of ${formatCount(owners)}` : ""}`]];

    this.metric = metric;
    this.timeline = timeline;
    this.least = values.reduce((a, b) => Math.min(a, b), 0);
    this.most = values.reduce((a, b) => Math.max(a, b), 0);
    this.canvas = element("canvas.metric", { role: "img", "aria-label": `${name}, up to ${metric.format(this.most)}` });
    this.box = element("div.chart", {}, element("div.heading", {}, element("h3", {}, name), legend(keys)), this.canvas);
    this.updateTooltip = addTooltip(this.canvas, (point) => [name, ...this.valuesAt(timeline.timeAt(point)).map((pair) => pair.join(": "))]);
    this.canvas.addEventListener("click", (event) => timeline.showValues(this, timeline.timeAt(event)));
  }

  // Labels and values, the largest first.
  /** @param {number} time */
  valuesAt(time) {
    return this.metric.lines.map((line) => ({ label: line.label, value: valueAt(line, time) }))
      .filter(({ value }) => value !== undefined).sort((a, b) => b.value - a.value).slice(0, MOST_NAMED_LINES)
      .map(({ label, value }) => /** @type {Fact} */ ([label, this.metric.format(value)]));
  }

  draw() {
    const { timeline, metric: { lines } } = this, { labelWidth, view } = timeline;
    const pen = prepareCanvas(this.canvas, this.canvas.clientWidth, CHART_HEIGHT + AXIS_HEIGHT - 10);
    const yOf = (value) => CHART_HEIGHT - 8 - (CHART_HEIGHT - 16) * (value - this.least) / (this.most - this.least || 1);
    const xOf = (time) => timeline.xOf(clamp(time, view.begin, view.end));

    drawTimeAxis(pen, view, labelWidth, timeline.plotWidth, CHART_HEIGHT - 10);
    for (const value of new Set([this.least, (this.least + this.most) / 2, this.most])) {
      pen.fillStyle = theme.colours.line;
      pen.fillRect(labelWidth, yOf(value), timeline.plotWidth, 1);
      pen.fillStyle = theme.colours.faint;
      pen.fillText(this.metric.format(value), 0, yOf(value), labelWidth - 6);
    }
    lines.forEach(({ points, end }, index) => {
      pen.strokeStyle = lineColour(lines.length <= MOST_NAMED_LINES ? index : 0);
      pen.beginPath();
      for (let i = Math.max(0, bisect(points.length, (at) => points[at].time > view.begin) - 1);
        i < points.length && points[i].time <= view.end && end >= view.begin; i++) {
        pen.lineTo(xOf(points[i].time), yOf(points[i].value));
        pen.lineTo(xOf(points[i + 1]?.time ?? end), yOf(points[i].value));
      }
      pen.stroke();
    });
    this.updateTooltip();
  }
}
