// The flame graph of the call paths. A function has one box beneath each caller, whatever its sites.

const FLAME_ROW_HEIGHT = 20;
const DEEPEST_FLAME = 120;
const NARROWEST_FLAME = 0.001;
const MOST_LISTED_SITES = 5;

/** @param {FlameNode|null} parent @param {string} name @param {string} activity @returns {FlameNode} */
function flameChild(parent, name, activity) {
  if (parent?.byName.has(name)) return parent.byName.get(name);
  const node = { parent, name, activity, byName: new Map(), children: [], sites: new Set(), own: 0, seconds: 0, calls: 0, id: 0 };
  parent?.byName.set(name, node);
  return node;
}

// All nodes, each before its children. It adds up their times, and sorts and numbers them.
/** @param {FlameNode} root */
function finishFlames(root) {
  const nodes = [root], ordered = [];
  for (const node of nodes) {
    node.children = [...node.byName.values()];
    node.seconds = node.own;
    for (const child of node.children) nodes.push(child);
  }
  for (const node of nodes.reverse()) if (node.parent) node.parent.seconds += node.seconds;
  for (const stack = [root]; stack.length;) {
    const node = stack.pop();
    node.id = ordered.push(node) - 1;
    node.children.sort((a, b) => b.seconds - a.seconds);
    for (const child of node.children.slice().reverse()) stack.push(child);
  }
  return ordered;
}

// Only long calls have their callers in the trace. The rest go beneath the function that their site
// names: where samples have seen most of it, or else in a box of its own.
/** @param {FlameNode} parent @param {string} site @param {Map<string, FlameNode[]>} sampled */
function callerWithin(parent, site, sampled) {
  const name = functionAt(site), isWithin = (node) => node && (node === parent || isWithin(node.parent));
  const isCallerKnown = parent.name === name || parent.activity !== "compute" || (parent.parent && !parent.calls);
  if (isCallerKnown || name.includes("+0x")) return parent; // Such a site is an address, and no function.
  return greatest((sampled.get(name) ?? []).filter(isWithin), (node) => node.seconds) ?? flameChild(parent, name, "compute");
}

/** @param {TableRecord[]} records */
function buildFlames(records) {
  const root = flameChild(null, "all", "compute"), byId = new Map([[0, root]]), sampled = new Map(), inChildren = new Map();
  const isCall = (record) => record.site && record.activity !== "compute";

  for (const { parent, inclusive_seconds: seconds } of records) inChildren.set(parent, (inChildren.get(parent) ?? 0) + seconds);
  function add(record, parent) {
    const node = flameChild(parent, record.name, record.activity);
    node.own += Math.max(0, record.inclusive_seconds - (inChildren.get(record.id) ?? 0));
    node.seconds += record.inclusive_seconds;
    node.calls += record.calls;
    if (record.site) node.sites.add(record.site);
    byId.set(record.id, node);
    return node;
  }

  for (const record of records) {
    if (isCall(record) || !byId.has(record.parent)) continue;
    if (!sampled.has(record.name)) sampled.set(record.name, []);
    sampled.get(record.name).push(add(record, byId.get(record.parent)));
  }
  for (const record of records) {
    const parent = byId.get(record.parent);
    if (!byId.has(record.id)) add(record, isCall(record) ? callerWithin(parent, record.site, sampled) : parent);
  }
  return finishFlames(root);
}

// Each function's own time on top, and its callers beneath.
/** @param {FlameNode[]} nodes */
function invertFlames(nodes) {
  const root = flameChild(null, "all", "compute");
  for (const node of nodes.filter(({ own }) => own >= nodes[0].seconds * 1e-5)) {
    let box = root;
    for (let at = node, left = DEEPEST_FLAME; at.parent && left; at = at.parent, left--) box = flameChild(box, at.name, at.activity);
    box.own += node.own;
  }
  return finishFlames(root);
}

class FlameGraph {
  /** @param {Table} table @param {FlameNode[]} nodes */
  constructor(table, nodes) {
    this.upright = this.nodes = nodes;
    this.inverted = /** @type {FlameNode[]|null} */ (null);
    this.top = nodes[0]; // The box that has the whole width.
    this.pick = /** @type {FlameNode|null} */ (null);
    this.found = /** @type {Set<FlameNode>|null} */ (null);
    this.graph = element("div.flame", { tabIndex: 0, role: "application", "aria-label": "Flame graph. The arrows select, Enter zooms in, and Esc zooms out." });
    this.scale = element("div.flame-axis.faint");
    this.details = new Details("Select a box to see its details, and again to zoom in. The arrows and Enter do the same.", () => this.go(null, this.top));
    this.search = new SearchBox("flame", (text) => this.find(text), (direction) => this.stepSearch(direction));
    this.inverts = checkbox("callees on top", () => { this.chooseNodes(); this.go(null, this.nodes[0]); });

    const section = addSection("flame", "Flame graph", "Width is time, summed over ranks and threads.",
      [this.search.box, this.inverts.label, button("Reset", () => this.go(null, this.nodes[0]))]);
    section.append(this.scale, this.graph,
      legend(activityKeys(Object.keys(ACTIVITIES).filter((key) => nodes.some(({ activity }) => activity === key)))), this.details.box);
    if (table.omitted) section.append(omissionNote(table));
    addLink("flame", "Flame graph");
    this.listen();
    address.keep(this);
    theme.painters.push(() => this.draw());
  }

