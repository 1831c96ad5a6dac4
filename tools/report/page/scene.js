// The scene of a finding: at its worst moment, the cause, those who wait, and who waits for whom.

const LONGEST_WAY_TO_CAUSE = 64;
const LEAST_PART_OF_WAIT = 0.1; // Of the worst. Shorter ones are no part of the scene.
const HANDOVER = 0.25; // How long after one wait the next of a chain may end, likewise.

/** @param {Wait} wait */
function callOf({ row, end }) {
  const call = row.callAt(end);
  return call && call.lane.placeAt(call.index);
}

/** @param {Wait} wait @returns {Mark} */
function markWait(wait) {
  const place = callOf(wait), where = place?.activity === "compute" || !place ? "" : ` in ${place.short}`;
  return { ...wait, from: wait.cause, caption: `${wait.row.label} waits ${formatLength(lengthOf(wait))}${where} for ${wait.cause.label}` };
}

// The waits that lead from `culprit` to `worst`, the latest first. Only `worst` if none do.
/** @param {Wait} worst @param {Row|null} culprit */
function traceBack(worst, culprit) {
  const chain = [worst];
  while (culprit && chain.at(-1).cause !== culprit) {
    const { cause, end } = chain.at(-1), seen = chain.map(({ row }) => row);
    const earlier = greatest(cause.waitsIn({ begin: end - 2 * lengthOf(worst), end }), lengthOf);
    if (!earlier || seen.includes(earlier.cause) || chain.length > LONGEST_WAY_TO_CAUSE) return [worst];
    chain.push(earlier);
  }
  return chain;
}

// Adds the waits that those of `chain`, or its cause, bring about at the calls that the finding names.
/** @param {Wait[]} chain @param {Recording} recording @param {TableRecord} finding */
function traceOn(chain, recording, finding) {
  const [worst] = chain, first = chain.at(-1), slack = HANDOVER * lengthOf(worst), waits = chain.slice().reverse();
  const words = `${finding.chain} ${finding.text}`, byCause = new Map();
  const released = new Map([[first.cause, first.end], ...waits.map(({ row, end }) => /** @type {[Row, number]} */ ([row, end]))]);

  for (const row of recording.rows) {
    for (const wait of row.waitsIn({ begin: first.end - slack, end: worst.end + 4 * slack })) {
      if (lengthOf(wait) < LEAST_PART_OF_WAIT * lengthOf(worst) || !words.includes(callOf(wait)?.name ?? " idle")) continue;
      if (!byCause.has(wait.cause)) byCause.set(wait.cause, []);
      byCause.get(wait.cause).push(wait);
    }
  }
  for (const [cause, time] of released) {
    for (const wait of byCause.get(cause) ?? []) {
      if (released.has(wait.row) || wait.begin > time || wait.end < time - slack) continue;
      released.set(wait.row, wait.end);
      waits.push(wait);
    }
  }
  return waits;
}

// It lies where the culprit was seen in the function, if that was shortly before the wait ended.
/** @param {Recording} recording @param {TableRecord} finding @param {Row} culprit @param {Stretch} wait @returns {Mark} */
function markCause(recording, finding, culprit, wait) {
  const owners = recording.ownersWith(({ name, site }) => name === finding.cause || site === finding.cause_site);
  const found = recording.slicesWith(owners, [culprit], wait), seen = found.map(stretchOf);
  const earliest = found[0]?.lane.kind === "call" ? wait.begin - lengthOf(wait) : wait.begin;
  const begin = Math.max(seen[0]?.begin ?? 0, earliest);
  const end = Math.min(wait.end, greatest(seen, (stretch) => stretch.end)?.end ?? Infinity);
  const caption = seen.length ? `Cause: ${shortName(finding.cause)} on ${culprit.label}` : `Cause: ${culprit.label} is late`;
  return { row: culprit, begin, end, caption, isCause: true };
}

// A finding about a total has no worst moment of its own, so it gets its longest call.
/** @param {Recording} recording @param {TableRecord} finding @returns {Mark[]} */
function markLongestCall(recording, { kind, site, text }) {
  const owners = recording.ownersWith((place) => place.name === site ||
    (place.site === site && text.includes(place.short) && (kind !== "hot_spot" || place.activity === "compute")));
  const found = recording.slicesWith(owners, recording.rows.filter((row) => !row.facts.isHelper), recording.data);
  const calls = found.filter(({ lane }) => lane.kind === "call");
  const pick = calls.length ? greatest(calls, (call) => lengthOf(stretchOf(call))) : found[found.length >> 1];
  if (!pick) return [];

  const { row } = pick.lane, stretch = stretchOf(pick);
  const caption = calls.length ? `The longest ${pick.lane.placeAt(pick.index).short}: ${formatLength(lengthOf(stretch))} on ${row.label}`
    : `A sample in ${shortName(functionAt(site))} on ${row.label}`;
  return [{ row, ...stretch, caption, isCause: true }];
}

// The cause comes first.
/** @param {Recording} recording @param {TableRecord} finding @returns {Mark[]} */
function marksOf(recording, finding) {
  if (finding.end_seconds === null) return markLongestCall(recording, finding);

  const row = recording.rowWithId(finding.location), culprit = recording.rowWithId(finding.cause_location);
  const moment = { begin: Math.round(finding.begin_seconds * 1e9), end: Math.round(finding.end_seconds * 1e9) };
  if (!row) return [];

  const worst = greatest(row.waitsIn({ begin: moment.end - 1, end: moment.end + 1 }), lengthOf);
  if (worst) {
    const chain = traceBack(worst, culprit), first = chain.at(-1);
    const waits = traceOn(chain, recording, finding);
    const cause = markCause(recording, finding, culprit ?? first.cause, first);
    return [cause, ...waits.filter((wait) => wait.row !== cause.row).map(markWait)];
  }
  if (culprit && culprit !== row)
    return [markCause(recording, finding, culprit, moment), markWait({ row, ...moment, cause: culprit, title: "" })];

  const call = row.callAt((moment.begin + moment.end) / 2), name = call ? call.lane.placeAt(call.index).short : finding.title;
  return [{ row, ...moment, caption: `${name} on ${row.label}${lengthOf(moment) ? `: ${formatLength(lengthOf(moment))}` : ""}`, isCause: true }];
}
