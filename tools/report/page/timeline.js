// The timeline. Times are nanoseconds; the packed records are those of analyse/timeline.h.

const LABEL_WIDTH = 132;
const AXIS_HEIGHT = 22;
const TALLEST_VIEW = 520;
const MOST_ARROWS = 1500;
const SHORTEST_VIEW = 100;
const SLOT_ACTIVITIES = ["mpi", "sync", "io", "sleep", "other", "unknown"];
const UNNAMED_PLACE = ["(name left out)", "", "compute"];

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/**
 * @template T
 * @param {string} base64 @param {number} recordBytes
 * @param {(at: number, u64: FieldReader, u32: FieldReader, f64: FieldReader) => T} read
 */
function unpack(base64, recordBytes, read) {
  const bytes = bytesOf(base64), view = new DataView(bytes.buffer);
  const u32 = (at) => view.getUint32(at, true);
  const u64 = (at) => u32(at) + u32(at + 4) * 2 ** 32;
  const f64 = (at) => view.getFloat64(at, true);
  return Array.from({ length: bytes.length / recordBytes }, (_, i) => read(i * recordBytes, u64, u32, f64));
}

/** @param {string} base64 @returns {Slice[]} */
function unpackSlices(base64) {
  return unpack(base64, 24, (at, u64, u32) =>
    ({ begin: u64(at), end: u64(at + 8), owner: u32(at + 16), depth: u32(at + 20) }));
}

/** @param {string} base64 @param {Row[]} rows */
function unpackMessages(base64, rows) {
  return unpack(base64, 32, (at, u64, u32) => ({
    sent: u64(at), received: u64(at + 8), sender: rows[u32(at + 24)], receiver: rows[u32(at + 28)],
  }));
}

// Gives each row a lane for each depth of call, in which slices are in time order.
/** @param {PackedRow} row @returns {Row} */
function unpackRow(row) {
  const lanes = [[]];
  for (const slice of unpackSlices(row.calls)) {
    while (lanes.length <= slice.depth) lanes.push([]);
    lanes[slice.depth].push(slice);
  }
  return { ...row, lanes, shares: row.shares ? bytesOf(row.shares) : null, critical: [] };
}

// Gives a row a lane for each group of the kernel's events. Their names join the places.
/** @param {Row} row @param {TimelineData} data @returns {Lane[]} */
function unpackKernelLanes(row, { kernelNames, places }) {
  const lanes = new Map();
  for (const slice of unpackSlices(row.kernel)) {
    const name = kernelNames[slice.owner], [group] = name.split(":");
    const isNoise = group === "irq" || (group === "off CPU" && !name.endsWith("sleeping"));
    slice.owner = `kernel ${slice.owner}`;
    places[slice.owner] = [name, "", isNoise ? "loss" : "idle"];
    if (!lanes.has(group)) lanes.set(group, []);
    lanes.get(group).push(slice);
  }
  return [...lanes.keys()].sort().map((group) => Object.assign(lanes.get(group), { group }));
}

