// The wordings and small pieces that every view shares.

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
// A file's name or an id keeps its case.
const sentence = (text) => (/^[a-z']+ /.test(text) ? capital(text) : text).replace(/[^.!?]$/, "$&.");
// bd's own messages put names and commands between backticks.
const worded = (text = "") => text.split(/`([^`\n]+)`/).map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));

function span(time) {
  const seconds = Math.max(0, Math.floor(time / 1000));
  const [unit, size] = [["d", 86400, 2], ["h", 3600, 2], ["m", 60, 1]].find(([, size, least]) => seconds >= size * least) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

function stopwatch(since) {
  const seconds = Math.max(0, Math.floor((source.now() - since) / 1000));
  return seconds < 3600 ? `${Math.floor(seconds / 60)}m ${String(seconds % 60).padStart(2, "0")}s` : span(seconds * 1000);
}

const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const agoWords = (time) => (source.now() - time < 60_000 ? "just now" : `${span(source.now() - time)} ago`);
const ago = (time) => time && h("span", { title: exactly.format(time) }, agoWords(time));
const dotted = (...items) => items.filter(Boolean).map((item, place) => [place && " · ", item]);

const STATE_TONES = { open: "info", in_progress: "warn", blocked: "bad", closed: "good", other: "plain" };
const VERDICT_TONES = { verified: "good", waived: "warn", unverified: "info", "not done": "plain" };
const EVIDENCE = { ok: ["✓", "good"], failed: ["✗", "bad"], missing: ["○", "plain"], "n/a": ["–", "plain"] };

const chip = (words, tone = "plain") => h("span", `chip ${tone}`, words);
const dot = (tone) => h("span", { class: `dot ${tone}`, "aria-hidden": true });
const legendKey = (mark, words) => h("span", "key", h("span", mark), words);
const priorityChip = ({ priority }) => chip(`P${priority}`, ["bad", "warn"][priority]);
const shortId = ({ id }) => h("span", "id", h("bdi", {}, id));
const statusChip = (bead) => chip(capital(bead.status), STATE_TONES[bead.state]);
const evidenceChip = ([name, state]) => chip(`${EVIDENCE[state][0]} ${name}`, EVIDENCE[state][1]);

function waitWords({ what, ends }) {
  const left = ends && ends - source.now();
  if (what === "a timer") return left > 0 ? `a timer, ${span(left)} to go` : "a timer that has run out";
  return left < 0 ? `${what}, overdue` : what;
}

const nameOf = (bead) => (bead.wait ? capital(waitWords(bead.wait)) : bead.title);

// A saved page may lack the bead, and then says so instead of leading nowhere.
function beadAnchor(bead, props, ...children) {
  if (source.has(bead.id)) return h("a", { href: beadAddress(bead.id), ...props }, children);
  return h("span", { ...props, class: `${props.class} absent` }, children, h("span", "muted small", "not on this page"));
}

function beadLink(bead, place) {
  const status = h("span", "muted small", `${bead.id} · ${bead.status}`);
  return beadAnchor(bead, { id: `${place}-${bead.id}`, class: "bead-link" }, dot(STATE_TONES[bead.state]), h("span", "name", nameOf(bead)), status);
}

function holderLine({ name, condition, attempt, since, seen }) {
  const trouble = { silent: `Silent for ${span(source.now() - seen)}`, stuck: "Stuck" }[condition];
  return h("div", "holder", dot(trouble ? "bad" : "good"), h("strong", {}, name), trouble && chip(trouble, "bad solid"),
    h("span", "muted", dotted(attempt, !trouble && stopwatch(since))));
}

function problemNote({ error, hint }) {
  return h("div", { class: "note bad", role: "alert", key: "problem" }, h("strong", {}, worded(sentence(error))), " ", worded(hint));
}

const section = (id, heading, ...body) => body.flat(Infinity).some(Boolean) && h("section", { id, class: "panel" }, h("h2", {}, heading), body);
// What scrolls sideways must be within the keyboard's reach.
const output = (text) => h("pre", { tabindex: 0 }, text);

function table(label, headings, rows, numeric = []) {
  const cell = (tag) => (value, n) => h(tag, { class: numeric.includes(n) ? "number" : null, "data-label": headings[n] }, value);
  return h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, headings.map(cell("th")))), h("tbody", {}, rows.map((row) => h("tr", {}, row.map(cell("td"))))));
}
