// Draws one frame of the timeline.

const AXIS_HEIGHT = 22;
const CRITICAL_HEIGHT = 3; // At the foot of a row's first bar.
const CAPTION_HEIGHT = 20;
const MOST_ARROWS = 2000;
const MOST_CLEAR_ARROWS = 300; // Up to here they have heads, and can be selected.
const MOST_JOINED_STEPS = 60; // Of the critical path.
const DIMMED = 0.22;

// Writes the times of `view` along the top of `pen`, and returns where the ticks are.
/** @param {Pen} pen @param {Stretch} view @param {number} left @param {number} width @param {number} top */
function drawTimeAxis(pen, view, left, width, top) {
  const scale = width / lengthOf(view), step = Math.max(1, roundStep(120 / scale));
  const [unit, size] = view.end < 1e9 ? ["ms", 1e6] : ["s", 1e9];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)), ticks = [];

  pen.fillStyle = theme.colours.faint;
  for (let tick = Math.ceil(view.begin / step); tick * step <= view.end; tick++) {
    const x = left + (tick * step - view.begin) * scale, label = `${(tick * step / size).toFixed(decimals)} ${unit}`;
    ticks.push(x);
    pen.fillRect(Math.round(x), top + 4, 1, AXIS_HEIGHT - 6);
    if (x + 4 + label.length * CHARACTER_WIDTH <= left + width) pen.fillText(label, x + 4, top + AXIS_HEIGHT / 2);
  }
  return ticks;
}

/** @param {Pen} pen @param {number[]} from @param {number[]} to @param {number} head */
function drawArrow(pen, [x0, y0], [x1, y1], head) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  pen.stroke();
  if (!head) return;
  pen.beginPath();
  pen.moveTo(x1, y1);
  for (const side of [-0.4, 0.4]) pen.lineTo(x1 - head * Math.cos(angle + side), y1 - head * Math.sin(angle + side));
  pen.fill();
}

// Stripes, which mark what is known from samples alone.
/** @param {Pen} pen */
function makeHatching(pen) {
  const tile = element("canvas", { width: 6, height: 6 }), stripes = tile.getContext("2d");
  stripes.fillStyle = "#ffffff70";
  for (let i = 0; i < 6; i++) stripes.fillRect(i, 5 - i, 1, 1);
  return pen.createPattern(tile, "repeat");
}

