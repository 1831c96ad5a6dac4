// The timeline's mouse, fingers and keys.

const LEAST_DRAG = 5; // Pixels.
const REACH = { mouse: 3, touch: 10 }; // How far from a thing, in pixels, it can be selected.
const TIMELINE_KEYS = "← → pan, + − zoom, 0 shows all. Enter selects, and then the arrows go from call to call, " +
  "F frames it and Esc lets go. I sums up the view. / searches.";

/** @param {number} x @param {number} y @param {Arrow} arrow */
function distanceFrom(x, y, { from: [x0, y0], to: [x1, y1] }) {
  const along = clamp(((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1), 0, 1);
  return Math.hypot(x - x0 - along * (x1 - x0), y - y0 - along * (y1 - y0));
}

class TimelineInput {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    const { scroller, canvas, axis } = timeline;

    this.timeline = timeline;
    /** @type {Map<number, { x: number, time: number }>} The pointers that are down, and the time that each holds. */
    this.pointers = new Map();
    /** @type {{ x: number, time: number, selects: boolean, hasMoved: boolean }|null} */
    this.press = null;
    for (const target of [canvas, axis]) {
      target.addEventListener("pointerdown", (event) => this.onPress(event));
      target.addEventListener("pointermove", (event) => this.onMove(event));
      target.addEventListener("pointerup", (event) => this.onRelease(event));
      target.addEventListener("pointercancel", (event) => { this.pointers.delete(event.pointerId); this.press = null; });
      // Or Chromium takes the end of a drag for a fling, and spends the next tap on stopping it.
      target.addEventListener("touchmove", (event) => this.press?.hasMoved && event.cancelable && event.preventDefault(), { passive: false });
    }
    scroller.addEventListener("scroll", () => timeline.onScroll());
    canvas.addEventListener("dblclick", (event) => timeline.zoom(0.25, timeline.timeAt(event)));
    scroller.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.updateTooltip = addTooltip(canvas, (point) => {
      const pick = this.pickAt(point, REACH.mouse);
      return pick && tooltipOf(describePick(timeline, pick));
    });
  }

  /** @param {Point} point @param {number} reach @returns {TimelinePick|null} */
  pickAt(point, reach) {
    const { timeline } = this, [x, below] = offsetIn(timeline.canvas, point), y = below + timeline.scroller.scrollTop;
    if (x < timeline.labelWidth) return null;

    const row = timeline.shown[bisect(timeline.shown.length, (i) => timeline.shown[i].bottom > y)];
    const lane = row?.lanes[Math.floor((y - row.lanesTop) / timeline.laneHeight)];
    const index = lane?.find(timeline.timeAt(point), reach / timeline.scale) ?? -1;
    const arrow = greatest(timeline.arrows, (candidate) => -distanceFrom(x, y, candidate));
    // A message starts within a call, which may be no wider than the arrow.
    const isNarrow = index >= 0 && lengthOf(stretchOf({ lane, index })) * timeline.scale < 4 * reach;
    if (arrow && !isNarrow && distanceFrom(x, y, arrow) <= reach) return { message: arrow.message };
    return index >= 0 ? { lane, index } : null;
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    const { timeline } = this, held = { x: event.clientX, time: timeline.timeAt(event) };
    if (event.button !== 0) return;
    /** @type {Element} */ (event.target).setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, held);
    const selects = event.shiftKey || event.target === timeline.axis || timeline.dragSelects.input.checked;
    this.press = this.pointers.size === 1 ? { ...held, selects, hasMoved: false } : null;
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { timeline, press } = this, held = this.pointers.get(event.pointerId), time = timeline.timeAt(event);
    if (!held) return;
    held.x = event.clientX;
    if (this.pointers.size > 1) return this.pinch();
    if (!press || !(press.hasMoved ||= Math.abs(event.clientX - press.x) >= LEAST_DRAG)) return;
    if (!press.selects) return timeline.pan(press.time - time);
    const [begin, end] = [press.time, time].map((edge) => clamp(edge, timeline.view.begin, timeline.view.end)).sort((a, b) => a - b);
    timeline.interval = { begin, end };
    timeline.redraw();
  }

  // Keeps beneath each of two fingers the time that it first touched.
  pinch() {
    const { timeline } = this, [left, right] = [...this.pointers.values()].sort((a, b) => a.x - b.x);
    if (right.x - left.x < LEAST_DRAG || right.time <= left.time) return;
    const perPixel = (right.time - left.time) / (right.x - left.x);
    const begin = left.time - (left.x - timeline.canvas.getBoundingClientRect().left - timeline.labelWidth) * perPixel;
    timeline.moveTo({ begin, end: begin + timeline.plotWidth * perPixel });
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const { timeline, press } = this;
    this.pointers.delete(event.pointerId);
    this.press = null;
    if (press?.hasMoved && press.selects) timeline.selectInterval(timeline.interval);
    if (!press || press.hasMoved || event.target !== timeline.canvas) return;
    const pick = this.pickAt(event, REACH[event.pointerType] ?? REACH.mouse);
    if (pick) timeline.select(pick);
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    const { timeline } = this;
    if (event.ctrlKey || event.metaKey) timeline.zoom(2 ** clamp(event.deltaY / 150, -1, 1), timeline.timeAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) timeline.pan(event.deltaX / timeline.scale);
    else return;
    event.preventDefault();
  }

  // Selects the slice nearest to `time` in the first of `lanes` that has any.
  /** @param {Lane[]} lanes @param {number} time */
  selectNearest(lanes, time) {
    const lane = lanes.find((candidate) => candidate.slices.count);
    if (lane) this.timeline.goTo({ lane, index: lane.find(time, Infinity) });
  }

  /** @param {SlicePick} pick @param {number} across @param {number} down */
  step({ lane, index }, across, down) {
    const { timeline } = this, lanes = timeline.shown.flatMap((row) => row.lanes), at = lanes.indexOf(lane);
    const { begin, end } = stretchOf({ lane, index });
    const middle = (Math.max(begin, timeline.view.begin) + Math.min(end, timeline.view.end)) / 2;
    if (across) timeline.goTo({ lane, index: clamp(index + across, 0, lane.slices.count - 1) });
    else this.selectNearest(down > 0 ? lanes.slice(at + 1) : lanes.slice(0, at).reverse(), middle);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { timeline } = this, { pick, view } = timeline, stride = lengthOf(view) / 5;
    const inSight = () => timeline.shown.filter((row) => row.lanesTop >= timeline.scroller.scrollTop).flatMap((row) => row.lanes);
    const walks = pick && "lane" in pick && {
      ArrowLeft: () => this.step(pick, -1, 0), ArrowRight: () => this.step(pick, 1, 0),
      ArrowUp: () => this.step(pick, 0, -1), ArrowDown: () => this.step(pick, 0, 1),
    };

    runKey(event, {
      "+": () => timeline.zoom(0.5), "=": () => timeline.zoom(0.5), "-": () => timeline.zoom(2), 0: () => timeline.reset(),
      ArrowLeft: () => timeline.pan(-stride), "Shift+ArrowLeft": () => timeline.pan(-stride),
      ArrowRight: () => timeline.pan(stride), "Shift+ArrowRight": () => timeline.pan(stride),
      Enter: () => (pick ? timeline.details.box.focus() : this.selectNearest(inSight(), (view.begin + view.end) / 2)),
      Escape: () => timeline.select(null),
      f: () => pick && timeline.goTo(pick, true),
      i: () => timeline.selectInterval(view),
      "/": () => timeline.search.input.focus(),
      ...walks,
    });
  }
}
