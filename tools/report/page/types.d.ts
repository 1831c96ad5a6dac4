// The data that render_html.c puts into the page, and what the scripts make of it.

/** Its text, and then its value if that is a number. */
type Cell = [string] | [string, number] | null;

interface Column { key: string | null, heading: string | null, isText: boolean, index: number }

interface Table {
  name: string, title: string, explanation: string | null, layout: "rows" | "record" | "tree" | "list",
  columns: Column[], rows: Cell[][], order: string | null, omitted: number,
}

/** A row of a table: each value by its key, and its text in `shown`. */
interface TableRecord { shown: Record<string, string>, [key: string]: any }

interface FlameNode {
  parent: FlameNode | null, children: FlameNode[], name: string, activity: string, seconds: number,
  record?: TableRecord,
}

interface Matrix { block: number, side: number, cellSize: number, cells: Map<number, { messages: number, bytes: number }> }

interface Metric { name: string, unit: string, isRate: boolean, lines: { label: string, points: string }[] }
interface MetricPoint { time: number, value: number }

/** In nanoseconds. */
interface Stretch { begin: number, end: number }
interface Slice extends Stretch { owner: any, depth: number }
type Lane = Slice[] & { group?: string };

/** Its name, its site and its activity. */
type Place = string[];

/** A thread. The strings without a meaning of their own are packed records in base64. */
interface PackedRow extends Stretch {
  id: string, location: number, label: string, isHelper: boolean, isWorker: boolean, shortest: number,
  calls: string, kernel: string, shares: string | null,
}

interface Row extends Omit<PackedRow, "shares"> {
  lanes: Lane[], callLanes?: Lane[], critical: Slice[], shares: Uint8Array | null,
  top?: number | null, lanesTop?: number, bottom?: number,
}

interface TimelineData extends Stretch {
  rows: PackedRow[], places: Record<string, Place>, kernelNames: string[], charts: Metric[],
  messages: string, critical: string, messageStep: number, omittedRows: number,
  slotsBegin: number, slotLength: number,
}

// Browsers have these, and Debian 12's TypeScript does not know them.
interface Array<T> {
  findLast(test: (item: T) => boolean): T | undefined,
  findLastIndex(test: (item: T) => boolean): number,
}

type FieldReader = (at: number) => number;
type Pen = CanvasRenderingContext2D;
