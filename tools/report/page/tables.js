// Tables that can be sorted and searched. A cell is null, [text] or [text, number].

const FIRST_ROWS = 12;
const MORE_ROWS = 500;

/** @param {Table} table */
function omissionNote(table) {
  return element("p.faint", {},
    `Summarised: ${formatCount(table.omitted)} smaller rows are left out. The CSV and JSON reports have them all.`);
}

/** @param {Cell} a @param {Cell} b */
function compareCells(a, b) {
  if (!a || !b) return Number(!b) - Number(!a);
  return a.length > 1 ? a[1] - b[1] : a[0].localeCompare(b[0], "en", { numeric: true });
}

class SortableTable {
  /** @param {Pick<Table, "columns"|"rows"|"order">} table @param {number} [limit] */
  constructor(table, limit = FIRST_ROWS) {
    this.columns = table.columns.map((column, index) => ({ ...column, index })).filter(({ heading }) => heading);
    this.rows = table.rows.slice();
    this.main = this.sortedBy = this.columns.find(({ key }) => key && key === table.order);
    this.largest = this.main && this.rows.reduce((most, row) => Math.max(most, Math.abs(row[this.main.index]?.[1] ?? 0)), 0);
    this.descending = true;
    this.limit = limit;
    this.search = element("input", {
      type: "search", placeholder: "Search", "aria-label": "Search the table",
      hidden: this.rows.length <= FIRST_ROWS, oninput: () => this.show(),
    });
    this.box = element("div");
    this.show();
  }

  /** @param {Column} column */
  sortBy(column) {
    this.descending = column === this.sortedBy ? !this.descending : !column.isText;
    this.sortedBy = column;
    this.rows.sort((a, b) => compareCells(a[column.index], b[column.index]) * (this.descending ? -1 : 1));
    this.show();
    this.box.querySelector("th[aria-sort] button").focus({ preventScroll: true });
  }

  /** @param {Column} column */
  headerOf(column) {
    const header = element(column.isText ? "th.text" : "th", {}, button(column.heading, () => this.sortBy(column)));
    if (column === this.sortedBy) header.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    return header;
  }

  /** @param {Cell[]} row @param {Column} column */
  cellOf(row, column) {
    const cell = row[column.index], made = element(column.isText ? "td.text" : "td", { "data-heading": column.heading }, cell?.[0] ?? "");
    if (column === this.main && cell && this.largest) {
      made.classList.add("bar");
      made.style.setProperty("--fill", `${100 * Math.abs(cell[1]) / this.largest}%`);
    }
    return made;
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.show();
    this.box.querySelector(".scroller").focus({ preventScroll: true });
  }

  show() {
    const wanted = this.search.value.toLowerCase();
    const rows = this.rows.filter((row) => this.columns.some(({ index }) => row[index]?.[0].toLowerCase().includes(wanted)));
    const lines = rows.slice(0, this.limit).map((row) =>
      element("tr", {}, ...this.columns.map((column) => this.cellOf(row, column))));
    const head = element("thead", {}, element("tr", {}, ...this.columns.map((column) => this.headerOf(column))));
    const more = element("div.more.faint", { hidden: rows.length <= this.limit },
      button("Show more", () => this.showMore()),
      `${formatCount(lines.length)} of ${formatCount(rows.length)} rows`);
    this.box.replaceChildren(element("div.scroller", { tabIndex: -1 }, element("table", {}, head, element("tbody", {}, ...lines))), more);
  }
}

/** @param {Table} table @param {(column: Column & { cell: Cell }) => boolean} [isWanted] */
function figuresOf(table, isWanted = () => true) {
  const figures = table.columns.map((column, index) => ({ ...column, cell: table.rows[0][index] }))
    .filter((column) => column.heading && isWanted(column));
  return element("div.figures", {}, ...figures.map(({ heading, cell }) =>
    element("div", {}, element("b", {}, cell[0]), element("span.faint", {}, heading))));
}

// `picture` may stand beside the rows.
/** @param {Table} table @param {Node|null} [picture] */
function addTable(table, picture = null) {
  const sortable = table.layout === "rows" ? new SortableTable(table) : null;
  const section = addSection(table.name, table.title, table.explanation, sortable ? [sortable.search] : []);

  if (sortable) section.append(element("div.beside", {}, picture, sortable.box));
  else if (table.layout === "record") section.append(figuresOf(table));
  else section.append(element("ul", {}, ...table.rows.map(([cell]) => element("li", {}, cell[0]))));
  if (table.omitted) section.append(omissionNote(table));
}
