// What the parts of the page share. Names from the trace only ever become text nodes.

const ACTIVITIES = {
  compute: "own code",
  mpi: "MPI",
  sync: "thread and process calls",
  io: "I/O",
  sleep: "asleep",
  gpu: "GPU calls",
  other: "other",
  unknown: "not recorded",
};
const DARK_INK = "#141a24"; // On the colours of activities, in both themes.

// "div.card" makes a div of class card. Strings among the children become text.
/** @param {string} selector @param {object} [properties] @param {...(Node|string|null)} children @returns {any} */
function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") made.setAttribute(key, value);
    else made[key] = value;
  }
  made.classList.add(...classes);
  made.append(...children.filter((child) => child !== null));
  return made;
}

/** @param {string} label @param {() => void} action @param {string} [title] */
function button(label, action, title = "") {
  return element("button", { type: "button", onclick: () => action(), ...(title && { title, "aria-label": title }) }, label);
}

/** @param {string} label @param {(isOn: boolean) => void} action */
function checkbox(label, action) {
  const input = element("input", { type: "checkbox", onchange: () => action(input.checked) });
  return { input, label: element("label", {}, input, ` ${label}`) };
}

/** @param {string} id @param {string} title @param {string|null} explanation @param {Node[]} [tools] */
function addSection(id, title, explanation, tools = []) {
  const heading = element("div.heading", {}, element("h2", {}, title),
    element("span.faint", {}, explanation ?? ""), element("span.tools", {}, ...tools));
  const section = element("section", { id, tabIndex: -1 }, heading);
  document.getElementById("sections").append(section);
  return section;
}

// Each entry is a CSS background and its label.
/** @param {string[][]} entries */
function legend(entries) {
  return element("div.legend.faint", {}, ...entries.map(([background, label]) =>
    element("span", {}, element("i", { style: `background: ${background}` }), label)));
}

/** @param {string[]} keys */
function activityKeys(keys) {
  return keys.map((key) => [`var(--${key})`, ACTIVITIES[key] ?? key]);
}

// A box that describes what is selected, until something else is.
class Details {
  /** @param {string} hint @param {() => void} onClose */
  constructor(hint, onClose) {
    this.hint = hint;
    this.onClose = onClose;
    this.box = element("div.details", { "aria-live": "polite", tabIndex: -1 });
    this.clear();
  }

  clear() { this.box.replaceChildren(element("p.faint.hint", {}, this.hint)); }

  /** @param {Description} description */
  show({ title, facts, actions = [], body = [] }) {
    const hadFocus = this.box.contains(document.activeElement);
    const list = element("dl", {}, ...facts.filter(([, value]) => value).map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, String(value)))));
    const tools = element("span.tools", {}, ...actions.map(([label, action]) => button(label, action)),
      button("×", this.onClose, "Close"));
    this.box.replaceChildren(element("div.heading", {}, element("h3", {}, title), tools), list, ...body);
    if (hadFocus) this.box.focus({ preventScroll: true });
  }
}

const theme = {
  /** @type {Record<string, string>} */
  colours: {},
  font: "",
  /** @type {(() => void)[]} */
  painters: [],

  read() {
    const style = getComputedStyle(document.documentElement);
    const names = ["ink", "faint", "line", "card", "page", "loss", "link", "idle", ...Object.keys(ACTIVITIES)];
    this.colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
    this.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    for (const paint of this.painters) paint();
  },

  // Paper is white, and a canvas does not follow the style sheet.
  watch() {
    const setPrinting = (isOn) => { document.documentElement.classList.toggle("printing", isOn); this.read(); };
    addEventListener("beforeprint", () => setPrinting(true));
    addEventListener("afterprint", () => setPrinting(false));
    addEventListener("resize", () => this.read());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.read());
    this.read();
  },
};

// An activity's hue, in a shade that a name always gets.
/** @param {string} activity @param {string} name */
function shadeOf(activity, name) {
  const [hue, saturation] =
    { compute: [208, 62], mpi: [18, 84], sync: [264, 56], io: [162, 48],
      sleep: [48, 62], gpu: [92, 48], other: [190, 24], unknown: [30, 4], loss: [350, 80], idle: [215, 8] }[activity];
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.codePointAt(0)) >>> 0;
  return `hsl(${hue - 10 + (hash % 21)}, ${saturation}%, ${62 + ((hash >>> 8) % 16)}%)`;
}

// Tells the lines of one chart apart.
/** @param {number} index */
function lineColour(index) {
  return `hsl(${208 + index * 137}, 62%, 52%)`;
}

// Shows what `describe` returns for the mouse over `target`: a list of lines, or null. Returns a
// function to call once what lies beneath the mouse may have changed.
/** @param {HTMLElement} target @param {(point: Point) => string[]|null} describe */
function addTooltip(target, describe) {
  const tooltip = document.getElementById("tooltip");
  let point = null;

  function update() {
    if (!point) return;
    const lines = describe(point);
    tooltip.hidden = !lines;
    if (!lines) return;
    tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(0, Math.min(point.clientX + 14, innerWidth - tooltip.offsetWidth - 24))}px`;
    tooltip.style.top = `${Math.min(point.clientY + 16, innerHeight - tooltip.offsetHeight - 8)}px`;
  }
  function hide() {
    tooltip.hidden ||= Boolean(point);
    point = null;
  }

  target.addEventListener("pointerleave", hide);
  addEventListener("scroll", hide);
  for (const type of ["pointermove", "pointerup"]) {
    target.addEventListener(type, (/** @type {PointerEvent} */ event) => {
      if (event.buttons || event.pointerType === "touch") return hide();
      point = { clientX: event.clientX, clientY: event.clientY };
      update();
    });
  }
  return update;
}

// Where `point` lies in `target`, from its top left corner.
/** @param {Element} target @param {Point} point */
function offsetIn(target, point) {
  const box = target.getBoundingClientRect();
  return [point.clientX - box.left, point.clientY - box.top];
}

// Runs the action for the event's key, if there is one. "Shift+ArrowLeft" goes before "ArrowLeft".
/** @param {KeyboardEvent} event @param {Record<string, () => void>} actions */
function runKey(event, actions) {
  const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

// Clears `canvas`, sizes it for the screen's pixels, and returns a context in CSS pixels.
/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function prepareCanvas(canvas, width, height) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return Object.assign(pen, { font: theme.font, textBaseline: "middle", textAlign: "left", lineWidth: 1 });
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

// The first index below `count` that passes `isPast`, or else `count`. All later ones must pass too.
/** @param {number} count @param {(index: number) => boolean} isPast */
function bisect(count, isPast) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
