// Views describe elements with `h`. `draw` changes only what differs, which keeps scroll, focus and selection.

const SVG_TAGS = new Set(["svg", "g", "path", "line", "rect", "circle", "polyline", "text", "title"]);

// A browser hides control characters and obeys direction overrides, so they are spelt out, as on a terminal.
function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

// Strings become text nodes. Nothing on this page is ever parsed as HTML.
function h(tag, props = {}, ...children) {
  const kept = children.flat(Infinity).filter(Boolean);
  return {
    tag,
    props: typeof props === "string" ? { class: props } : props,
    children: kept.map((child) => (typeof child === "object" ? child : { tag: "#text", props: {}, text: visible(String(child)) })),
  };
}

const drawnAs = new WeakMap();
const kindOf = ({ tag, props }) => `${tag} ${props.id ?? props.key ?? ""}`;

function make({ tag }) {
  if (tag === "#text") return document.createTextNode("");
  return SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function patch(node, wanted) {
  const before = drawnAs.get(node);
  if (before === wanted) return;
  drawnAs.set(node, wanted);
  if (wanted.tag === "#text") {
    if (node.data !== wanted.text) node.data = wanted.text;
    return;
  }
  for (const name of Object.keys({ ...before?.props, ...wanted.props })) {
    const value = wanted.props[name];
    if (value === before?.props[name] || name === "key" || name === "value") continue;
    if (name.startsWith("on")) node[name] = value ?? null;
    else if (name === "style") Object.assign(node.style, value);
    else if (value == null || (value === false && !name.startsWith("aria-"))) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  patchChildren(node, wanted.children);
  if ("value" in wanted.props && node.value !== wanted.props.value) node.value = wanted.props.value;
}

function patchChildren(parent, children) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), (node) => drawnAs.has(node) && kindOf(drawnAs.get(node)));
  const nodes = children.map((child) => spare.get(kindOf(child))?.pop() ?? make(child));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, place) => {
    patch(node, children[place]);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  });
}

function focusOn(id, options) {
  const element = document.getElementById(id);
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus(options);
  return Boolean(element);
}

// What had the focus may have moved or gone. It then passes to its namesake, or to the nearest thing around it.
function draw(root, children) {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd } = focused;
  const around = [];
  for (let element = focused; element; element = element.parentElement) if (element.id) around.push(element.id);
  patchChildren(root, h("div", {}, children).children);
  if (document.activeElement === focused) return;
  around.find((id) => focusOn(id, { preventScroll: true }));
  if (selectionStart != null) document.activeElement.setSelectionRange?.(selectionStart, selectionEnd);
}
