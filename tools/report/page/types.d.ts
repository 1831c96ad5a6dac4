// The data that tools/report/html/ puts into the page, and what the scripts make of it.

/** Its text, and then its value if that is a number. */
type Cell = [string] | [string, number] | null;

interface Column { key: string | null, heading: string | null, isText: boolean, index: number }

interface Table {
  name: string, title: string, explanation: string | null, layout: "rows" | "record" | "tree" | "findings" | "sentences",
  columns: Column[], rows: Cell[][], order: string | null, omitted: number,
}

/** A row of a table: each value by its key, and its text in `shown`. */
interface TableRecord { shown: Record<string, string>, [key: string]: any }

/** Lines of source from `first` on, or else what the problem is. */
interface Excerpt { file: string, line: number, first?: number, lines?: string[], problem?: string }

/** In nanoseconds. */
interface Stretch { begin: number, end: number }

/** Its label, and then in base64: ROW_NUMBERS, its calls by depth, samples, waits, kernel events and slots. */
type PackedRow = [string, string, string[], string, string, string, string];

interface PackedMetric {
  name: string, unit: string, isRate: boolean, owners: number, lines: { label: string, points: string, end: number }[],
}

interface MatrixData { ranks: number, block: number, side: number, cells: string }

interface TimelineData extends Stretch {
  rows: PackedRow[], places: [string, string, string, boolean][], nodes: string,
  messages: string, communicators: string[], critical: string, kernelNames: (string | null)[], waitTitles: string[],
  charts: PackedMetric[], matrix: MatrixData | null, slotsBegin: number, slotLength: number, slotCount: number,
  messageStep: number, omittedRows: number, shortestCritical: number, deepest: number, isAttached: boolean,
}

/** In order of their ends. tools/analyse/profile/timeline.h says what owners and details are. */
interface Slices { count: number, begins: Float64Array, ends: Float64Array, owners: Float64Array, details: Float64Array }

/** In the order in which they were sent. Senders and receivers are rows. */
interface Messages {
  count: number, sent: Float64Array, received: Float64Array, senders: Float64Array, receivers: Float64Array,
  bytes: Float64Array, tags: Float64Array, communicators: Float64Array,
}

/** `isSampled` says that samples divide its own time. */
interface Place { name: string, site: string, activity: string, isSampled: boolean, short: string, shade: string }

interface OwnerSets { call: boolean[], sample: boolean[], kernel: boolean[] }
interface SlicePick { lane: Lane, index: number }
type TimelinePick = SlicePick | { message: number };
interface Wait extends Stretch { row: Row, cause: Row, title: string }
interface Mark extends Stretch { row: Row, caption: string, isCause?: boolean, from?: Row }
interface Scene extends Stretch { marks: Mark[], rows: Set<Row> }
interface Arrow { message: number, from: number[], to: number[] }

interface MetricPoint { time: number, value: number }
interface MetricLine { label: string, points: MetricPoint[], end: number }
interface Metric { name: string, owners: number, lines: MetricLine[], format(value: number): string }
interface PlotLine { label: string, colour: string, valueOf(run: TableRecord): number | null, isIdeal?: boolean }

/** `own` is its exclusive time. */
interface FlameNode {
  parent: FlameNode | null, children: FlameNode[], byName: Map<string, FlameNode>, id: number,
  name: string, activity: string, sites: Set<string>, own: number, seconds: number, calls: number,
}

/** A fact without a value is left out. */
type Fact = [string, string | false | 0 | null];
type Action = [string, () => void];
interface Description { title: string, facts: Fact[], actions?: Action[], body?: Node[] }

/** A part of the page whose state is in the address. */
interface Keeper { save(): Record<string, string | number | null>, load(keys: URLSearchParams): void }

type NoInference<T> = [T][T extends any ? 0 : never];
interface Point { clientX: number, clientY: number }
type Pen = CanvasRenderingContext2D;

// Browsers have these, and Debian 12's TypeScript does not know them.
interface Array<T> {
  findLast(test: (item: T) => boolean): T | undefined,
  findLastIndex(test: (item: T) => boolean): number,
}
