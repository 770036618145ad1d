// The dependency graph of one epic or group. Of a large one only what is near sight is on the page.

const NODE = { width: 204, height: 76 };
const CELL = { width: 252, height: 96 };
const MARGIN = 24;
const MOST_DRAWN_WHOLE = 200;
const MOST_WIRES = 1500;
const ZOOMS = [0.4, 0.6, 0.8, 1, 1.25];

const plans = new WeakMap();
let revealed = null;

function planOf(drawing) {
  if (plans.has(drawing)) return plans.get(drawing);
  const critical = new Set(drawing.path);
  const nodes = drawing.nodes.map((bead) => ({ bead, isCritical: critical.has(bead.id), x: MARGIN + bead.cell[0] * CELL.width, y: MARGIN + bead.cell[1] * CELL.height }));
  const byId = new Map(nodes.map((node) => [node.bead.id, node]));
  const wires = drawing.edges.map(([from, to, kind]) => ({ from: byId.get(from), to: byId.get(to), kind }));
  const extent = (axis, size) => nodes.reduce((most, node) => Math.max(most, node[axis]), 0) + size + MARGIN;
  return plans.set(drawing, { nodes, byId, wires, width: extent("x", NODE.width), height: extent("y", NODE.height) }).get(drawing);
}

// A wire that passes other columns runs in the gap between two rows, so that it is never hidden behind a bead.
function wirePath({ from, to }, origin) {
  const [x1, y1] = [from.x + NODE.width - origin.x, from.y + NODE.height / 2 - origin.y];
  const [x2, y2] = [to.x - origin.x, to.y + NODE.height / 2 - origin.y];
  const gap = CELL.width - NODE.width;
  const bend = (x, fromY, toY) => `C${x + gap / 2} ${fromY} ${x + gap / 3} ${toY} ${x + gap - 8} ${toY}h8`;
  const lane = y2 + (y1 < y2 ? -CELL.height : CELL.height) / 2;
  const route = x2 - x1 === gap ? bend(x1, y1, y2) : `${bend(x1, y1, lane)}H${x2 - gap}${bend(x2 - gap, lane, y2)}`;
  return `M${x1} ${y1}${route}m-6 -4l6 4l-6 4`;
}

function graphNode({ bead, isCritical, x, y }, selected) {
  const style = { left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` };
  const looks = `node ${STATE_TONES[bead.state]} ${isCritical ? "critical" : ""} ${bead.id === selected ? "selected" : ""}`;
  return beadAnchor(bead, { id: `node-${bead.id}`, class: looks, title: visible(bead.title), draggable: "false", style },
    h("span", "top", shortId(bead), h("span", "toned push", bead.status)), h("span", "title", nameOf(bead)), isCritical && h("span", "unseen", "on the critical path"));
}

function graphPlane({ nodes, wires, width, height }, zoom, selected) {
  const canvas = document.getElementById("canvas");
  const origin = { x: (canvas?.scrollLeft ?? 0) / zoom, y: (canvas?.scrollTop ?? 0) / zoom };
  const [left, right] = [origin.x - 2 * CELL.width, origin.x + innerWidth / zoom + CELL.width];
  const [top, bottom] = [origin.y - 2 * CELL.height, origin.y + innerHeight / zoom + CELL.height];
  const isNear = (a, b = a) => nodes.length <= MOST_DRAWN_WHOLE || (Math.max(a.x, b.x) > left && Math.min(a.x, b.x) < right && Math.max(a.y, b.y) > top && Math.min(a.y, b.y) < bottom);
  const ends = ({ from, to }) => isNear(from) + isNear(to);
  const near = wires.filter(({ from, to }) => isNear(from, to)).sort((a, b) => ends(b) - ends(a)).slice(0, MOST_WIRES);
  const path = (kind) => h("path", { class: `wire ${kind}`, d: near.filter((wire) => wire.kind === kind).map((wire) => wirePath(wire, origin)).join("") });
  return h("div", { class: "extent", style: { width: `${width * zoom}px`, height: `${height * zoom}px` } }, h("div", { class: "plane", style: { transform: `scale(${zoom})` } },
    h("svg", { width: 1, height: 1, "aria-hidden": true, style: { left: `${origin.x}px`, top: `${origin.y}px` } }, ["tie", "needs", "critical"].map(path)),
    nodes.filter((node) => isNear(node) || document.activeElement.id === `node-${node.bead.id}`).map((node) => graphNode(node, selected))));
}

function revealOnce(node, zoom, name) {
  if (revealed === name) return;
  revealed = name;
  queueMicrotask(() => {
    const canvas = document.getElementById("canvas");
    canvas.scrollTo(node ? (node.x + NODE.width / 2) * zoom - canvas.clientWidth / 2 : 0, node ? node.y * zoom - canvas.clientHeight / 3 : 0);
  });
}

function dragCanvas({ currentTarget: canvas, pointerType, buttons, movementX, movementY }) {
  if (pointerType === "mouse" && buttons === 1) canvas.parentElement.scrollBy(-movementX, -movementY);
}

function graphView({ around = "" }) {
  const entry = part("graph", { around });
  return whenLoaded(entry, ({ choices, drawing }) => {
    if (!drawing) return [h("h1", { id: "heading" }, "Graph"), h("p", "empty", "No bead is unfinished.")];
    const plan = planOf(drawing);
    // A wide graph starts smaller, at a size that can still be read.
    const zoom = chosen("zoom", plan.width > innerWidth - 3 * MARGIN ? 0.8 : 1);
    const zoomBy = (steps) => () => {
      const [canvas, next] = [document.getElementById("canvas"), ZOOMS[ZOOMS.indexOf(zoom) + steps] ?? zoom];
      const [left, top] = [canvas.scrollLeft, canvas.scrollTop];
      choose("zoom", next);
      canvas.scrollTo((left * next) / zoom, (top * next) / zoom);
    };
    const selected = entry.shown.around;
    revealOnce(selected !== drawing.root && plan.byId.get(selected), zoom, `${drawing.root} ${selected}`);
    const onchange = ({ target }) => {
      history.replaceState(null, "", (shownAddress = address({ around: target.value })));
      render();
    };
    const options = choices.map(({ root, title, size }) => h("option", { value: root }, `${title} (${number(size)})`));
    const plane = graphPlane(plan, zoom, selected);
    plane.props.onpointermove = dragCanvas;
    return [
      h("div", "toolbar", h("h1", { id: "heading" }, choices.length > 1 ? "Graph" : drawing.title),
        choices.length > 1 && h("select", { id: "outline", "aria-label": "Epic or group", value: selected === around ? drawing.root : around, onchange }, options),
        h("span", { id: "path", class: "muted" }, drawing.path.length ? `${counted(drawing.path.length, "bead")} on its critical path` : "Nothing here waits for anything"),
        h("div", "segments push", h("button", { id: "zoom-out", onclick: zoomBy(-1), "aria-label": "Zoom out" }, "−"), h("button", { id: "zoom-in", onclick: zoomBy(1), "aria-label": "Zoom in" }, "+"))),
      h("div", { id: "canvas", tabindex: 0, role: "group", "aria-label": "Dependency graph", onscroll: render }, plane),
      h("div", "legend", legendKey("stroke critical", "critical path"), legendKey("stroke", "blocks"), legendKey("stroke tie", "parent or other link")),
    ];
  });
}
