// Reads the data that tools/report/html/ puts into the page.

/** @param {string} id */
function readData(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// Each number is in groups of seven bits, the lowest first.
/** @param {string} base64 */
function numbersOf(base64) {
  const bytes = bytesOf(base64), numbers = new Float64Array(bytes.length);
  let count = 0, scale = 1;
  for (let i = 0; i < bytes.length; i++) {
    numbers[count] += (bytes[i] & 127) * scale;
    scale = bytes[i] & 128 ? scale * 128 : 1;
    if (scale === 1) count++;
  }
  return numbers.subarray(0, count);
}

// An array for each of the `width` numbers of a record.
/** @param {string} base64 @param {number} width */
function columnsOf(base64, width) {
  const numbers = numbersOf(base64), count = numbers.length / width;
  return Array.from({ length: width }, (_, field) => {
    const column = new Float64Array(count);
    for (let i = 0; i < count; i++) column[i] = numbers[i * width + field];
    return column;
  });
}

/** @param {string} base64 @returns {Slices} */
function slicesOf(base64) {
  const [ends, begins, owners, details] = columnsOf(base64, 4);
  for (let i = 0; i < ends.length; i++) {
    ends[i] += i ? ends[i - 1] : 0;
    begins[i] = ends[i] - begins[i];
  }
  return { count: ends.length, begins, ends, owners, details };
}

/** @param {Slices} slices @param {number} time */
function firstEndingFrom(slices, time) {
  return bisect(slices.count, (i) => slices.ends[i] >= time);
}

/** @param {string} base64 @returns {Messages} */
function messagesOf(base64) {
  const [sent, received, senders, receivers, bytes, tags, communicators] = columnsOf(base64, 7);
  for (let i = 0; i < sent.length; i++) {
    sent[i] += i ? sent[i - 1] : 0;
    received[i] = sent[i] + (received[i] % 2 ? (1 - received[i]) / 2 : received[i] / 2);
  }
  return { count: sent.length, sent, received, senders, receivers, bytes, tags, communicators };
}

// A table's rows as objects: row.KEY is the value, and row.shown.KEY is its text.
/** @param {Table} table @returns {TableRecord[]} */
function recordsOf(table) {
  return table.rows.map((cells) => {
    const record = { shown: {} };
    table.columns.forEach(({ key }, index) => {
      record[key] = cells[index]?.at(-1) ?? null;
      record.shown[key] = cells[index]?.[0] ?? "";
    });
    return record;
  });
}
