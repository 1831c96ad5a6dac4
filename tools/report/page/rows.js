// What the timeline shows, apart from how. Times are nanoseconds. Most is unpacked at first use.

const SLOT_ACTIVITIES = ["compute", "mpi", "sync", "io", "sleep", "gpu", "other", "unknown"];
const ROW_NUMBERS = ["id", "process", "rankPlusOne", "isHelper", "isWorker", "begin", "end", "shortest",
  "compute", "mpi", "io", "waiting", "critical"];

/** @param {[string, string, string, boolean]} packed @returns {Place} */
function makePlace([name, site, activity, isSampled]) {
  return { name, site, activity, isSampled, short: shortName(name), shade: shadeOf(activity, name) };
}

// Slices that follow each other: the calls at one depth, the samples, or a group of kernel events.
class Lane {
  /** @param {Row} row @param {"call"|"sample"|"kernel"} kind @param {() => Slices} unpack @param {string} [label] */
  constructor(row, kind, unpack, label = "") {
    this.row = row;
    this.kind = kind;
    this.unpack = unpack;
    this.label = label;
    this.index = row.lanes.length;
    this.unpacked = /** @type {Slices|null} */ (null);
  }

  /** @returns {Slices} */
  get slices() { return (this.unpacked ??= this.unpack()); }

  // By a slice's owner. A sample goes by the program's own function in its stack.
  /** @returns {Place[]} */
  get places() {
    const { places, nodePlaces, kernelPlaces } = this.row.recording;
    return { call: places, sample: nodePlaces, kernel: kernelPlaces }[this.kind];
  }

  /** @param {number} index */
  placeAt(index) { return this.places[this.slices.owners[index]]; }

  // The slice that holds `time`, or else the nearest within `slack`; or -1.
  /** @param {number} time @param {number} [slack] */
  find(time, slack = 0) {
    const { count, begins, ends } = this.slices, next = firstEndingFrom(this.slices, time);
    const ahead = next < count ? Math.max(0, begins[next] - time) : Infinity;
    const behind = next ? time - ends[next - 1] : Infinity;
    const distance = Math.min(ahead, behind);
    if (distance > slack || distance === Infinity) return -1;
    return ahead <= behind ? next : next - 1;
  }
}

class Row {
  /** @param {Recording} recording @param {PackedRow} packed @param {number} index */
  constructor(recording, [label, numbers, calls, samples, waits, kernel, shares], index) {
    const values = numbersOf(numbers);

    this.recording = recording;
    this.label = label;
    this.index = index;
    this.packed = { waits, shares };
    this.unpackedWaits = /** @type {Slices|null} */ (null);
    this.facts = Object.fromEntries(ROW_NUMBERS.map((name, at) => [name, values[at]]));
    /** @type {Lane[]} */
    this.lanes = [];
    for (const lane of calls) this.lanes.push(new Lane(this, "call", () => slicesOf(lane)));
    this.callLanes = this.lanes.slice();
    this.samples = samples ? new Lane(this, "sample", () => slicesOf(samples), "samples") : null;
    if (this.samples) this.lanes.push(this.samples);
    if (kernel) this.addKernelLanes(slicesOf(kernel));
    // Where it is drawn: see Timeline.arrange(). The first is null while it is hidden.
    this.top = /** @type {number|null} */ (null);
    this.lanesTop = this.bottom = 0;
  }

  /** @param {Slices} all */
  addKernelLanes(all) {
    const groupOf = (i) => this.recording.kernelPlaces[all.owners[i]].name.split(":")[0];
    for (const group of new Set(Array.from(all.owners, (_, i) => groupOf(i)).sort())) {
      const [begins, ends, owners, details] = [all.begins, all.ends, all.owners, all.details]
        .map((column) => column.filter((_, i) => groupOf(i) === group));
      this.lanes.push(new Lane(this, "kernel", () => ({ count: ends.length, begins, ends, owners, details }), group));
    }
  }

  // What its time outside all calls is.
  get background() { return this.facts.isWorker || this.facts.isHelper ? "idle" : "compute"; }

  /** @returns {Slices} */
  get waits() { return (this.unpackedWaits ??= slicesOf(this.packed.waits)); }

  // For each slot of time, the part of it in each of SLOT_ACTIVITIES.
  /** @returns {Float32Array} */
  get shares() {
    if (this.unpackedShares) return this.unpackedShares;
    const numbers = numbersOf(this.packed.shares), kinds = SLOT_ACTIVITIES.length;
    const shares = new Float32Array(this.recording.data.slotCount * kinds);
    for (let at = 0, slot = 0; at < numbers.length; slot++) {
      const present = numbers[at++];
      for (let kind = 0; kind < kinds; kind++)
        if (present >> kind & 1) shares[slot * kinds + kind] = numbers[at++] / 255;
    }
    return (this.unpackedShares = shares);
  }

