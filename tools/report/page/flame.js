// The flame graph of the call paths, callers on top.

const FLAME_ROW_HEIGHT = 20;
const DEEPEST_FLAME = 120;
const NARROWEST_FLAME = 0.001;

/** @param {FlameNode|null} parent @param {Pick<FlameNode, "name"|"activity"> & Partial<FlameNode>} fields @returns {FlameNode} */
function flameNode(parent, fields) {
  const node = { parent, children: [], seconds: 0, ...fields };
  parent?.children.push(node);
  return node;
}

// A wrapped call outside any traced function is put under the function that its call site names.
/** @param {TableRecord[]} records */
function buildFlames(records) {
  const root = flameNode(null, { name: "all traced calls", activity: "compute" });
  const byId = new Map(), callers = new Map();
  for (const record of records) {
    let parent = byId.get(record.parent) ?? root;
    if (parent === root) root.seconds += record.inclusive_seconds;
    if (parent === root && record.site && record.activity !== "compute") {
      const name = record.site.replace(/ at [^ ]*$/, "");
      if (!callers.has(name)) callers.set(name, flameNode(root, { name, activity: "compute" }));
      parent = callers.get(name);
      parent.seconds += record.inclusive_seconds;
    }
    byId.set(record.id, flameNode(parent,
      { name: record.name, activity: record.activity, seconds: record.inclusive_seconds, record }));
  }
  root.children.sort((a, b) => b.seconds - a.seconds);
  return root;
}

/** @param {FlameNode} node @param {FlameNode} root */
function describeFlame(node, root) {
  const { record } = node;
  const share = `${formatSeconds(node.seconds)}, ${(100 * node.seconds / root.seconds).toFixed(1)}% of all traced calls`;
  return [node.name, record?.site && `from ${record.site}`, share,
    record && `${record.shown.calls} calls, ${record.shown.exclusive_seconds} exclusive`];
}

/** @param {Table} table */
function addFlameGraph(table) {
  const root = buildFlames(recordsOf(table));
  const graph = element("div.flame");
  if (!root.seconds) return;

  function show(focus) {
    const boxes = [];
    let rows = 0;
    const addBox = (node, left, width, depth) => {
      const place = `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * FLAME_ROW_HEIGHT}px`;
      const style = `${place}; background: ${shadeOf(node.activity, node.name)}`;
      boxes.push(element("div", { style, node, onclick: () => show(node) }, node.name));
      rows = Math.max(rows, depth + 1);
    };
    const addTree = (node, left, depth, deepest) => {
      const width = node.seconds / focus.seconds;
      if (width < NARROWEST_FLAME || depth > deepest) return;
      addBox(node, left, width, depth);
      for (const child of node.children) {
        addTree(child, left, depth + 1, deepest);
        left += child.seconds / focus.seconds;
      }
    };

    const callers = [];
    for (let node = focus.parent; node; node = node.parent) callers.unshift(node);
    callers.forEach((node, depth) => addBox(node, 0, 1, depth));
    addTree(focus, 0, callers.length, callers.length + DEEPEST_FLAME);
    graph.replaceChildren(...boxes);
    graph.style.height = `${rows * FLAME_ROW_HEIGHT}px`;
  }

  const section = addSection("flame", "Flame graph",
    "Width is time, summed over ranks and threads. Click a call to zoom in.", [button("Reset", () => show(root))]);
  addLink("flame", "Flame graph");
  section.append(graph);
  if (table.omitted) section.append(omissionNote(table));
  addTooltip(graph, ({ target }) => ("node" in target ? describeFlame(target["node"], root) : null));
  show(root);
}
