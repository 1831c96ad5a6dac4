// The timeline's section, and the state of its view.

const TALLEST_VIEW = 520;
const SHORTEST_VIEW = 100;
const ROW_GAP = 6;
const MOST_PINNED_ROWS = 8;
const ROW_ORDERS = { compute: "own code", mpi: "MPI", waiting: "waiting", io: "I/O", critical: "critical path" };
const HATCHED = "repeating-linear-gradient(135deg, var(--compute) 0 3px, var(--card) 3px 4px)";

class Timeline {
  /** @param {Recording} recording @param {Metric[]} metrics */
  constructor(recording, metrics) {
    const { begin, end } = recording.data;

    this.recording = recording;
    this.whole = this.view = { begin, end: Math.max(end, begin + SHORTEST_VIEW) };
    this.arrowWord = recording.messages.communicators.includes(0) ? "arrow" : "message"; // Launches on GPUs are arrows too.
    this.defaults = { messages: true, critical: true, helpers: recording.rows.every((row) => row.facts.isHelper) };
    this.shows = { ...this.defaults };
    this.order = ""; // A key of ROW_ORDERS, or by rank.
    this.pick = /** @type {TimelinePick|null} */ (null);
    this.interval = /** @type {Stretch|null} */ (null);
    this.scene = /** @type {Scene|null} */ (null);
    this.matches = /** @type {OwnerSets|null} */ (null);
    this.found = /** @type {SlicePick[]} */ ([]);
    this.shown = /** @type {Row[]} */ ([]);
    this.arrows = /** @type {Arrow[]} */ ([]);
    this.hatching = /** @type {CanvasPattern|null} */ (null);
    this.scrolledTo = 0;

    this.axis = element("canvas.axis", { title: "Drag here to select an interval" });
    this.canvas = element("canvas");
    this.spacer = element("div", {}, this.canvas);
    this.scroller = element("div.lanes", { tabIndex: 0, role: "application", "aria-label": `Timeline. ${TIMELINE_KEYS}` }, this.spacer);
    this.status = element("span.faint", { id: "arrow-count" });
    this.banner = element("div.scene", { hidden: true });
    this.details = new Details("Select a call, a sample or a message to see its details. " +
      "Drag along the axis, or with Shift, to see where an interval's time went.", () => { this.select(null); this.scroller.focus(); });
    this.search = new SearchBox("timeline", (text) => this.find(text), (direction) => this.stepSearch(direction));
    this.dragSelects = checkbox("drag selects", () => {});
    this.toggles = Object.fromEntries(Object.entries({ messages: `${this.arrowWord}s`, critical: "critical path", helpers: "helpers" })
      .map(([key, label]) => [key, checkbox(label, (isOn) => { this.shows[key] = isOn; this.rearrange(); })]));
    this.orders = element("select", { "aria-label": "Order of the rows", onchange: () => { this.order = this.orders.value; this.rearrange(); } },
      ...Object.entries({ "": "rank", ...ROW_ORDERS }).map(([value, label]) => element("option", { value }, `by ${label}`)));
    this.overview = new Overview(this);
    this.charts = metrics.map((metric) => new MetricChart(metric, this));
    this.input = new TimelineInput(this);
    this.section = this.addToPage();
    theme.painters.push(() => { this.overview.paint(); this.draw(); });
  }

  addToPage() {
    const { rows, messages, places, data } = this.recording;
    const activities = Object.keys(ACTIVITIES).filter((key) => key === "compute" || places.some(({ activity }) => activity === key) ||
      rows.some((row) => row.facts.shortest));
    const section = addSection("timeline", "Timeline", "Drag to pan. Zoom with Ctrl and the wheel, two fingers or a double click.", [
      this.search.box, this.orders,
      button("+", () => this.zoom(0.5), "Zoom in"), button("−", () => this.zoom(2), "Zoom out"), button("Reset", () => this.reset()),
    ]);
    const keys = legend([...activityKeys(activities),
      ...(rows.some((row) => row.background === "idle") ? [["var(--idle)", "idle"]] : []),
      ...(data.isAttached || rows.some((row) => row.samples) ? [[HATCHED, "sampled, not exact"]] : []),
      ...(data.kernelNames.length ? [["var(--loss)", "noise"], ["var(--idle)", "asleep or in the kernel"]] : []),
      ["linear-gradient(var(--compute) 70%, var(--ink) 70%)", "critical path"]]);
    const switches = element("div.tools.faint", {}, messages.count ? this.toggles.messages.label : null, this.toggles.critical.label,
      rows.some((row) => row.facts.isHelper) ? this.toggles.helpers.label : null, this.dragSelects.label, this.status);

    section.append(this.banner, this.overview.caption, this.overview.canvas, this.axis, this.scroller, keys, switches,
      element("p.faint.keys", {}, TIMELINE_KEYS), this.details.box, ...this.charts.map((chart) => chart.box));
    const omissions = this.describeOmissions();
    if (omissions) section.append(element("p.faint", { id: "summarised" }, omissions));
    return section;
  }

