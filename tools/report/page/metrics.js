// A chart for each metric beneath the timeline, on the same axis, with a line for each owner.

const CHART_HEIGHT = 64;
const FEWEST_RATE_STEPS = 100;

// What only ever rises says more as a rate, over steps that are long enough to be steady.
/** @param {MetricPoint[]} points */
function ratesOf(points) {
  const shortest = (points.at(-1).time - points[0].time) / FEWEST_RATE_STEPS;
  const rates = [];
  let from = points[0];
  for (const to of points) {
    if (to.time - from.time <= shortest) continue;
    rates.push({ time: from.time, value: (to.value - from.value) * 1e9 / (to.time - from.time) });
    from = to;
  }
  return rates.length ? [...rates, { time: from.time, value: rates.at(-1).value }] : [];
}

/** @param {number} value @param {Metric} metric */
function formatMetric(value, { unit, isRate }) {
  if (unit === "s" && isRate) return `${Math.round(value * 100)}%`;
  const isBytes = unit.toLowerCase() === "bytes";
  const power = isBytes ? Math.min(4, Math.floor(Math.log2(Math.max(value, 1)) / 10)) : 0;
  const name = isBytes ? ["B", "KiB", "MiB", "GiB", "TiB"][power] : unit.replace("#", "");
  return `${formatCount(Number((value / 1024 ** power).toPrecision(3)))} ${name}${isRate ? "/s" : ""}`.trim();
}

class MetricChart {
  /** @param {Metric} metric @param {Timeline} timeline */
  constructor(metric, timeline) {
    this.metric = metric;
    this.timeline = timeline;
    this.lines = metric.lines.map(({ label, points }) => {
      const values = unpack(points, 16, (at, u64, u32, f64) => ({ time: u64(at), value: f64(at + 8) }));
      return { label, points: metric.isRate ? ratesOf(values) : values };
    });
    const values = this.lines.flatMap((line) => line.points.map((point) => point.value));
    this.least = values.reduce((a, b) => Math.min(a, b), 0);
    this.most = values.reduce((a, b) => Math.max(a, b), 0);
    this.canvas = element("canvas.metric", { ariaLabel: metric.name, style: "display: block; width: 100%" });
    addTooltip(this.canvas, (event) => this.describe(event));
  }

  /** @param {PointerEvent} event */
  describe(event) {
    const time = this.timeline.timeAt(event);
    const values = this.lines
      .map(({ label, points }) => ({ label, value: points.findLast((point) => point.time <= time)?.value }))
      .filter(({ value }) => value !== undefined).sort((a, b) => b.value - a.value);
    return [this.metric.name, ...values.slice(0, 8).map(({ label, value }) => `${label}: ${formatMetric(value, this.metric)}`)];
  }

  draw() {
    const { timeline } = this, context = prepareCanvas(this.canvas, this.canvas.clientWidth, CHART_HEIGHT);
    const yOf = (value) => CHART_HEIGHT - 4 - (CHART_HEIGHT - 12) * (value - this.least) / (this.most - this.least || 1);

    context.fillStyle = timeline.colours.line;
    context.fillRect(LABEL_WIDTH, yOf(0), timeline.plotWidth, 1);
    this.lines.forEach(({ points }, index) => {
      context.strokeStyle = `hsl(${208 + index * 137}, 62%, 52%)`;
      context.beginPath();
      points.forEach(({ time, value }, i) => {
        if (i) context.lineTo(timeline.xOf(time), yOf(points[i - 1].value));
        context.lineTo(timeline.xOf(time), yOf(value));
      });
      context.stroke();
    });
    context.clearRect(0, 0, LABEL_WIDTH, CHART_HEIGHT);
    context.fillStyle = timeline.colours.ink;
    context.fillText(this.metric.name, 0, CHART_HEIGHT / 2 - 7, LABEL_WIDTH - 8);
    context.fillStyle = timeline.colours.faint;
    context.fillText(`up to ${formatMetric(this.most, this.metric)}`, 0, CHART_HEIGHT / 2 + 9, LABEL_WIDTH - 8);
  }
}
