// The whole run at a glance, above the timeline. With many rows, each band of pixels blends several.

const OVERVIEW_HEIGHT = 160;
const TALLEST_BAND = 14;
const THINNEST_STACKED_BAND = 6;
const OVERVIEW_COLUMNS = 400;

/** @param {string} colour */
function channelsOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

class Overview {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.canvas = element("canvas.overview", { role: "img", "aria-label": "Overview of the whole run" });
    this.picture = element("canvas");
    this.caption = element("p.faint");
    this.bands = /** @type {Row[][]} */ ([]);
    this.bandHeight = 1;
    this.canvas.addEventListener("pointerdown", (event) => { this.canvas.setPointerCapture(event.pointerId); this.goTo(event); });
    this.canvas.addEventListener("pointermove", (event) => event.buttons && this.goTo(event));
    addTooltip(this.canvas, (point) => this.describe(point));
  }

  get height() { return this.bands.length * this.bandHeight; }

  /** @param {Point} point */
  bandAt(point) {
    return this.bands[clamp(Math.floor(offsetIn(this.canvas, point)[1] / this.bandHeight), 0, this.bands.length - 1)] ?? [];
  }

  /** @param {Row[]} band */
  leaderOf(band) { return greatest(band, (row) => row.facts[this.timeline.measure]); }

  /** @param {Point} point */
  describe(point) {
    const band = this.bandAt(point), leader = this.leaderOf(band), { measure } = this.timeline;
    return leader && [leader.label + (band.length > 1 ? ` and ${band.length - 1} more` : ""),
      `${ROW_ORDERS[measure]}: ${formatLength(leader.facts[measure])}`];
  }

  /** @param {Point} point */
  goTo(point) {
    const { timeline } = this, { view, whole } = timeline, across = offsetIn(this.canvas, point)[0] - timeline.labelWidth;
    const leader = this.leaderOf(this.bandAt(point));
    if (leader) timeline.scrollTo(leader);
    timeline.pan(across < 0 ? 0 : whole.begin + across / timeline.plotWidth * lengthOf(whole) - (view.begin + view.end) / 2);
  }

  // The parts of a band's time in each of SLOT_ACTIVITIES, in own code, and idle.
  /** @param {Row[]} band @param {Stretch} stretch */
  sharesOf(band, stretch) {
    const kinds = SLOT_ACTIVITIES.length, sums = new Float64Array(kinds + 2), times = new Float64Array(kinds);
    for (const row of band) {
      row.addSlotTimes(stretch.begin, stretch.end, times.fill(0));
      let rest = overlapOf(row.facts.begin, row.facts.end, stretch);
      for (let kind = 0; kind < kinds; kind++) {
        sums[kind] += times[kind];
        rest -= times[kind];
      }
      sums[row.background === "idle" ? kinds + 1 : kinds] += Math.max(rest, 0);
    }
    return sums.map((sum) => sum / band.length / lengthOf(stretch));
  }

  // After the rows, their order or the colours have changed.
  paint() {
    const { shown, whole, measure } = this.timeline, perBand = Math.ceil(shown.length / OVERVIEW_HEIGHT) || 1;
    const colours = [...SLOT_ACTIVITIES, "compute", "idle"].map((name) => channelsOf(theme.colours[name]));

    this.bands = Array.from({ length: Math.ceil(shown.length / perBand) }, (_, i) => shown.slice(i * perBand, (i + 1) * perBand));
    this.bandHeight = clamp(Math.floor(OVERVIEW_HEIGHT / this.bands.length), 1, TALLEST_BAND);
    const image = new ImageData(OVERVIEW_COLUMNS, Math.max(this.height, 1)), step = lengthOf(whole) / OVERVIEW_COLUMNS;
    this.bands.forEach((band, index) => {
      for (let x = 0; x < OVERVIEW_COLUMNS; x++) {
        const shares = this.sharesOf(band, { begin: whole.begin + x * step, end: whole.begin + (x + 1) * step });
        this.paintCell(image, x, index * this.bandHeight, shares, colours);
      }
    });
    Object.assign(this.picture, { width: image.width, height: image.height }).getContext("2d").putImageData(image, 0, 0);

    const leader = this.leaderOf(shown);
    this.most = leader?.facts[measure] ?? 0;
    this.leaders = this.bands.map((band) => this.leaderOf(band).facts[measure]);
    this.caption.textContent = `Overview of ${formatMany(shown.length, "row")}` +
      (perBand > 1 ? `, ${perBand} to a line of pixels` : "") + (this.bandHeight < THINNEST_STACKED_BAND ? ", in blended colours" : "") +
      (this.most ? `. Bars: ${ROW_ORDERS[measure]}, up to ${formatLength(this.most)} on ${leader.label}.` : ".");
  }

  /** @param {ImageData} image @param {number} x @param {number} top @param {Float64Array} shares @param {number[][]} colours */
  paintCell(image, x, top, shares, colours) {
    const isStacked = this.bandHeight >= THINNEST_STACKED_BAND, lines = this.bandHeight - (isStacked ? 1 : 0);

    for (let line = 0; line < lines; line++) {
      const slice = isStacked ? { begin: 1 - (line + 1) / lines, end: 1 - line / lines } : { begin: 0, end: 1 };
      const at = 4 * ((top + line) * image.width + x);
      let below = 0, red = 0, green = 0, blue = 0, cover = 0;
      for (let kind = 0; kind < shares.length; below += shares[kind++]) {
        const part = overlapOf(below, below + shares[kind], slice);
        red += part * colours[kind][0];
        green += part * colours[kind][1];
        blue += part * colours[kind][2];
        cover += part;
      }
      if (cover) image.data.set([red / cover, green / cover, blue / cover, 255 * cover / lengthOf(slice)], at);
    }
  }

  /** @param {Row[]} inSight */
  draw(inSight) {
    const { labelWidth, plotWidth, view, whole, shown } = this.timeline, { height, bandHeight } = this;
    const pen = prepareCanvas(this.canvas, this.canvas.clientWidth, height + AXIS_HEIGHT);
    const xOf = (time) => labelWidth + plotWidth * (time - whole.begin) / lengthOf(whole);
    const yOf = (row) => height * shown.indexOf(row) / shown.length;

    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.picture, labelWidth, 0, plotWidth, height);
    drawTimeAxis(pen, whole, labelWidth, plotWidth, height);
    pen.fillText("whole run", 0, height + AXIS_HEIGHT / 2, labelWidth - 8);
    this.leaders.forEach((time, index) =>
      pen.fillRect(0, index * bandHeight, (labelWidth - 10) * time / (this.most || 1), Math.max(1, bandHeight * 0.6)));
    if (!inSight.length) return;

    const top = yOf(inSight[0]), bottom = yOf(inSight.at(-1)) + height / shown.length;
    pen.strokeStyle = theme.colours.ink;
    pen.lineWidth = 1.5;
    pen.strokeRect(xOf(view.begin), top + 0.75, Math.max(2, xOf(view.end) - xOf(view.begin) - 1), Math.max(2, bottom - top - 1.5));
  }
}