  describeOmissions() {
    const { messageStep, omittedRows, shortestCritical, deepest } = this.recording.data;
    const shortest = this.recording.rows.reduce((most, row) => Math.max(most, row.facts.shortest), 0);
    const parts = [
      shortest && `on busy threads, the shortest calls (up to ${formatLength(shortest)}) are left out, ` +
        "and a strip above the calls shows how the time was split",
      deepest && `calls nested more than ${deepest} deep are left out`,
      messageStep > 1 && `one ${this.arrowWord} in ${formatCount(messageStep)} is kept`,
      shortestCritical && `the critical path lacks its steps of under ${formatLength(shortestCritical)}`,
      omittedRows && `${formatCount(omittedRows)} threads are left out`,
    ].filter(Boolean);
    return parts.length ? `This timeline is summarised to keep the file small: ${parts.join("; ")}. ` +
      "The tables count everything. For full detail, make a report with --from, --to or --ranks." : null;
  }

  // ---- The rows

  // What the overview's bars show.
  get measure() { return this.order || "compute"; }

  // A process's threads stay together.
  sortedRows() {
    const { order } = this, rows = this.recording.rows.filter((row) => this.shows.helpers || !row.facts.isHelper || this.isMarked(row));
    const sums = new Map();
    if (!order) return rows;
    for (const { facts } of rows) sums.set(facts.process, (sums.get(facts.process) ?? 0) + facts[order]);
    return rows.sort(({ facts: a }, { facts: b }) => sums.get(b.process) - sums.get(a.process) || a.process - b.process || b[order] - a[order]);
  }

  /** @param {Row} row */
  isMarked(row) { return Boolean(this.scene?.rows.has(row)); }

  // Works out where each shown row stands. Among many, those of a finding's scene come first.
  arrange() {
    const rows = this.sortedRows(), lanes = rows.reduce((sum, row) => sum + row.lanes.length + Math.sign(row.facts.shortest), 0);
    let top = 2;

    this.laneHeight = clamp(Math.floor(300 / lanes), 15, 24);
    const pinned = lanes * this.laneHeight + rows.length * CAPTION_HEIGHT > TALLEST_VIEW ? [...this.scene?.rows ?? []].slice(0, MOST_PINNED_ROWS) : [];
    this.shown = [...new Set([...pinned, ...rows])];
    for (const row of this.recording.rows) row.top = null;
    for (const row of this.shown) {
      row.top = top;
      row.lanesTop = top + (this.isMarked(row) ? CAPTION_HEIGHT : 0) + (row.facts.shortest ? this.laneHeight : 0);
      row.bottom = row.lanesTop + row.lanes.length * this.laneHeight;
      top = row.bottom + ROW_GAP;
    }
    this.height = Math.min(top, TALLEST_VIEW);
    this.spacer.style.height = `${top}px`;
    this.canvas.style.height = `${this.height}px`;
    this.overview.paint();
    this.search.update();
  }

  rearrange() {
    this.arrange();
    address.noteStep("timeline");
  }

  /** @param {Lane} lane */
  topOf(lane) { return lane.row.lanesTop + lane.index * this.laneHeight; }

  // The row of a slice, or both of a message.
  /** @param {TimelinePick} pick */
  rowsOf(pick) {
    const { rows, messages } = this.recording;
    return "message" in pick ? [rows[messages.senders[pick.message]], rows[messages.receivers[pick.message]]] : [pick.lane.row];
  }

  /** @param {number} top */
  setScroll(top) {
    this.scroller.scrollTop = top;
    this.scrolledTo = this.scroller.scrollTop;
    this.redraw();
  }

