// Keeps the view in the address after the #, so that a link reopens it and Back works.

const GESTURE_PAUSE = 250; // In ms. Browsers refuse changes of the address that come too fast.
const GESTURE_END = 1000;

const address = {
  /** @type {Keeper[]} */
  keepers: [],
  section: "",
  /** @type {string|null} */
  pending: null,
  timer: 0,
  lastGesture: -Infinity,

  // `save` gives the keys that are not at their defaults. `load` must cope with any text in them.
  /** @param {Keeper} keeper */
  keep(keeper) { this.keepers.push(keeper); },

  current() {
    const entries = this.keepers.flatMap((keeper) => Object.entries(keeper.save()));
    const wanted = [...entries, ["at", this.section]].filter(([, value]) => value);
    return `#${new URLSearchParams(wanted.map(([key, value]) => [key, String(value)]))}`;
  },

  // After a step that Back should undo, in the section of that id.
  /** @param {string} section */
  noteStep(section) {
    this.flush();
    this.section = section;
    this.lastGesture = -Infinity;
    if (this.current() !== location.hash) history.pushState(null, "", this.current());
  },

  // The same for a drag, a turn of the wheel or typing. What follows closely is one step.
  /** @param {string} section */
  noteGesture(section) {
    this.section = section;
    this.pending = this.current();
    this.timer ||= setTimeout(() => this.flush(), GESTURE_PAUSE);
  },

  flush() {
    if (this.pending !== null && this.pending !== location.hash) {
      if (performance.now() - this.lastGesture < GESTURE_END) history.replaceState(null, "", this.pending);
      else history.pushState(null, "", this.pending);
      this.lastGesture = performance.now();
    }
    this.dropPending();
  },

  dropPending() {
    clearTimeout(this.timer);
    this.pending = null;
    this.timer = 0;
  },

  // "#finding-2" and "#regions" are short forms.
  load() {
    const text = location.hash.slice(1).replace(/^finding-(\d+)$/, "finding=$1&at=timeline").replace(/^\w+$/, "at=$&");
    const keys = new URLSearchParams(text);

    this.dropPending();
    this.lastGesture = -Infinity;
    this.section = keys.get("at") ?? "";
    for (const keeper of this.keepers) keeper.load(keys);
  },

  start() {
    const show = () => document.getElementById(this.section || "summary")?.scrollIntoView();
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => {
      const before = this.section;
      this.load();
      if (this.section !== before) show();
    });
    this.load();
    if (this.section) show();
  },
};

/** @param {string} id @param {string} title */
function addLink(id, title) {
  function go(event) {
    event.preventDefault();
    document.getElementById(id).scrollIntoView();
    document.getElementById(id).focus({ preventScroll: true });
    address.noteStep(id);
  }
  document.getElementById("links").append(element("a", { href: `#${id}`, onclick: go }, title));
}

// Two numbers, as in "view=10-20"; or null.
/** @param {string|null} text @returns {Stretch|null} */
function parseStretch(text) {
  const [begin, end] = (text?.match(/^(\d+)-(\d+)$/) ?? []).slice(1).map(Number);
  return begin < end && Number.isFinite(end) ? { begin, end } : null;
}

/** @param {Stretch|null} stretch */
function writeStretch(stretch) {
  return stretch && `${Math.round(stretch.begin)}-${Math.round(stretch.end)}`;
}
