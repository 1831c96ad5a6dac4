// Where the time of an interval went, by function and by rank.

const OUTSIDE_CALLS = { compute: "(own code outside calls)", idle: "(idle)" };

// Exclusive time by place. Samples have not divided the program's own code yet.
/** @param {Row} row @param {Stretch} interval @returns {Map<Place, number>} */
function timesInCalls(row, interval) {
  const name = OUTSIDE_CALLS[row.background];
  const outside = makePlace([name, name, row.background, row.background === "compute"]);
  const times = new Map([[outside, overlapOf(row.facts.begin, row.facts.end, interval)]]);

  for (const lane of row.callLanes) {
    const { count, begins, ends } = lane.slices, above = row.callLanes[lane.index - 1];
    for (let i = firstEndingFrom(lane.slices, interval.begin); i < count && begins[i] <= interval.end; i++) {
      const time = overlapOf(begins[i], ends[i], interval), place = lane.placeAt(i);
      const parent = above ? above.find((begins[i] + ends[i]) / 2) : -1, caller = parent < 0 ? outside : above.placeAt(parent);
      times.set(place, (times.get(place) ?? 0) + time);
      times.set(caller, (times.get(caller) ?? 0) - time);
    }
  }
  return times;
}

/** @param {Map<Place, number>} times @param {(place: Place) => boolean} isWanted */
function sumOf(times, isWanted) {
  return [...times].reduce((sum, [place, time]) => sum + (isWanted(place) ? time : 0), 0);
}

// Calls that were too short for the page are still in the slots. Their time looked like their callers'.
/** @param {Map<Place, number>} times @param {Row} row @param {Stretch} interval */
function addShortCalls(times, row, interval) {
  const inSlots = SLOT_ACTIVITIES.map(() => 0);

  row.addSlotTimes(interval.begin, interval.end, inSlots);
  SLOT_ACTIVITIES.forEach((activity, kind) => {
    // Only a GPU's stream has own code in its slots, and there it looked idle.
    const isCaller = (place) => place.activity === (activity === "compute" ? "idle" : "compute");
    const callers = sumOf(times, isCaller), name = `(short calls: ${ACTIVITIES[activity]})`;
    const missing = Math.min(callers, inSlots[kind] - sumOf(times, (place) => place.activity === activity));
    if (missing <= 0 || activity === "other") return;
    for (const [place, time] of times) if (isCaller(place)) times.set(place, time * (1 - missing / callers));
    times.set(makePlace([name, name, activity, false]), missing);
  });
}

// Shares the time of the program's own code by the weight of its samples. Returns whether it has any.
/** @param {Map<Place, number>} times @param {Lane} samples @param {Stretch} interval */
function divideBySamples(times, samples, interval) {
  const { count, begins, ends, owners } = samples.slices, weights = new Map();

  for (let i = firstEndingFrom(samples.slices, interval.begin); i < count && begins[i] <= interval.end; i++) {
    const place = samples.row.recording.nodeLeaves[owners[i]];
    weights.set(place, (weights.get(place) ?? 0) + overlapOf(begins[i], ends[i], interval));
  }

  const own = sumOf(times, (place) => place.isSampled), weight = sumOf(weights, () => true);
  if (!weight) return false;
  for (const place of times.keys()) if (place.isSampled) times.delete(place);
  for (const [place, part] of weights) times.set(place, (times.get(place) ?? 0) + own * part / weight);
  return true;
}

/** @param {string[]} headings @param {Cell[][]} rows @param {string} order */
function smallTable(headings, rows, order) {
  const columns = headings.map((heading, index) => ({ key: heading, heading, isText: index === 0, index }));
  return new SortableTable({ columns, rows, order }, 8).box;
}

/** @param {Timeline} timeline @param {Stretch} interval @returns {Description} */
function describeInterval(timeline, interval) {
  const rows = timeline.shown.filter((row) => !row.facts.isHelper && overlapOf(row.facts.begin, row.facts.end, interval));
  const byName = new Map(), activities = new Set();
  const timeCell = (time) => /** @type {Cell} */ ([formatLength(time), time / 1e9]);
  let isSampled = false, whole = 0;

  const byRow = rows.map((row) => {
    const times = timesInCalls(row, interval), byActivity = {};
    if (row.facts.shortest) addShortCalls(times, row, interval);
    if (row.samples && divideBySamples(times, row.samples, interval)) isSampled = true;
    for (const [{ name, activity }, time] of times) {
      if (time < 1) continue;
      byName.set(name, (byName.get(name) ?? 0) + time);
      byActivity[activity] = (byActivity[activity] ?? 0) + time;
      activities.add(activity);
      whole += time;
    }
    return byActivity;
  });

  const shown = [...Object.keys(ACTIVITIES), "idle"].filter((activity) => activities.has(activity));
  const functions = [...byName].sort((a, b) => b[1] - a[1])
    .map(([name, time]) => /** @type {Cell[]} */ ([[name], timeCell(time), [formatShare(time / whole), time / whole]]));
  const threads = rows.map((row, at) => /** @type {Cell[]} */ ([[row.label], ...shown.map((activity) => timeCell(byRow[at][activity] ?? 0))]));
  return {
    title: `Interval of ${formatLength(lengthOf(interval))}`,
    facts: [
      ["From", formatMoment(interval.begin)], ["To", formatMoment(interval.end)],
      ["Own code", isSampled && "Its time is shared among functions by their samples."],
      ["Short calls", rows.some((row) => row.facts.shortest) && "Those that the page leaves out are estimated, or are part of their callers."],
    ],
    actions: [["Zoom to it", () => { timeline.setView(interval); address.noteStep("timeline"); }]],
    body: [element("div.beside", {},
      element("div.by-function", {}, smallTable(["function", "exclusive", "share"], functions, "exclusive")),
      element("div.by-rank", {}, smallTable(["rank or thread", ...shown.map((key) => ACTIVITIES[key] ?? key)], threads, "")))],
  };
}