  listen() {
    const nodeAt = ({ clientX, clientY }) => /** @type {any} */ (document.elementFromPoint(clientX, clientY))?.node;
    const sibling = (step) => this.pick?.parent?.children[this.pick.parent.children.indexOf(this.pick) + step];
    const move = (node) => this.reveal(this.pick ? node ?? this.pick : this.top);

    this.updateTooltip = addTooltip(this.graph, (point) => nodeAt(point) && tooltipOf(this.describe(nodeAt(point))));
    this.graph.addEventListener("click", ({ target: { node } }) => node && this.go(node, node === this.pick || node.id < this.top.id ? node : this.top));
    this.graph.addEventListener("keydown", (event) => runKey(event, {
      ArrowUp: () => move(this.pick?.parent), ArrowDown: () => move(this.pick?.children[0]),
      ArrowLeft: () => move(sibling(-1)), ArrowRight: () => move(sibling(1)),
      Enter: () => this.go(this.pick ?? this.top, this.pick ?? this.top), Escape: () => this.go(this.pick, this.nodes[0]),
      "/": () => this.search.input.focus(),
    }));
  }

  chooseNodes() {
    this.nodes = this.inverts.input.checked ? (this.inverted ??= invertFlames(this.upright)) : this.upright;
    this.search.update();
  }

  /** @param {FlameNode} node @returns {Description} */
  describe(node) {
    const isUpright = this.nodes === this.upright && node.parent, sites = [...node.sites];
    return {
      title: node.name,
      facts: [
        ["Time", `${formatSeconds(node.seconds)}, ${formatShare(node.seconds / this.nodes[0].seconds)} of all`],
        ["Exclusive", isUpright && formatSeconds(node.own)],
        ["Calls", isUpright && (node.calls ? formatCount(node.calls) : "not known, since it was sampled")],
        ["From", sites.slice(0, MOST_LISTED_SITES).join(", ") + (sites.length > MOST_LISTED_SITES ? ` and ${sites.length - MOST_LISTED_SITES} more` : "")],
      ],
      actions: [["Zoom to it", () => this.go(node, node)]],
    };
  }

  /** @param {FlameNode|null} pick @param {FlameNode} top */
  set(pick, top) {
    this.pick = pick;
    this.top = top.seconds ? top : this.nodes[0];
    if (pick) this.details.show(this.describe(pick));
    else this.details.clear();
    this.draw();
  }

  /** @param {FlameNode|null} pick @param {FlameNode} top */
  go(pick, top) {
    this.set(pick, top);
    address.noteStep("flame");
  }

  // Selects it, and zooms as far as it takes to see it.
  /** @param {FlameNode} node */
  reveal(node) {
    const path = [];
    for (let at = node; at; at = at.parent) path.unshift(at);
    const isFit = (top) => node.seconds >= 10 * NARROWEST_FLAME * top.seconds && path.length - path.indexOf(top) < DEEPEST_FLAME;
    this.go(node, path.includes(this.top) && isFit(this.top) ? this.top : path.find(isFit));
  }

  /** @param {string} text */
  find(text) {
    this.found = text ? new Set(this.nodes.filter((node) => node.parent && node.seconds && node.name.toLowerCase().includes(text))) : null;
    this.draw();
    return this.found?.size ?? 0;
  }

  /** @param {number} direction */
  stepSearch(direction) {
    const found = [...this.found ?? []], from = this.pick?.id ?? 0;
    const next = direction > 0 ? Math.max(0, found.findIndex(({ id }) => id > from)) : found.findLastIndex(({ id }) => id < from);
    if (!found.length) return;
    this.reveal(found.at(next));
    this.search.showPosition(found.indexOf(this.pick));
  }

  draw() {
    const { top, found } = this, boxes = [], callers = [], pixels = this.graph.clientWidth;
    let rows = 0;
    const addBox = (node, left, width, depth) => {
      const style = `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * FLAME_ROW_HEIGHT}px; background: ${shadeOf(node.activity, node.name)}`;
      const box = element("div", { style, node }, fitLabel(shortName(node.name), width * pixels - 6));
      box.classList.toggle("picked", node === this.pick);
      box.classList.toggle("dimmed", Boolean(found) && !found.has(node));
      boxes.push(box);
      rows = Math.max(rows, depth + 1);
    };
    const addTree = (node, left, depth) => {
      if (node.seconds < NARROWEST_FLAME * top.seconds || depth > callers.length + DEEPEST_FLAME) return;
      addBox(node, left, node.seconds / top.seconds, depth);
      for (const child of node.children) {
        addTree(child, left, depth + 1);
        left += child.seconds / top.seconds;
      }
    };

    for (let node = top.parent; node; node = node.parent) callers.unshift(node);
    callers.forEach((node, depth) => addBox(node, 0, 1, depth));
    addTree(top, 0, callers.length);
    this.graph.replaceChildren(...boxes);
    this.graph.style.height = `${rows * FLAME_ROW_HEIGHT}px`;
    this.scale.replaceChildren(...[0, 0.25, 0.5, 0.75, 1].map((part) => element("span", {}, formatSeconds(part * top.seconds))));
    this.updateTooltip();
  }

  save() {
    return { box: this.pick && String(this.pick.id), zoom: this.top.id, inverted: Number(this.inverts.input.checked), boxes: this.search.text };
  }

  /** @param {URLSearchParams} keys */
  load(keys) {
    const nodeAt = (key) => (keys.has(key) ? this.nodes[Number(keys.get(key))] : null);
    this.inverts.input.checked = keys.has("inverted");
    this.search.input.value = keys.get("boxes") ?? "";
    this.chooseNodes();
    this.set(nodeAt("box") ?? null, nodeAt("zoom") ?? this.nodes[0]);
  }
}
