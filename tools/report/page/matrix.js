// The message matrix as a heat map: senders down, receivers across. Each cell may sum a block of ranks.

const MATRIX_MARGIN = 44;
const WIDEST_MATRIX = 384;

// Both the cells and the scale go by the square root, so that small volumes show.
/** @param {number} root */
function heatColour(root) {
  return `hsl(18, 84%, ${86 - 46 * root}%)`;
}

class Matrix {
  /** @param {MatrixData} data @param {Timeline} timeline */
  constructor(data, timeline) {
    const [messages, bytes] = columnsOf(data.cells, 2);

    this.data = data;
    this.timeline = timeline;
    this.messages = messages;
    this.bytes = bytes;
    this.most = this.bytes.reduce((a, b) => Math.max(a, b), 0);
    this.cellSize = 1;
    this.pick = /** @type {number|null} */ (null);
    this.canvas = element("canvas.matrix", { tabIndex: 0, role: "application", "aria-label": "Bytes sent from each rank to each other. The arrows select." });
    this.details = new Details("Select a cell to see its details.", () => this.select(null));

    const gradient = `linear-gradient(to right, ${heatColour(0)}, ${heatColour(1)})`;
    const scale = element("div.scale.faint", {}, element("i", { style: `background: ${gradient}` }),
      ...[0, 0.25, 1].map((part) => element("span", {}, formatBytes(part * this.most))));
    this.box = element("figure", {}, this.canvas, scale, this.details.box);
    this.listen();
    address.keep(this);
    theme.painters.push(() => this.draw());
  }

  listen() {
    const { side } = this.data, move = (down, across) => this.select(this.pick === null ? 0
      : clamp(Math.floor(this.pick / side) + down, 0, side - 1) * side + clamp(this.pick % side + across, 0, side - 1));

    addTooltip(this.canvas, (point) => (this.cellAt(point) === null ? null : tooltipOf(this.describe(this.cellAt(point)))));
    this.canvas.addEventListener("click", (event) => this.select(this.cellAt(event) ?? this.pick));
    this.canvas.addEventListener("keydown", (event) => runKey(event, {
      ArrowUp: () => move(-1, 0), ArrowDown: () => move(1, 0), ArrowLeft: () => move(0, -1), ArrowRight: () => move(0, 1),
      Enter: () => move(0, 0), Escape: () => this.select(null),
    }));
  }

  /** @param {Point} point */
  cellAt(point) {
    const { side } = this.data, [to, from] = offsetIn(this.canvas, point).map((at) => Math.floor((at - MATRIX_MARGIN) / this.cellSize));
    return Math.min(to, from) >= 0 && Math.max(to, from) < side ? from * side + to : null;
  }

  // The largest of the cell's messages that the timeline has, or -1.
  /** @param {number} cell */
  largestIn(cell) {
    const { messages, rows } = this.timeline.recording, { block, side } = this.data;
    const blockOf = (row) => Math.floor((rows[row].facts.rankPlusOne - 1) / block);
    let largest = -1;
    for (let i = 0; i < messages.count; i++) {
      const isInCell = blockOf(messages.senders[i]) * side + blockOf(messages.receivers[i]) === cell;
      if (isInCell && (largest < 0 || messages.bytes[i] > messages.bytes[largest])) largest = i;
    }
    return largest;
  }

  /** @param {number} cell @returns {Description} */
  describe(cell) {
    const { block, side, ranks } = this.data, count = this.messages[cell], { timeline } = this, largest = () => this.largestIn(cell);
    const nameOf = (index) => (block > 1 ? `ranks ${index * block}-${Math.min(ranks, (index + 1) * block) - 1}` : `rank ${index}`);
    return {
      title: `From ${nameOf(Math.floor(cell / side))} to ${nameOf(cell % side)}`,
      facts: [["Messages", formatCount(count)], ["Volume", formatExactBytes(this.bytes[cell])], ["Mean size", count && formatBytes(this.bytes[cell] / count)]],
      get actions() {
        const message = largest();
        function show() {
          timeline.section.scrollIntoView();
          timeline.scroller.focus({ preventScroll: true });
          timeline.goTo({ message }, true);
        }
        return /** @type {Action[]} */ (message < 0 ? [] : [["Show the largest on the timeline", show]]);
      },
    };
  }

  /** @param {number|null} cell */
  set(cell) {
    this.pick = cell;
    if (cell === null) this.details.clear();
    else this.details.show(this.describe(cell));
    this.draw();
  }

  /** @param {number|null} cell */
  select(cell) {
    this.set(cell);
    address.noteStep("messages");
  }

  draw() {
    const { block, side } = this.data, room = Math.min(WIDEST_MATRIX, this.box.parentElement.clientWidth - MATRIX_MARGIN - 2);
    const cellSize = this.cellSize = Math.min(56, Math.floor(room / side) || room / side), inset = cellSize > 8 ? 1 : 0;
    const offset = (index) => MATRIX_MARGIN + index * cellSize, size = offset(side) + 2, pen = prepareCanvas(this.canvas, size, size);
    const boxOf = (cell) => /** @type {const} */ ([offset(cell % side), offset(Math.floor(cell / side)), cellSize - inset, cellSize - inset]);

    this.canvas.style.width = `${size}px`;
    this.messages.forEach((count, cell) => {
      pen.fillStyle = count ? heatColour(Math.sqrt(this.bytes[cell] / (this.most || 1))) : theme.colours.page;
      pen.fillRect(...boxOf(cell));
    });
    Object.assign(pen, { strokeStyle: theme.colours.ink, lineWidth: 2, fillStyle: theme.colours.faint, textAlign: "center" });
    if (this.pick !== null) pen.strokeRect(...boxOf(this.pick));
    for (let index = 0; index < side; index += Math.ceil(36 / cellSize)) {
      pen.fillText(`${index * block}`, offset(index + 0.5), MATRIX_MARGIN - 10);
      pen.fillText(`${index * block}`, MATRIX_MARGIN - 15, offset(index + 0.5), 28);
    }
    pen.fillText("to rank", offset(side / 2), 10);
    pen.rotate(-Math.PI / 2);
    pen.fillText("from rank", -offset(side / 2), 7);
  }

  save() { return { cell: this.pick === null ? null : String(this.pick) }; }

  /** @param {URLSearchParams} keys */
  load(keys) { this.set(keys.has("cell") && Number(keys.get("cell")) in this.messages ? Number(keys.get("cell")) : null); }
}
