// The four columns, and the hits of a search.

const COLUMNS = { ready: ["Ready", "info"], in_progress: ["In progress", "warn"], blocked: ["Blocked", "bad"], done: ["Done", "good"] };
const CARDS_AT_FIRST = innerWidth > 560 ? 20 : 6; // on a phone the columns stand one below another

function closeChips({ verdict, doubts, approvedBy, landed }) {
  return verdict && [
    chip(verdict === "verified" ? "✓ verified" : verdict, VERDICT_TONES[verdict]),
    approvedBy ? chip("approved", "good") : doubts && chip(counted(doubts, "doubt"), "violet"),
    landed && chip("landed"),
  ];
}

function blockersLine({ blockers: [first, ...others] }) {
  const words = first.wait ? waitWords(first.wait) : first.title;
  return h("div", "waits", h("span", "toned bad", "Waits for "), words, others.length && ` and ${number(others.length)} more`);
}

function card(bead, { withStatus = false } = {}) {
  const isTroubled = bead.holder && bead.holder.condition !== "working";
  const remarks = [
    withStatus && !bead.verdict && statusChip(bead), bead.asks && chip("needs you", "info"), !bead.holder && !bead.verdict && bead.assignee && chip(`@${bead.assignee}`),
    bead.until && bead.until > source.now() && chip(`for ${span(bead.until - source.now())}`), bead.evidence?.map(evidenceChip), closeChips(bead),
  ];
  return h("li", { key: bead.id }, h("a", { id: `card-${bead.id}`, href: beadAddress(bead.id), class: `card ${isTroubled ? "troubled" : ""}` },
    h("div", "top", priorityChip(bead), shortId(bead), h("span", "muted push", bead.closed ? ago(bead.closed) : bead.type)),
    h("div", "title", bead.title),
    bead.holder && holderLine(bead.holder), bead.blockers && blockersLine(bead),
    remarks.flat().some(Boolean) && h("div", "chips", remarks)));
}

function cardList(name, heading, tone, { total, cards }, list, options) {
  const limit = chosen(`${list}-${name}`, CARDS_AT_FIRST);
  return h("section", { id: `${list}-${name}`, class: `column ${tone}` }, h("h2", {}, heading, h("span", "count", number(total))),
    total ? h("ul", "cards", cards.slice(0, limit).map((bead) => card(bead, options))) : h("p", "empty", list === "hits" ? "No match." : "Nothing here."),
    moreButton(`${list}-${name}`, limit, total, 40));
}

const longestOf = (list, names) => Math.max(...names.map((name) => chosen(`${list}-${name}`, CARDS_AT_FIRST)));

function holdupsStrip(holdups) {
  const holdup = (bead) => beadAnchor(bead, { id: `holdup-${bead.id}`, class: "holdup" }, h("span", "name", nameOf(bead)), chip(`${number(bead.waiting)} waiting`, "bad"));
  return holdups.length && h("div", { id: "holdups" }, h("span", "muted", "Holding up most work"), holdups.map(holdup));
}

function boardView() {
  const entry = part("board", { limit: longestOf("column", [...Object.keys(COLUMNS), "other"]) });
  return whenLoaded(entry, ({ columns, holdups }) => [
    needsSection(),
    holdupsStrip(holdups),
    h("div", { id: "columns" }, Object.entries(COLUMNS).map(([name, [heading, tone]]) => cardList(name, heading, tone, columns[name], "column"))),
    columns.other.total && h("div", { id: "others", class: "wide" }, cardList("other", "Deferred or parked", "plain", columns.other, "column", { withStatus: true })),
  ]);
}

function searchView({ q }) {
  const entry = part("search", { text: q, limit: longestOf("hits", ["unfinished", "closed"]) });
  return whenLoaded(entry, ({ unfinished, closed }) => [
    h("h1", { id: "heading", "aria-live": "polite" }, `${counted(unfinished.total + closed.total, "bead")} with “${entry.shown.text.trim()}”`),
    h("div", { id: "hits", class: "wide" },
      cardList("unfinished", "Unfinished", "info", unfinished, "hits", { withStatus: true }), cardList("closed", "Closed", "good", closed, "hits")),
  ]);
}