class TimelineFrame {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.pen = prepareCanvas(timeline.canvas, timeline.width, timeline.height);
    this.top = timeline.scroller.scrollTop;
    this.bottom = this.top + timeline.height;
    this.rows = timeline.shown.filter((row) => row.bottom >= this.top && row.top <= this.bottom);
    this.barHeight = timeline.laneHeight - 1;
    /** @type {Arrow[]} */
    this.arrows = [];
    this.messagesInView = this.messagesDrawn = 0;
  }

  draw() {
    const { pen, timeline } = this;

    this.drawAxis();
    pen.translate(0, -this.top);
    for (const row of this.rows) this.drawRow(row);
    if (timeline.shows.critical) this.drawCriticalPath();
    if (timeline.shows.messages) this.drawMessages();
    if (timeline.interval) this.drawInterval(timeline.interval);
    if (timeline.scene) this.drawScene(timeline.scene);
    if (timeline.pick) this.drawPick(timeline.pick);
    this.drawLabels();
  }

  drawAxis() {
    const { timeline } = this, { labelWidth, plotWidth, view } = timeline;
    const pen = prepareCanvas(timeline.axis, timeline.axis.clientWidth, AXIS_HEIGHT);

    if (timeline.interval) {
      const [left, width] = timeline.spanOf(timeline.interval);
      pen.fillStyle = `${theme.colours.link}40`;
      pen.fillRect(left, 0, width, AXIS_HEIGHT);
    }
    this.pen.fillStyle = theme.colours.line;
    for (const x of drawTimeAxis(pen, view, labelWidth, plotWidth, 0)) this.pen.fillRect(Math.round(x), 0, 1, timeline.height);
    pen.fillText(formatLength(lengthOf(view)) + (labelWidth > 100 ? " shown" : ""), 0, AXIS_HEIGHT / 2);
  }

  /** @param {Row} row */
  drawRow(row) {
    const { pen, timeline } = this, [left, width] = timeline.spanOf(/** @type {any} */ (row.facts));

    pen.fillStyle = theme.colours[row.background];
    pen.globalAlpha = timeline.matches ? DIMMED : 0.45;
    pen.fillRect(left, row.lanesTop, width, this.barHeight);
    if (row.facts.shortest) pen.fillRect(left, row.lanesTop - timeline.laneHeight, width, this.barHeight);
    pen.globalAlpha = 1;
    if (row.facts.shortest) this.drawShares(row);
    for (const lane of row.lanes) {
      const top = timeline.topOf(lane);
      if (top + this.barHeight >= this.top && top <= this.bottom) this.drawLane(lane, top);
    }
  }

  // `columns[activity][x]` is how much of pixel column x that activity fills.
  /** @param {Record<string, Float32Array>} columns @param {number} top */
  drawColumns(columns, top) {
    const { pen, barHeight } = this, { plotWidth, labelWidth } = this.timeline, filled = new Uint8Array(plotWidth);
    for (const [activity, column] of Object.entries(columns)) {
      const heightAt = (x) => (column[x] > 0 ? Math.max(1, Math.round(Math.min(column[x], 1) * barHeight)) : 0);
      pen.fillStyle = theme.colours[activity];
      for (let x = 0, end = 1; x < plotWidth; x = end++) {
        const height = heightAt(x), base = filled[x];
        if (!height) continue;
        while (end < plotWidth && filled[end] === base && heightAt(end) === height) end++;
        filled.fill(Math.min(barHeight, base + height), x, end);
        pen.fillRect(labelWidth + x, top + barHeight - filled[x], end - x, height);
      }
    }
  }

  /** @param {Row} row */
  drawShares(row) {
    const { view, plotWidth, scale, laneHeight } = this.timeline, times = new Float64Array(SLOT_ACTIVITIES.length);
    const columns = SLOT_ACTIVITIES.map(() => new Float32Array(plotWidth));
    for (let x = 0; x < plotWidth; x++) {
      row.addSlotTimes(view.begin + x / scale, view.begin + (x + 1) / scale, times.fill(0));
      for (let kind = 0; kind < times.length; kind++) columns[kind][x] = times[kind] * scale;
    }
    this.drawColumns(Object.fromEntries(SLOT_ACTIVITIES.map((name, kind) => [name, columns[kind]])), row.lanesTop - laneHeight);
  }

  // Slices narrower than a pixel add up to a bar, so that many short ones do not look like one long.
  /** @param {Lane} lane @param {number} top */
  drawLane(lane, top) {
    const { pen, timeline } = this, { view, scale, plotWidth, labelWidth } = timeline, { places } = lane;
    const { count, begins, ends, owners } = lane.slices, matches = timeline.matches?.[lane.kind];
    const columns = /** @type {Record<string, Float32Array>} */ ({}), found = new Float32Array(matches ? plotWidth : 0);

    for (let i = firstEndingFrom(lane.slices, view.begin); i < count && begins[i] <= view.end; i++) {
      const place = places[owners[i]], isMatch = matches?.[owners[i]], begin = begins[i];
      // Samples in a row of one function make one bar.
      while (lane.kind === "sample" && i + 1 < count && begins[i + 1] <= view.end && places[owners[i + 1]] === place &&
        matches?.[owners[i + 1]] === isMatch && begins[i + 1] - ends[i] <= (ends[i] - begins[i]) / 2) i++;
      const left = (Math.max(begin, view.begin) - view.begin) * scale;
      const width = (Math.min(ends[i], view.end) - view.begin) * scale - left;

      if (width >= 1) {
        pen.globalAlpha = matches && !isMatch ? DIMMED : 1;
        this.drawBar(lane, place, labelWidth + left, width, top);
      } else if (isMatch) {
        found[Math.floor(left)] = 1;
      } else {
        (columns[place.activity] ??= new Float32Array(plotWidth))[Math.floor(left)] += width + 1e-6;
      }
    }
    pen.globalAlpha = matches ? DIMMED : 1;
    this.drawColumns(columns, top);
    pen.globalAlpha = 1;
    if (matches) this.drawColumns({ link: found }, top);
  }

  /** @param {Lane} lane @param {Place} place @param {number} left @param {number} width @param {number} top */
  drawBar(lane, place, left, width, top) {
    const { pen, timeline } = this, drawn = width > 4 ? width - 0.7 : width;

    pen.fillStyle = place.shade;
    pen.fillRect(left, top, drawn, this.barHeight);
    if (width > 4 && (lane.kind === "sample" || timeline.recording.data.isAttached)) {
      pen.fillStyle = timeline.hatching ??= makeHatching(pen);
      pen.fillRect(left, top, drawn, this.barHeight);
    }
    if (width < 30) return;
    pen.fillStyle = DARK_INK;
    pen.fillText(fitLabel(place.short, width - 6), left + 4, top + timeline.laneHeight / 2, width - 6);
  }

  drawCriticalPath() {
    const { pen, timeline } = this, { critical, rows } = timeline.recording, { view } = timeline;
    const first = firstEndingFrom(critical, view.begin), end = bisect(critical.count, (i) => critical.begins[i] > view.end);
    const yOf = (i) => rows[critical.owners[i]].lanesTop + this.barHeight - CRITICAL_HEIGHT;
    const isShown = (i) => rows[critical.owners[i]].top !== null;

    pen.fillStyle = theme.colours.ink;
    for (let i = first; i < end; i++) {
      if (!isShown(i)) continue;
      const [left, width] = timeline.spanOf({ begin: critical.begins[i], end: critical.ends[i] });
      if (yOf(i) >= this.top && yOf(i) <= this.bottom) pen.fillRect(left, yOf(i), width, CRITICAL_HEIGHT);
      if (end - first <= MOST_JOINED_STEPS && i > first && isShown(i - 1) && critical.begins[i] === critical.ends[i - 1])
        pen.fillRect(left - 0.3, Math.min(yOf(i), yOf(i - 1)), 0.6, Math.abs(yOf(i) - yOf(i - 1)));
    }
  }

  // Where a message leaves or arrives: in the middle of the innermost call that is open then.
  /** @param {Row} row @param {number} time */
  pointOf(row, time) {
    const isNear = row.bottom >= this.top && row.top <= this.bottom;
    const lane = (isNear && row.callAt(time)?.lane) || row.lanes[0];
    return [this.timeline.xOf(time), this.timeline.topOf(lane) + this.barHeight / 2];
  }

  /** @param {number} message @returns {Arrow} */
  arrowOf(message) {
    const { messages: { sent, received, senders, receivers }, rows } = this.timeline.recording;
    return { message, from: this.pointOf(rows[senders[message]], sent[message]), to: this.pointOf(rows[receivers[message]], received[message]) };
  }

  drawMessages() {
    const { pen, timeline: { view, recording } } = this, { count, sent, received, senders, receivers } = recording.messages;
    const states = new Uint8Array(recording.rows.length), inView = []; // 1 if a row is shown, and 2 in sight.

    for (const row of this.timeline.shown) states[row.index] = 1;
    for (const row of this.rows) states[row.index] = 2;
    for (let i = 0; i < count && sent[i] <= view.end; i++)
      if (received[i] >= view.begin && states[senders[i]] * states[receivers[i]] > 1) inView.push(i);

    const step = Math.ceil(inView.length / MOST_ARROWS) | 1, isClear = inView.length <= MOST_CLEAR_ARROWS;
    const arrows = inView.filter((_, at) => at % step === 0).map((message) => this.arrowOf(message));
    pen.strokeStyle = pen.fillStyle = theme.colours.ink;
    pen.globalAlpha = clamp(30 / arrows.length, 0.08, 0.6);
    for (const { from, to } of arrows) drawArrow(pen, from, to, isClear ? 6 : 0);
    pen.globalAlpha = 1;
    this.arrows = isClear ? arrows : [];
    this.messagesInView = inView.length;
    this.messagesDrawn = arrows.length;
  }

  /** @param {Stretch} interval */
  drawInterval(interval) {
    const { pen, timeline } = this, [left, width] = timeline.spanOf(interval);
    pen.fillStyle = `${theme.colours.link}22`;
    pen.fillRect(left, this.top, width, timeline.height);
    pen.fillStyle = theme.colours.link;
    for (const time of [interval.begin, interval.end]) pen.fillRect(timeline.xOf(time), this.top, 1, timeline.height);
  }

  /** @param {Scene} scene */
  drawScene({ marks }) {
    const { pen, timeline } = this, middleOf = (row) => (row.lanesTop + row.bottom) / 2;

    for (const mark of marks) {
      const { row, from } = mark, [left, width] = timeline.spanOf(mark);
      if (row.top === null || mark.end < timeline.view.begin || mark.begin > timeline.view.end) continue;
      pen.strokeStyle = pen.fillStyle = mark.isCause ? theme.colours.loss : theme.colours.link;
      pen.lineWidth = 2;
      if (row.bottom >= this.top && row.top <= this.bottom) {
        pen.strokeRect(left, row.lanesTop - 1, Math.max(width, 1), row.bottom - row.lanesTop + 1);
        this.drawCaption(mark.caption, left, row.top + 1);
      }
      pen.strokeStyle = pen.fillStyle = theme.colours.loss;
      if (from && from.top !== null)
        drawArrow(pen, [timeline.xOf(mark.end) + 2, middleOf(from)], [timeline.xOf(mark.end) + 2, middleOf(row)], 10);
    }
    pen.lineWidth = 1;
  }

  // On the colour that the pen has.
  /** @param {string} text @param {number} left @param {number} top */
  drawCaption(text, left, top) {
    const { pen, timeline } = this, width = Math.min(pen.measureText(text).width + 10, timeline.plotWidth);
    const x = Math.min(left - 1, timeline.width - width);
    pen.fillRect(x, top, width, CAPTION_HEIGHT - 2);
    pen.fillStyle = theme.colours.card;
    pen.fillText(text, x + 5, top + CAPTION_HEIGHT / 2 - 1, width - 10);
  }

  /** @param {TimelinePick} pick */
  drawPick(pick) {
    const { pen, timeline } = this;

    pen.strokeStyle = pen.fillStyle = theme.colours.ink;
    pen.lineWidth = 2;
    if ("message" in pick) {
      const { from, to } = this.arrowOf(pick.message);
      pen.lineWidth = 2.5;
      if (timeline.rowsOf(pick).every((row) => row.top !== null)) drawArrow(pen, from, to, 11);
    } else if (pick.lane.row.top !== null) {
      const stretch = stretchOf(pick), [left, width] = timeline.spanOf(stretch);
      if (stretch.end >= timeline.view.begin && stretch.begin <= timeline.view.end)
        pen.strokeRect(left, timeline.topOf(pick.lane), Math.max(width, 1), this.barHeight);
    }
    pen.lineWidth = 1;
  }

  drawLabels() {
    const { pen, timeline } = this, { labelWidth, laneHeight } = timeline;

    pen.clearRect(0, this.top, labelWidth - 1, timeline.height);
    for (const row of this.rows) {
      pen.fillStyle = theme.colours.line;
      pen.fillRect(0, row.bottom + 2, timeline.width, 1);
      pen.fillStyle = theme.colours.ink;
      pen.fillText(row.label, 0, row.lanesTop + (row.facts.shortest ? -0.5 : 0.5) * laneHeight, labelWidth - 8);
      pen.fillStyle = theme.colours.faint;
      if (row.facts.shortest) pen.fillText("longer calls", 10, row.lanesTop + laneHeight / 2, labelWidth - 18);
      for (const lane of row.lanes) pen.fillText(lane.label, 10, timeline.topOf(lane) + laneHeight / 2, labelWidth - 18);
    }
  }
}
