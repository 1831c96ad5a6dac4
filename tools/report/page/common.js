// What the parts of the page share. Names from the trace only ever become text nodes.

const ACTIVITIES = {
  compute: "own code",
  mpi: "MPI",
  sync: "thread and process calls",
  io: "I/O",
  sleep: "asleep",
  other: "other",
  unknown: "not recorded",
};

// "div.card" makes a div of class card. Strings among the children become text.
/** @param {string} selector @param {object} [properties] @param {...(Node|string|null)} children @returns {any} */
function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.filter((child) => child !== null));
  return made;
}

/** @param {string} label @param {() => void} action @param {string} [title] */
function button(label, action, title = "") {
  return element("button", { type: "button", onclick: action, title }, label);
}

/** @param {string} id @param {string} title @param {string|null} explanation @param {Node[]} [tools] */
function addSection(id, title, explanation, tools = []) {
  const heading = element("div.heading", {}, element("h2", {}, title),
    element("span.faint", {}, explanation ?? ""), element("span.tools", {}, ...tools));
  const section = element("section", { id }, heading);
  document.getElementById("sections").append(section);
  return section;
}

/** @param {string} id @param {string} title */
function addLink(id, title) {
  document.getElementById("links").append(element("a", { href: `#${id}` }, title));
}

/** @param {string[][]} entries */
function legend(entries) {
  return element("div.legend.faint", {}, ...entries.map(([key, label]) =>
    element("span", {}, element("i", { style: `background: var(--${key})` }), label)));
}

/** @param {string} name */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// An activity's hue, in a shade that a name always gets.
/** @param {string} activity @param {string} name */
function shadeOf(activity, name) {
  const [hue, saturation] =
    { compute: [208, 62], mpi: [18, 84], sync: [264, 56], io: [162, 48],
      sleep: [48, 62], other: [190, 24], unknown: [30, 4], loss: [350, 80], idle: [215, 8] }[activity];
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.codePointAt(0)) >>> 0;
  return `hsl(${hue - 10 + (hash % 21)}, ${saturation}%, ${62 + ((hash >>> 8) % 16)}%)`;
}

/** @param {number} seconds */
function formatSeconds(seconds) {
  if (seconds === 0) return "0 s";
  const [unit, size] = Object.entries({ s: 1, ms: 1e-3, "µs": 1e-6 }).find(([, least]) => seconds >= least) ?? ["ns", 1e-9];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString("en");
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

// Shows what `describe` returns for the pointer over `target`: a list of lines, or null.
/** @param {HTMLElement} target @param {(event: PointerEvent) => string[]|null} describe */
function addTooltip(target, describe) {
  const tooltip = document.getElementById("tooltip");
  target.addEventListener("pointerleave", () => { tooltip.hidden = true; });
  target.addEventListener("pointermove", (event) => {
    const lines = describe(event);
    tooltip.hidden = !lines;
    if (!lines) return;
    tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 24))}px`;
    tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 8)}px`;
  });
}

// Clears `canvas`, sizes it for the screen's pixels, and returns a context in CSS pixels.
/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function prepareCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}