/** @param {Slice[]} slices @param {number} time */
function firstEndingAfter(slices, time) {
  let low = 0, high = slices.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (slices[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Timeline {
  /** @param {TimelineData} data */
  constructor(data) {
    this.data = data;
    this.rows = data.rows.map(unpackRow);
    for (const row of this.rows) {
      row.callLanes = row.lanes.slice();
      row.lanes.push(...unpackKernelLanes(row, data));
    }
    this.messages = unpackMessages(data.messages, this.rows);
    const byLocation = new Map(this.rows.map((row) => [row.location, row]));
    for (const slice of unpackSlices(data.critical)) byLocation.get(slice.owner)?.critical.push(slice);

    this.shades = new Map();
    this.shows = { messages: true, critical: true, helpers: this.rows.every((row) => row.isHelper) };
    this.mark = null;
    this.axis = element("canvas.axis");
    this.canvas = element("canvas");
    this.spacer = element("div", {}, this.canvas);
    this.scroller = element("div.lanes", { tabIndex: 0, ariaLabel: "Timeline" }, this.spacer);
    this.charts = data.charts.map((metric) => new MetricChart(metric, this));
    this.addToPage();
    this.listen();
    this.arrange();
    this.reset();
    this.draw();
  }

  addToPage() {
    const toggle = (key, label) => element("label", {}, element("input", {
      type: "checkbox",
      checked: this.shows[key],
      onchange: (event) => { this.shows[key] = event.target.checked; this.arrange(); },
    }), ` ${label}`);
    const tools = [
      this.messages.length ? toggle("messages", "messages") : null,
      toggle("critical", "critical path"),
      this.rows.some((row) => row.isHelper) ? toggle("helpers", "launchers and helper threads") : null,
      button("+", () => this.zoom(0.5), "Zoom in"),
      button("−", () => this.zoom(2), "Zoom out"),
      button("Reset", () => this.reset()),
    ];
    const kernelKeys = this.data.kernelNames.length ? [["loss", "noise"], ["idle", "asleep or in the kernel"]] : [];
    const keys = legend([...Object.entries(ACTIVITIES), ...kernelKeys, ["ink", "critical path (line)"]]);
    const section = addSection("timeline", "Timeline",
      "Drag to pan. Zoom with Ctrl and the wheel, a double click, or Shift and a drag.", tools);
    section.append(this.axis, this.scroller, keys, ...this.charts.map((chart) => chart.canvas));
    const omissions = this.describeOmissions();
    if (omissions) section.append(element("p.faint", { id: "summarised" }, omissions));
  }

  describeOmissions() {
    const { messageStep, omittedRows } = this.data;
    const shortest = this.rows.reduce((most, row) => Math.max(most, row.shortest), 0);
    const parts = [
      shortest && `on busy threads, the shortest calls (up to ${formatSeconds(shortest / 1e9)}) are left out, ` +
        "and a strip above the calls shows how the time was split",
      messageStep > 1 && `one message in ${formatCount(messageStep)} is drawn`,
      omittedRows && `${formatCount(omittedRows)} threads are left out`,
    ].filter(Boolean);
    return parts.length ? `This timeline is summarised to keep the file small: ${parts.join("; ")}. ` +
      "The tables count everything. For full detail, make a report with --from, --to or --ranks." : null;
  }

  // Works out where each shown row stands.
  arrange() {
    this.shown = this.rows.filter((row) => this.shows.helpers || !row.isHelper);
    const lanes = this.shown.reduce((sum, row) => sum + row.lanes.length + (row.shares ? 1 : 0), 0);
    this.laneHeight = Math.max(13, Math.min(24, Math.floor(280 / lanes)));
    const gap = this.laneHeight > 13 ? 12 : 6;
    let top = 4;
    for (const row of this.rows) row.top = null;
    for (const row of this.shown) {
      row.top = top;
      row.lanesTop = top + (row.shares ? this.laneHeight : 0);
      row.bottom = row.lanesTop + row.lanes.length * this.laneHeight;
      top = row.bottom + gap;
    }
    this.height = Math.min(top, TALLEST_VIEW);
    this.spacer.style.height = `${top}px`;
    this.redraw();
  }

  // ---- The view

  get width() { return Math.max(this.scroller.clientWidth, LABEL_WIDTH + 1); }
  get scale() { return this.plotWidth / (this.end - this.begin); }
  /** @param {number} time */
  xOf(time) { return LABEL_WIDTH + (time - this.begin) * this.scale; }
  /** @param {MouseEvent} event */
  timeAt(event) {
    return this.begin + (event.clientX - this.canvas.getBoundingClientRect().left - LABEL_WIDTH) / this.scale;
  }

  /** @param {number} begin @param {number} end */
  setView(begin, end) {
    const whole = Math.max(this.data.end - this.data.begin, SHORTEST_VIEW);
    const length = Math.min(whole, Math.max(SHORTEST_VIEW, end - begin));
    this.begin = Math.max(this.data.begin, Math.min(begin, this.data.begin + whole - length));
    this.end = this.begin + length;
    this.redraw();
  }

  reset() {
    this.mark = null;
    this.setView(this.data.begin, this.data.end);
  }

  /** @param {number} factor @param {number} [centre] */
  zoom(factor, centre = (this.begin + this.end) / 2) {
    factor = Math.max(factor, SHORTEST_VIEW / (this.end - this.begin));
    this.setView(centre - (centre - this.begin) * factor, centre + (this.end - centre) * factor);
  }

  /** @param {number} time */
  pan(time) { this.setView(this.begin + time, this.end + time); }

  // Frames and marks a stretch of the thread whose location has the given id.
  /** @param {Stretch & { id: string }} moment */
  reveal({ begin, end, id }) {
    const row = this.rows.find((candidate) => candidate.id === id);
    const margin = (end - begin) * 1.5 || (this.data.end - this.data.begin) / 20;
    this.mark = { begin, end, row };
    this.setView(begin - margin, end + margin);
    if (row && row.top !== null) this.scroller.scrollTop = row.top - this.height / 3;
    document.getElementById("timeline").scrollIntoView({ block: "nearest" });
  }

  // The longest call whose [name, site, activity] passes `isWanted`, as { begin, end, id }; or null.
  /** @param {(place: Place) => boolean} isWanted */
  findLongest(isWanted) {
    const places = Object.entries(this.data.places);
    const owners = new Set(places.filter(([, place]) => isWanted(place)).map(([index]) => Number(index)));
    let longest = null;
    for (const row of owners.size ? this.shown : [])
      for (const { begin, end, owner } of row.lanes.flat())
        if (owners.has(owner) && (!longest || end - begin > longest.end - longest.begin))
          longest = { begin, end, id: row.id };
    return longest;
  }

  listen() {
    const { scroller, canvas } = this;
    scroller.addEventListener("scroll", () => this.redraw());
    scroller.addEventListener("dblclick", (event) => this.zoom(0.25, this.timeAt(event)));
    scroller.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    scroller.addEventListener("keydown", (event) => this.onKey(event));
    canvas.addEventListener("pointerdown", (event) => this.onPress(event));
    addTooltip(canvas, (event) => (event.buttons ? null : this.describe(event)));
    addEventListener("resize", () => this.redraw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (event.ctrlKey || event.metaKey) this.zoom(2 ** Math.max(-1, Math.min(1, event.deltaY / 150)), this.timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.scale);
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const step = (this.end - this.begin) / 5;
    const action = {
      "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2), 0: () => this.reset(),
      ArrowLeft: () => this.pan(-step), ArrowRight: () => this.pan(step),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    action();
    event.preventDefault();
  }

  /** @param {PointerEvent} press */
  onPress(press) {
    const grabbed = this.timeAt(press);
    if (press.button !== 0) return;
    this.canvas.setPointerCapture(press.pointerId);
    this.canvas.onpointermove = (event) => {
      const time = this.timeAt(event);
      if (press.shiftKey) this.mark = { begin: Math.min(grabbed, time), end: Math.max(grabbed, time), isDragged: true };
      this.pan(press.shiftKey ? 0 : grabbed - time);
    };
    this.canvas.onlostpointercapture = () => {
      this.canvas.onpointermove = null;
      if (!this.mark?.isDragged) return;
      this.setView(this.mark.begin, this.mark.end);
      this.mark = null;
    };
  }

  /** @param {Slice} slice */
  placeOf(slice) { return this.data.places[slice.owner] ?? UNNAMED_PLACE; }

  /** @param {PointerEvent} event */
  describe(event) {
    const y = event.offsetY + this.scroller.scrollTop, time = this.timeAt(event);
    const row = this.shown.find((candidate) => y >= candidate.top && y < candidate.bottom);
    if (!row) return null;
    if (event.offsetX < LABEL_WIDTH) return [row.label];

    const lane = row.lanes[Math.floor((y - row.lanesTop) / this.laneHeight)] ?? [];
    const slack = 1 / this.scale;
    const slice = lane[firstEndingAfter(lane, time - slack)];
    if (!slice || slice.begin > time + slack) return null;
    const [name, site] = this.placeOf(slice);
    return [name, site !== name && site,
      `${formatSeconds((slice.end - slice.begin) / 1e9)} on ${row.label}, from ${(slice.begin / 1e9).toFixed(6)} s`];
  }

  // ---- Drawing

  redraw() {
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    const width = this.width, scroll = this.scroller.scrollTop;
    const context = prepareCanvas(this.canvas, width, this.height);
    const visible = this.shown.filter((row) => row.bottom + 6 >= scroll && row.top <= scroll + this.height);

    this.frame = null;
    this.plotWidth = width - LABEL_WIDTH;
    this.colours = Object.fromEntries(["ink", "faint", "line", "card", "loss", "idle", ...Object.keys(ACTIVITIES)]
      .map((name) => [name, themeColour(name)]));
    this.drawAxis(context, width);
    for (const chart of this.charts) chart.draw();
    context.translate(0, -scroll);
    for (const row of visible) this.drawRow(context, row);
    if (this.shows.messages) this.drawMessages(context);
    if (this.mark) this.drawMark(context, scroll);

    context.fillStyle = this.colours.card;
    context.fillRect(0, scroll, LABEL_WIDTH, this.height);
    context.fillStyle = this.colours.ink;
    for (const row of visible) context.fillText(row.label, 0, row.top + this.laneHeight / 2, LABEL_WIDTH - 8);
    context.fillStyle = this.colours.faint;
    for (const row of visible)
      row.lanes.forEach(({ group }, depth) =>
        group && context.fillText(group, 12, row.lanesTop + (depth + 0.5) * this.laneHeight, LABEL_WIDTH - 20));
  }

  /** @param {Pen} grid @param {number} width */
  drawAxis(grid, width) {
    const context = prepareCanvas(this.axis, this.axis.clientWidth, AXIS_HEIGHT);
    const rough = 130 / this.scale, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
    const [unit, size] = this.end < 1e9 ? ["ms", 1e6] : ["s", 1e9];
    const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));

    context.fillStyle = this.colours.faint;
    grid.fillStyle = this.colours.line;
    context.fillText(`${formatSeconds((this.end - this.begin) / 1e9)} shown`, 0, AXIS_HEIGHT / 2);
    for (let tick = Math.ceil(this.begin / step); this.xOf(tick * step) < width - 40; tick++) {
      context.fillText(`${(tick * step / size).toFixed(decimals)} ${unit}`, this.xOf(tick * step), AXIS_HEIGHT / 2);
      grid.fillRect(Math.round(this.xOf(tick * step)), 0, 1, this.height);
    }
  }

  // The left edge and the width of a stretch of time, cut to the plot.
  /** @param {Stretch} stretch */
  spanOf({ begin, end }) {
    const left = this.xOf(Math.max(begin, this.begin));
    return [left, Math.max(0, this.xOf(Math.min(end, this.end)) - left)];
  }

  /** @param {Pen} context @param {Row} row */
  drawRow(context, row) {
    const [left, width] = this.spanOf(row);
    context.fillStyle = row.isWorker || row.isHelper ? this.colours.idle : this.colours.compute;
    context.globalAlpha = 0.45;
    context.fillRect(left, row.top, width, this.laneHeight - 1);
    context.globalAlpha = 1;
    if (row.shares) this.drawShares(context, row);
    row.lanes.forEach((lane, depth) => this.drawLane(context, lane, row.lanesTop + depth * this.laneHeight));

    context.fillStyle = this.colours.ink;
    for (const slice of this.shows.critical ? row.critical : []) {
      const [x, length] = this.spanOf(slice);
      context.fillRect(x, row.bottom + 1, length, 2);
    }
  }

  // `columns[activity][x]` is how much of pixel column x that activity fills.
  /** @param {Pen} context @param {Record<string, Float32Array>} columns @param {number} top */
  drawColumns(context, columns, top) {
    const height = this.laneHeight - 1, filled = new Float32Array(this.plotWidth);
    for (const [activity, column] of Object.entries(columns)) {
      context.fillStyle = this.colours[activity];
      for (let x = 0; x < filled.length; x++) {
        if (!column[x]) continue;
        const part = Math.max(1, Math.min(column[x], 1) * height);
        filled[x] = Math.min(height, filled[x] + part);
        context.fillRect(LABEL_WIDTH + x, top + height - filled[x], 1, part);
      }
    }
  }

  /** @param {Pen} context @param {Row} row */
  drawShares(context, row) {
    const { slotsBegin, slotLength } = this.data, kinds = SLOT_ACTIVITIES.length;
    const slotAt = (x) => Math.floor((this.begin + x / this.scale - slotsBegin) / slotLength);
    const columns = Object.fromEntries(SLOT_ACTIVITIES.map((name) => [name, new Float32Array(this.plotWidth)]));
    for (let x = 0; x < this.plotWidth; x++) {
      const first = slotAt(x), count = Math.max(1, slotAt(x + 1) - first);
      SLOT_ACTIVITIES.forEach((name, kind) => {
        for (let slot = first; slot < first + count; slot++)
          columns[name][x] += (row.shares[slot * kinds + kind] ?? 0) / 255 / count;
      });
    }
    this.drawColumns(context, columns, row.top);
  }

  // Calls narrower than a pixel add up to a bar, so that many short ones do not look like one long.
  /** @param {Pen} context @param {Lane} lane @param {number} top */
  drawLane(context, lane, top) {
    const columns = /** @type {Record<string, Float32Array>} */ ({});
    for (let i = firstEndingAfter(lane, this.begin); i < lane.length && lane[i].begin <= this.end; i++) {
      const [left, width] = this.spanOf(lane[i]);
      const [name, , activity] = this.placeOf(lane[i]);
      if (width < 1) {
        (columns[activity] ??= new Float32Array(this.plotWidth))[Math.floor(left) - LABEL_WIDTH] += width + 1e-6;
        continue;
      }
      if (!this.shades.has(lane[i].owner)) this.shades.set(lane[i].owner, shadeOf(activity, name));
      context.fillStyle = this.shades.get(lane[i].owner);
      context.fillRect(left, top, width > 4 ? width - 0.7 : width, this.laneHeight - 1);
      if (width > 36) this.drawName(context, name, left, width, top);
    }
    this.drawColumns(context, columns, top);
  }

  /** @param {Pen} context @param {string} name @param {number} left @param {number} width @param {number} top */
  drawName(context, name, left, width, top) {
    const fits = Math.floor(name.length * (width - 10) / context.measureText(name).width);
    context.fillStyle = "#141a24";
    context.fillText(fits < name.length ? `${name.slice(0, Math.max(1, fits - 2))}…` : name,
      left + 4, top + this.laneHeight / 2, width - 6);
  }

  // The middle of the innermost call that is open at `time`.
  /** @param {Row} row @param {number} time @returns {[number, number]} */
  pointOf(row, time) {
    const depth = row.callLanes.findLastIndex((lane) => lane[firstEndingAfter(lane, time)]?.begin <= time);
    return [this.xOf(time), row.lanesTop + (Math.max(depth, 0) + 0.5) * this.laneHeight];
  }

  /** @param {Pen} context */
  drawMessages(context) {
    const inView = this.messages.filter(({ sent, received, sender, receiver }) =>
      received >= this.begin && sent <= this.end && sender.top !== null && receiver.top !== null);
    const step = Math.ceil(inView.length / MOST_ARROWS) | 1, hasHeads = inView.length <= 300;

    context.strokeStyle = context.fillStyle = this.colours.ink;
    context.globalAlpha = hasHeads ? 0.6 : 0.1;
    for (let i = 0; i < inView.length; i += step) {
      const { sent, received, sender, receiver } = inView[i];
      const from = this.pointOf(sender, sent), to = this.pointOf(receiver, received);
      const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
      context.beginPath();
      context.moveTo(...from);
      context.lineTo(...to);
      context.stroke();
      if (!hasHeads) continue;
      context.beginPath();
      context.moveTo(...to);
      for (const side of [-0.4, 0.4])
        context.lineTo(to[0] - 7 * Math.cos(angle + side), to[1] - 7 * Math.sin(angle + side));
      context.fill();
    }
    context.globalAlpha = 1;
  }

  /** @param {Pen} context @param {number} scroll */
  drawMark(context, scroll) {
    const [left, width] = this.spanOf(this.mark), { row } = this.mark;
    context.fillStyle = context.strokeStyle = this.colours.loss;
    context.globalAlpha = 0.08;
    context.fillRect(left, scroll, width, this.height);
    context.globalAlpha = 1;
    context.lineWidth = 2;
    if (width && row && row.top !== null) context.strokeRect(left, row.top - 1, width, row.bottom - row.top + 1);
  }
}