  /** @param {Row} row @param {number} [top] */
  scrollTo(row, top = row.lanesTop) {
    const now = this.scroller.scrollTop;
    if (top < now || top + this.laneHeight > now + this.height) this.setScroll(top - this.height / 3);
  }

  onScroll() {
    if (this.scroller.scrollTop !== this.scrolledTo) address.noteGesture("timeline");
    this.scrolledTo = this.scroller.scrollTop;
    this.redraw();
  }

  // ---- The view

  get width() { return Math.max(this.scroller.clientWidth, 200); }
  get labelWidth() { return this.width < 520 ? 68 : 132; }
  get plotWidth() { return this.width - this.labelWidth; }
  get scale() { return this.plotWidth / lengthOf(this.view); }

  /** @param {number} time */
  xOf(time) { return this.labelWidth + (time - this.view.begin) * this.scale; }

  /** @param {Point} point */
  timeAt(point) { return this.view.begin + (offsetIn(this.canvas, point)[0] - this.labelWidth) / this.scale; }

  // The left edge and the width of a stretch of time, cut to the plot.
  /** @param {Stretch} stretch */
  spanOf({ begin, end }) {
    const left = this.xOf(clamp(begin, this.view.begin, this.view.end));
    return [left, this.xOf(clamp(end, this.view.begin, this.view.end)) - left];
  }

  /** @param {Stretch} wanted */
  setView(wanted) {
    const length = clamp(lengthOf(wanted), SHORTEST_VIEW, lengthOf(this.whole));
    const begin = clamp(wanted.begin, this.whole.begin, this.whole.end - length);
    this.view = { begin, end: begin + length };
    this.redraw();
  }

  /** @param {Stretch} view */
  moveTo(view) {
    this.setView(view);
    address.noteGesture("timeline");
  }

  /** @param {number} factor @param {number} [centre] */
  zoom(factor, centre = (this.view.begin + this.view.end) / 2) {
    factor = Math.max(factor, SHORTEST_VIEW / lengthOf(this.view));
    this.moveTo({ begin: centre - (centre - this.view.begin) * factor, end: centre + (this.view.end - centre) * factor });
  }

  /** @param {number} time */
  pan(time) { this.moveTo({ begin: this.view.begin + time, end: this.view.end + time }); }

  reset() {
    this.setView(this.whole);
    address.noteStep("timeline");
  }

  /** @param {Stretch} stretch */
  frame({ begin, end }) {
    const margin = (end - begin) * 0.75 || lengthOf(this.whole) / 20;
    this.setView({ begin: begin - margin, end: end + margin });
  }

  /** @param {number} time */
  centreOn(time) {
    const half = lengthOf(this.view) / 2;
    if (time < this.view.begin || time > this.view.end) this.setView({ begin: time - half, end: time + half });
  }

  // ---- What is selected

  /** @param {TimelinePick|null} pick @param {Stretch|null} interval */
  setSelection(pick, interval) {
    this.pick = pick;
    this.interval = interval;
    if (pick || interval) this.details.show(pick ? describePick(this, pick) : describeInterval(this, interval));
    else this.details.clear();
    this.redraw();
  }

  /** @param {TimelinePick|null} pick */
  select(pick) {
    this.setSelection(pick, null);
    address.noteStep("timeline");
  }

  /** @param {Stretch} interval */
  selectInterval({ begin, end }) {
    this.setSelection(null, end - begin >= 1 ? { begin: Math.round(begin), end: Math.round(end) } : null);
    address.noteStep("timeline");
  }

  /** @param {MetricChart} chart @param {number} time */
  showValues(chart, time) {
    this.select(null);
    this.details.show({ title: `${chart.metric.name} at ${formatMoment(time)}`, facts: chart.valuesAt(time) });
  }

  // Selects it and brings it into sight, zooming in if it is too small to see.
  /** @param {TimelinePick} pick @param {boolean} [mustFrame] */
  goTo(pick, mustFrame = false) {
    const { messages } = this.recording, [row] = this.rowsOf(pick);
    const times = "message" in pick ? [messages.sent[pick.message], messages.received[pick.message]] : Object.values(stretchOf(pick));
    const stretch = { begin: Math.min(...times), end: Math.max(...times) };

    if (this.rowsOf(pick).some(({ top }) => top === null)) this.showHelpers();
    if (mustFrame || (lengthOf(stretch) && lengthOf(stretch) * this.scale < 2)) this.frame(stretch);
    else if (!overlapOf(stretch.begin, stretch.end + 1, this.view)) this.centreOn(stretch.begin);
    this.scrollTo(row, "lane" in pick ? this.topOf(pick.lane) : row.lanesTop);
    this.select(pick);
  }

