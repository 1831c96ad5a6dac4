// Describes what can be selected on the timeline: a call, a sample, a kernel event or a message.

const MOST_LISTED_MESSAGES = 6;
const MOST_TOOLTIP_FACTS = 5;

/** @param {Description} description */
function tooltipOf({ title, facts }) {
  return [title, ...facts.filter(([, value]) => value).slice(0, MOST_TOOLTIP_FACTS).map(([name, value]) => `${name}: ${value}`)];
}

/** @param {Recording} recording @param {SlicePick} pick */
function messagesWithin({ messages, rows }, pick) {
  const { begin, end } = stretchOf(pick), { row } = pick.lane, found = [];
  const isOwn = (at, time, isSend) => rows[at] === row && time >= begin && time <= end && writePick(row.callAt(time, isSend)) === writePick(pick);
  for (let i = 0; i < messages.count && found.length <= MOST_LISTED_MESSAGES; i++)
    if (isOwn(messages.senders[i], messages.sent[i], true) || isOwn(messages.receivers[i], messages.received[i], !messages.communicators[i])) found.push(i);
  return found;
}

/** @param {Timeline} timeline @param {SlicePick} pick @returns {Action[]} */
function messageActions(timeline, pick) {
  const { messages, rows } = timeline.recording;
  return messagesWithin(timeline.recording, pick).slice(0, MOST_LISTED_MESSAGES).map((message) => {
    const [sender, receiver] = [messages.senders, messages.receivers].map((ends) => rows[ends[message]]);
    const what = messages.communicators[message] ? "Message" : "Launch";
    const label = sender === pick.lane.row ? `${what} to ${receiver.label}` : `${what} from ${sender.label}`;
    return [label, () => timeline.goTo({ message })];
  });
}

/** @param {Timeline} timeline @param {SlicePick} pick @returns {Description} */
function describeCall(timeline, pick) {
  const { lane, index } = pick, { row } = lane, { data } = timeline.recording;
  const { name, site } = lane.placeAt(index), stretch = stretchOf(pick), neverReturned = lane.slices.details[index];
  const waits = row.waitsIn({ begin: stretch.begin + 1, end: stretch.end }).filter(({ end }) => row.callAt(end)?.lane === lane);
  const wait = greatest(waits, lengthOf), isCut = stretch.begin < data.begin || stretch.end > data.end;
  /** @type {Action[]} */
  const toCause = wait ? [[`Go to ${wait.cause.label}`, () => timeline.goToTime(wait.cause, wait.end, true)]] : [];

  return {
    title: name,
    facts: [
      ["Site", site !== name && site], ["On", row.label], ["Start", formatMoment(stretch.begin)],
      [data.isAttached ? "Length, by samples" : "Length", (neverReturned ? "at least " : "") + formatLength(lengthOf(stretch))],
      [wait?.title, wait && `${formatLength(wait.end - Math.max(wait.begin, stretch.begin))}, for ${wait.cause.label}`],
      ["Note", neverReturned && "It had not returned when the trace ended."],
      ["Within this report", isCut && formatLength(overlapOf(stretch.begin, stretch.end, data))],
    ],
    get actions() { return [...toCause, ...messageActions(timeline, pick)]; },
  };
}

/** @param {Recording} recording @param {SlicePick} pick @returns {Description} */
function describeSample(recording, pick) {
  const { lane, index } = pick, stretch = stretchOf(pick), joined = lane.slices.details[index];
  const stack = recording.stackOf(lane.slices.owners[index]), isStandIn = stack[0].activity !== "compute";

  return {
    title: isStandIn ? stack[0].name : `Sample in ${lane.placeAt(index).name}`,
    facts: [
      ["On", lane.row.label], [isStandIn ? "At some time before" : "Taken at", formatMoment(stretch.end)],
      [isStandIn ? "In all" : "Stands for", formatLength(lengthOf(stretch))],
      ["Note", isStandIn ? "Time between two samples that neither accounts for." : "A sample shows one instant, and is not a call."],
      ["Joined", joined > 1 && `It was drawn by lot from ${joined} in a row.`],
    ],
    get body() { return [element("ol.stack", {}, ...stack.map(({ site }) => element("li", {}, element("code", {}, site))))]; },
  };
}

/** @param {Timeline} timeline @param {number} message @returns {Description} */
function describeMessage(timeline, message) {
  const { messages, data } = timeline.recording, [sender, receiver] = timeline.rowsOf({ message });
  const [sent, received] = [messages.sent[message], messages.received[message]];
  function describeEnd(row, time, isSend) {
    const call = row.callAt(time, isSend), place = call?.lane.placeAt(call.index);
    const where = place ? `, in ${place.name}${place.site === place.name ? "" : ` from ${place.site}`}` : "";
    return `${row.label} at ${formatMoment(time)}${where}`;
  }

  if (!messages.communicators[message]) {
    return {
      title: `Launch from ${sender.label} to ${receiver.label}`,
      facts: [["Launched by", describeEnd(sender, sent, true)], ["Began on", describeEnd(receiver, received, true)],
        ["From launch to start", formatLength(received - sent)]],
      actions: [["Go to the launch", () => timeline.goToTime(sender, sent, true)], ["Go to the work", () => timeline.goToTime(receiver, received, true)]],
    };
  }
  return {
    title: `Message from ${sender.label} to ${receiver.label}`,
    facts: [
      ["Size", formatExactBytes(messages.bytes[message])], ["Tag", String(messages.tags[message])],
      ["Communicator", data.communicators[messages.communicators[message] - 1] || "(unnamed)"],
      ["Sent by", describeEnd(sender, sent, true)], ["Received by", describeEnd(receiver, received)],
      ["From send to receive", formatLength(received - sent)],
    ],
    actions: [["Go to the send", () => timeline.goToTime(sender, sent, true)], ["Go to the receive", () => timeline.goToTime(receiver, received)]],
  };
}

/** @param {Timeline} timeline @param {TimelinePick} pick @returns {Description} */
function describePick(timeline, pick) {
  if ("message" in pick) return describeMessage(timeline, pick.message);
  if (pick.lane.kind === "call") return describeCall(timeline, pick);
  if (pick.lane.kind === "sample") return describeSample(timeline.recording, pick);

  const stretch = stretchOf(pick);
  return {
    title: pick.lane.placeAt(pick.index).name,
    facts: [["On", pick.lane.row.label], ["Start", formatMoment(stretch.begin)], ["Length", formatLength(lengthOf(stretch))]],
  };
}

// For the address: "m12", or the row, the lane and the slice, as in "3.0.41".
/** @param {TimelinePick|null} pick */
function writePick(pick) {
  return pick && ("message" in pick ? `m${pick.message}` : `${pick.lane.row.index}.${pick.lane.index}.${pick.index}`);
}

/** @param {Recording} recording @param {string|null} text @returns {TimelinePick|null} */
function parsePick(recording, text) {
  const [message, row, at, index] = (text?.match(/^m(\d+)$|^(\d+)\.(\d+)\.(\d+)$/) ?? []).slice(1).map(Number);
  const lane = recording.rows[row]?.lanes[at];
  if (message < recording.messages.count) return { message };
  return index < lane?.slices.count ? { lane, index } : null;
}
