// Numbers and names as people read them.

const CHARACTER_WIDTH = 7; // In pixels, on the generous side.

/** @param {number} seconds */
function formatSeconds(seconds) {
  if (seconds === 0) return "0 s";
  const [unit, size] = Object.entries({ s: 1, ms: 1e-3, "µs": 1e-6 })
    .find(([, least]) => Math.abs(seconds) >= least) ?? ["ns", 1e-9];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

/** @param {number} nanoseconds */
function formatLength(nanoseconds) {
  return formatSeconds(nanoseconds / 1e9);
}

// Since the start of the trace.
/** @param {number} nanoseconds */
function formatMoment(nanoseconds) {
  return `${(nanoseconds / 1e9).toFixed(9).replace(/0{3}$/, "")} s`;
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
function formatMany(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(power ? 3 : 4))} ${["bytes", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number} bytes */
function formatExactBytes(bytes) {
  return formatMany(bytes, "byte") + (bytes >= 1024 ? ` (${formatBytes(bytes)})` : "");
}

/** @param {number} share */
function formatShare(share) {
  return `${(100 * share).toFixed(1)}%`;
}

// The step of an axis: 1, 2 or 5 times a power of ten, and at least `rough`.
/** @param {number} rough */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
}

// A C++ name without its return type, its parameters and its template arguments.
/** @param {string} name */
function shortName(name) {
  if (!/^[\w{]|^\(anonymous/.test(name) || !/::|\)$|\) const$/.test(name) || name.includes(" @")) return name;
  const text = name.replace("(anonymous namespace)::", "");
  let short = "", depth = 0;
  for (const [part] of text.matchAll(/operator ?(?:\(\)|\[\]|[-<>=!+*/%&|^~]+)|./gu)) {
    if (part === "<" || part === "(") depth++;
    else if (part === ">" || part === ")") depth = Math.max(0, depth - 1);
    else if (!depth) short += part;
  }
  return short.replace(/ (const|&+|\[clone .*)\b/g, "").replace(/^.* (?=\S+::)/, "").trim() || name;
}

// What fits into `width` pixels. Of a name in a namespace or class, the end tells most.
/** @param {string} short @param {number} width */
function fitLabel(short, width) {
  const room = Math.floor(width / CHARACTER_WIDTH);
  if (short.length <= room) return short;
  if (room < 3) return "";
  const parts = short.split("::");
  while (parts.length > 1 && parts.join("::").length >= room) parts.shift();
  const rest = parts.join("::");
  return rest.length < room ? `…${rest}` : `${rest.slice(0, room - 1)}…`;
}

// The function that a site, as in "solve at a.c:4", lies in.
/** @param {string} site */
function functionAt(site) {
  const at = site.lastIndexOf(" at ");
  return at < 0 ? site : site.slice(0, at);
}