  // Goes to what the thread was doing then.
  /** @param {Row} row @param {number} time @param {boolean} [isSend] */
  goToTime(row, time, isSend = false) {
    const sample = row.samples?.find(time, lengthOf(this.view)) ?? -1;
    const pick = row.callAt(time, isSend) ?? (sample >= 0 && { lane: row.samples, index: sample });

    this.centreOn(time);
    if (pick) return this.goTo(pick);
    if (row.top === null) this.showHelpers();
    this.scrollTo(row);
    address.noteStep("timeline");
  }

  showHelpers() {
    this.shows.helpers = this.toggles.helpers.input.checked = true;
    this.arrange();
  }

  // ---- Searching

  /** @param {string} text */
  find(text) {
    const isWanted = ({ name, site }) => name.toLowerCase().includes(text) || site.toLowerCase().includes(text);
    const isNamed = ({ name }) => name.toLowerCase().includes(text);
    const named = text && this.recording.places.some(isNamed);

    // A site is searched only if no name matches, or a function would match all that it calls.
    this.matches = text ? this.recording.ownersWith(named ? isNamed : isWanted) : null;
    this.found = text ? this.recording.slicesWith(this.matches, this.shown, this.whole) : [];
    this.redraw();
    return this.found.length;
  }

  /** @param {number} direction */
  stepSearch(direction) {
    const { found, pick } = this, isSlice = pick && "lane" in pick;
    const current = isSlice ? found.findIndex(({ lane, index }) => lane === pick.lane && index === pick.index) : -1;
    const from = isSlice ? stretchOf(pick).begin : this.view.begin;
    const next = current >= 0 ? current + direction : bisect(found.length, (i) => stretchOf(found[i]).begin >= from) + Math.min(direction, 0);

    if (!found.length) return;
    this.goTo(found[(next + found.length) % found.length]);
    this.search.showPosition((next + found.length) % found.length);
  }

  // ---- The address

  save() {
    const isWhole = lengthOf(this.view) >= lengthOf(this.whole);
    return {
      view: !isWhole || this.scene ? writeStretch(this.view) : null, top: Math.round(this.scroller.scrollTop), order: this.order,
      pick: writePick(this.pick), interval: writeStretch(this.interval), find: this.search.text,
      toggled: Object.keys(this.shows).filter((key) => this.shows[key] !== this.defaults[key]).join("."),
    };
  }

  // After the scene is set, which has a view of its own.
  /** @param {URLSearchParams} keys */
  load(keys) {
    const toggled = (keys.get("toggled") ?? "").split("."), view = parseStretch(keys.get("view"));

    for (const [key, { input }] of Object.entries(this.toggles)) input.checked = this.shows[key] = this.defaults[key] !== toggled.includes(key);
    this.orders.value = this.order = Object.keys(ROW_ORDERS).includes(keys.get("order")) ? keys.get("order") : "";
    this.search.input.value = keys.get("find") ?? "";
    this.arrange();
    if (view || !this.scene?.marks.length) this.setView(view ?? this.whole);
    else this.frame(this.scene);
    this.setScroll(Number(keys.get("top")) || 0);
    this.setSelection(parsePick(this.recording, keys.get("pick")), parseStretch(keys.get("interval")));
    this.draw();
  }

  // ---- Drawing

  redraw() {
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    const frame = new TimelineFrame(this);

    cancelAnimationFrame(this.request);
    this.request = null;
    frame.draw();
    this.arrows = frame.arrows;
    this.overview.draw(frame.rows);
    for (const chart of this.charts) chart.draw();
    this.input.updateTooltip();

    const { messagesInView: all, messagesDrawn: drawn } = frame;
    const status = all > MOST_CLEAR_ARROWS ? `${formatCount(drawn)} of ${formatMany(all, this.arrowWord)} in view drawn. Zoom in to select one.`
      : all ? `${formatMany(all, this.arrowWord)} in view.` : "";
    if (status !== this.status.textContent) this.status.textContent = status;
  }
}