  // Adds to `times` its time in each of SLOT_ACTIVITIES, as far as the slots tell.
  /** @param {number} begin @param {number} end @param {number[]|Float64Array} times */
  addSlotTimes(begin, end, times) {
    const { slotsBegin, slotLength, slotCount } = this.recording.data, { shares } = this, kinds = SLOT_ACTIVITIES.length;
    const last = Math.min(slotCount - 1, Math.floor((end - slotsBegin) / slotLength));
    for (let slot = Math.max(0, Math.floor((begin - slotsBegin) / slotLength)); slot <= last; slot++) {
      const start = slotsBegin + slot * slotLength, overlap = Math.min(end, start + slotLength) - Math.max(begin, start);
      for (let kind = 0; kind < kinds; kind++) times[kind] += overlap * shares[slot * kinds + kind];
    }
  }

  // The innermost call that is open at `time`, or null. Where one ends just as the next starts, a send
  // is of the later, and all else of the earlier.
  /** @param {number} time @param {boolean} [isSend] @returns {SlicePick|null} */
  callAt(time, isSend = false) {
    const lane = this.callLanes.findLast((candidate) => candidate.find(time) >= 0), index = lane?.find(time);
    return lane ? { lane, index: isSend && lane.slices.begins[index + 1] === time ? index + 1 : index } : null;
  }

  // Its waits that end within the stretch.
  /** @param {Stretch} stretch @returns {Wait[]} */
  waitsIn({ begin, end }) {
    const { count, begins, ends, owners, details } = this.waits, found = [];
    for (let i = firstEndingFrom(this.waits, begin); i < count && ends[i] <= end; i++) {
      found.push({ row: this, begin: begins[i], end: ends[i], cause: this.recording.rows[owners[i]],
        title: this.recording.data.waitTitles[details[i]] });
    }
    return found;
  }
}

class Recording {
  /** @param {TimelineData} data */
  constructor(data) {
    const [parents, ownPlaces, shownPlaces] = columnsOf(data.nodes, 3);

    this.data = data;
    // Places and nodes count from 1.
    this.places = [makePlace(["(name left out)", "", "compute", false]), ...data.places.map(makePlace)];
    this.nodeParents = [0, ...parents];
    this.nodeLeaves = [0, ...ownPlaces].map((place) => this.places[place]);
    this.nodePlaces = [0, ...shownPlaces].map((place) => this.places[place]);
    this.kernelPlaces = data.kernelNames.map((name) => {
      const isNoise = name?.startsWith("irq") || (name?.startsWith("off CPU") && !name.endsWith("sleeping"));
      return makePlace([name ?? "", "", isNoise ? "loss" : "idle", false]);
    });
    this.rows = data.rows.map((packed, index) => new Row(this, packed, index));
    this.messages = messagesOf(data.messages);
    this.critical = slicesOf(data.critical);
  }

  /** @param {number|null} id */
  rowWithId(id) { return this.rows.find((row) => row.facts.id === id) ?? null; }

  // The innermost first.
  /** @param {number} node */
  stackOf(node) {
    const stack = [];
    for (; node; node = this.nodeParents[node]) stack.push(this.nodeLeaves[node]);
    return stack;
  }

  // For each kind of lane, whether a slice of each owner has a place that passes `isWanted`.
  /** @param {(place: Place) => boolean} isWanted @returns {OwnerSets} */
  ownersWith(isWanted) {
    const wanted = new Set(this.places.filter(isWanted)), sample = [false];
    for (let node = 1; node < this.nodeLeaves.length; node++)
      sample.push(wanted.has(this.nodeLeaves[node]) || sample[this.nodeParents[node]]);
    return { call: this.places.map((place) => wanted.has(place)), sample, kernel: this.kernelPlaces.map(isWanted) };
  }

  // All such slices of `rows` within the stretch, in order of time.
  /** @param {OwnerSets} owners @param {Row[]} rows @param {Stretch} stretch @returns {SlicePick[]} */
  slicesWith(owners, rows, { begin, end }) {
    const found = [];
    for (const lane of rows.flatMap((row) => row.lanes)) {
      const wanted = owners[lane.kind], { slices } = lane;
      for (let index = firstEndingFrom(slices, begin); index < slices.count && slices.begins[index] <= end; index++)
        if (wanted[slices.owners[index]]) found.push({ lane, index });
    }
    return found.sort((a, b) => a.lane.slices.begins[a.index] - b.lane.slices.begins[b.index]);
  }
}

/** @param {SlicePick} pick @returns {Stretch} */
function stretchOf({ lane, index }) {
  return { begin: lane.slices.begins[index], end: lane.slices.ends[index] };
}

/** @param {Stretch} stretch */
function lengthOf({ begin, end }) {
  return end - begin;
}

/** @param {number} begin @param {number} end @param {Stretch} stretch */
function overlapOf(begin, end, stretch) {
  return Math.max(0, Math.min(end, stretch.end) - Math.max(begin, stretch.begin));
}

// The item that measures most; null if there is none.
/** @type {<T>(items: T[], measure: (item: NoInference<T>) => number) => T|null} */
function greatest(items, measure) {
  return items.reduce((best, item) => (best === null || measure(item) > measure(best) ? item : best), null);
}
