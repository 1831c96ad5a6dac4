// The message matrix as a heat map: senders down, receivers across.

const MATRIX_MARGIN = 44;
const MOST_MATRIX_CELLS = 128;

// With more ranks than cells, each cell sums a block of ranks.
/** @param {TableRecord[]} records @returns {Matrix} */
function buildMatrix(records) {
  const links = records.filter(({ sender, receiver }) => sender !== null && receiver !== null);
  const ranks = 1 + links.reduce((most, link) => Math.max(most, link.sender, link.receiver), 0);
  const block = Math.ceil(ranks / MOST_MATRIX_CELLS), side = Math.ceil(ranks / block);
  const cells = new Map();
  for (const link of links) {
    const index = Math.floor(link.sender / block) * side + Math.floor(link.receiver / block);
    const cell = cells.get(index) ?? { messages: 0, bytes: 0 };
    cells.set(index, { messages: cell.messages + link.messages, bytes: cell.bytes + link.bytes });
  }
  return { block, side, cells, cellSize: Math.min(56, Math.floor(384 / side)) };
}

/** @param {HTMLCanvasElement} canvas @param {Matrix} matrix */
function drawMatrix(canvas, { block, side, cells, cellSize }) {
  const size = MATRIX_MARGIN + side * cellSize, inset = cellSize > 8 ? 1 : 0;
  const context = prepareCanvas(canvas, size, size);
  const most = [...cells.values()].reduce((largest, cell) => Math.max(largest, cell.bytes), 1);
  const offset = (index) => MATRIX_MARGIN + index * cellSize;

  canvas.style.width = `${size}px`;
  context.fillStyle = "#8882";
  context.fillRect(MATRIX_MARGIN, MATRIX_MARGIN, side * cellSize - inset, side * cellSize - inset);
  for (const [index, cell] of cells) {
    context.fillStyle = `hsl(18, 84%, ${86 - 42 * Math.sqrt(cell.bytes / most)}%)`;
    context.fillRect(offset(index % side), offset(Math.floor(index / side)), cellSize - inset, cellSize - inset);
  }

  context.fillStyle = "#7c8798";
  context.textAlign = "center";
  for (let index = 0; index < side; index += Math.ceil(32 / cellSize)) {
    context.fillText(`${index * block}`, offset(index + 0.5), MATRIX_MARGIN - 10);
    context.fillText(`${index * block}`, MATRIX_MARGIN - 15, offset(index + 0.5));
  }
  context.fillText("to rank", offset(side / 2), 10);
  context.rotate(-Math.PI / 2);
  context.fillText("from rank", -offset(side / 2), 7);
}

/** @param {Table} table */
function matrixOf(table) {
  const matrix = buildMatrix(recordsOf(table));
  const { block, side, cells, cellSize } = matrix;
  const canvas = element("canvas", { ariaLabel: "Bytes sent from each rank to each other" });
  const nameOf = (index) => (block > 1 ? `ranks ${index * block}-${(index + 1) * block - 1}` : `rank ${index}`);

  drawMatrix(canvas, matrix);
  addTooltip(canvas, ({ offsetX, offsetY }) => {
    const [to, from] = [offsetX, offsetY].map((at) => Math.floor((at - MATRIX_MARGIN) / cellSize));
    const cell = to >= 0 && to < side ? cells.get(from * side + to) : null;
    return cell ? [`${nameOf(from)} to ${nameOf(to)}`,
      `${formatCount(cell.messages)} messages, ${formatCount(cell.bytes)} bytes`] : null;
  });
  return canvas;
}
