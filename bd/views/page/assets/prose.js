// Markdown, from the tree that bd made of it. Only these tags are made, and no attribute is taken on trust.

const PROSE_TAGS = new Set(["p", "br", "hr", "em", "strong", "s", "code", "blockquote", "ul", "ol", "li", "thead", "tbody", "tr", "th", "td"]);
const LONGEST_PROSE = 200_000;

function proseNode(node) {
  if (typeof node === "string") return node;
  const [tag, { href, start, met }, ...rest] = node;
  const children = rest.map(proseNode);
  if (tag === "a" && /^(https?:\/\/|mailto:)/i.test(href)) return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);
  if (tag === "box") return h("span", { class: `box ${met ? "met" : ""}`, role: "img", "aria-label": met ? "met" : "not met" }, met && "✓");
  if (tag === "heading") return h("h3", {}, children);
  if (tag === "pre") return output(children);
  if (tag === "table") return h("div", { class: "scroller", tabindex: 0 }, h("table", {}, children));
  return PROSE_TAGS.has(tag) ? h(tag, { start }, children) : children;
}

const prosesMade = new WeakMap();

function prose(written) {
  if (!written?.text) return null;
  const { text, tree } = written;
  const cut = text.length > LONGEST_PROSE && h("p", "muted", "Cut here; bd show has all of it.");
  if (!prosesMade.has(written)) prosesMade.set(written, h("div", "prose", tree?.map(proseNode) ?? h("p", "as-typed", text.slice(0, LONGEST_PROSE)), cut));
  return prosesMade.get(written);
}
