// One bead in full.

const LOOP = ["read", "work", "write", "verify", "close"];
const CODE_TONES = { landed: "good", lost: "bad", uncommitted: "warn", committed: "info" };
// What an edge is called from the bead that has it, and from the bead that it points at.
const EDGE_NAMES = { blocks: ["Waits for", "Blocks"], "parent-child": ["Part of", "Children"], related: ["Related", "Related"], "discovered-from": ["Discovered from", "Led to"] };

function beadView({ bead: id, q, view }) {
  const back = h("a", { id: "back", class: "back", href: address({ bead: "" }) }, `← ${q?.trim() ? "Search" : capital(viewNamed(view))}`);
  const entry = part("bead", { bead: id }, { slot: `bead ${id}` });
  if (!entry.value || entry.error?.code === "not_found") return [back, entry.error && h("h1", { id: "heading" }, id), whenLoaded(entry)];
  const bead = entry.value;
  const editing = `editing-${bead.id}`;
  const stopEditing = () => (choose(editing, false), focusOn("edit"));
  const content = [
    beadNeeds(bead), blockedNote(bead), handoffSection(bead), proofSection(bead),
    chosen(editing) ? section("editor", "Edit", editForm(bead, stopEditing)) : textSections(bead),
    changeSection(bead), standingSection(bead), attemptsSection(bead), section("runs", "Gate runs", bead.runs?.map(gateRun)), talkSection(bead), historySection(bead),
  ];
  const edit = () => (choose(editing, true), focusOn(`edit-${bead.id}-title`));
  return [
    back,
    h("div", { id: "bead-head" },
      h("div", {}, h("h1", { id: "heading" }, bead.title),
        h("div", "chips", h("span", "id", bead.id), statusChip(bead), priorityChip(bead), chip(bead.type), closeChips(bead), bead.holder && holderLine(bead.holder))),
      frame.writable && !chosen(editing) && h("button", { id: "edit", onclick: edit }, "Edit")),
    h("div", { id: `sheet-${bead.id}`, class: "sheet" }, h("div", "stack", content), h("div", "stack side", factsSection(bead), linksSection(bead), actionsSection(bead))),
  ];
}

function beadNeeds(bead) {
  const own = withUnsent(frame.needs).filter((need) => need.bead?.id === bead.id && !REVIEW_KINDS.includes(need.kind));
  return own.map((need) => h("section", { id: `need-${need.key}`, class: `panel marked ${NEEDS[need.kind].tone}` },
    h("h2", {}, `Needs you: ${NEEDS[need.kind].name.toLowerCase()}`), settledNote(need), !need.body && h("p", {}, needGist(need)), needDetails(need)));
}

function blockedNote({ blockers }) {
  return blockers && h("section", { id: "blocked", class: "panel marked bad" }, h("h2", {}, "Blocked by"), blockers.map((other) => beadLink(other, "blocker")));
}

function handoffSection({ handoff }) {
  if (!handoff) return null;
  const { who, to, at, parts: said } = handoff;
  return h("section", { id: "handoff", class: "panel marked violet" }, h("h2", {}, `Handoff from ${who}${to ? ` to ${to}` : ""}`, h("span", "aside", ago(at))),
    terms(said.map(([name, text]) => [name, prose(text)])));
}

const terms = (pairs) => h("dl", "terms", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

function proofSection(bead) {
  const { proof, verdict, approvedBy, closed, awaited } = bead;
  if (!proof) return null;
  const isDoubted = proof.doubted?.length && !approvedBy;
  return h("section", { id: "proof", class: `panel marked ${isDoubted ? "violet" : VERDICT_TONES[verdict] ?? "plain"}` },
    h("h2", {}, capital(verdict), isDoubted && ", with doubts", h("span", "aside", "closed ", proof.by && `by ${proof.by} `, ago(closed))),
    terms([
      ["Reason", prose(bead.texts?.close_reason) ?? "None was given."],
      [{ verified: "Evidence", waived: "Waiver" }[verdict] ?? `Why ${verdict}`, proof.summary],
      ["Code", proof.code && [dot(CODE_TONES[proof.code.state]), " ", capital(proof.code.words)]],
      ["Review", approvedBy ? `Approved by ${approvedBy}` : awaited && sentence(awaited)],
    ]),
    receiptFigures(proof.receipt), proof.doubted?.map(doubtNote), proof.warnings?.map((warning) => h("p", "note plain", sentence(warning))));
}

function textSections(bead) {
  return Object.entries(TEXT_NAMES).map(([name, heading]) => {
    const met = name === "acceptance_criteria" && bead.criteria && h("span", "aside", `${bead.criteria[0]} of ${bead.criteria[1]} met`);
    return section(name, [heading, met], prose(bead.texts?.[name]));
  });
}

function changeSection(bead) {
  const isReviewable = bead.awaited || bead.proof?.hasCode || isTouched(drafts.get(`review-${bead.id}`));
  return isReviewable && section("change", "The change", whenLoaded(changeOf(bead, `${bead.mark} ${bead.talk?.length}`), (change) => [
    !bead.proof && [receiptFigures(change.receipt), change.doubted?.map(doubtNote)],
    diff(change), (!bead.approvedBy || isTouched(drafts.get(`review-${bead.id}`))) && reviewForm(bead, change),
  ]));
}

function standingSection({ standing }) {
  if (!standing) return null;
  const steps = LOOP.map((name) => h("li", { "aria-current": name === standing.step ? "step" : null }, name));
  const items = standing.evidence.filter((item) => item.state !== "n/a").map((item) => [evidenceChip([item.name, item.state]), worded(item.detail)]);
  return section("standing", ["What it owes", h("span", "aside", standing.mode)], h("ol", "loop", steps), terms([...items, ["Next", h("code", {}, standing.next)]]));
}

function entry(who, what, at, ...body) {
  return h("li", "entry", h("div", "small", h("strong", {}, who), " ", h("span", "muted", dotted(what, ago(at)))), body);
}

function attemptsSection({ attempts }) {
  const attempt = ({ agent, stage, at, reason, said }) => entry(agent, stage, at, output(reason), said && h("p", "as-typed small", `Its last words: ${said}`));
  return section("attempts", "Attempts that fell short", attempts && h("ol", "entries", attempts.map(attempt)));
}

function talkSection(bead) {
  const [list, talk] = [`talk-${bead.id}`, bead.talk ?? []];
  const limit = chosen(list, 30);
  return section("talk", "Notes and comments", moreButton(list, limit, talk.length, 100),
    talk.length && h("ol", "entries", talk.slice(-limit).map(({ who, kind, at, body }) => entry(who, kind, at, prose(body)))),
    decision(`comment-${bead.id}`, `Comment as ${frame.actor}`, [["comment", "Comment"]], { parameters: { bead: bead.id } }));
}

function historySection({ id, history, older }) {
  if (!history) return section("history", "History", h("p", "muted", "This file has the history of the latest beads only. Run ", h("code", {}, `bd history ${id}`), "."));
  const limit = chosen(`history-${id}`, 8);
  const change = ([name, old, now]) => h("div", "small", h("span", "muted", `${name.replaceAll("_", " ")}: `), old != null && [h("s", "muted", old), " → "], now);
  return section("history", "History", h("ol", "entries", history.slice(0, limit).map(({ who, did, at, changes }) => entry(who, did, at, changes.map(change)))),
    moreButton(`history-${id}`, limit, history.length, 100), older && limit >= history.length && h("p", "muted", `bd history ${id} has ${number(older)} more.`));
}

function factsSection(bead) {
  const date = (time) => time && exactly.format(time);
  const lease = bead.holder && (bead.holder.lease > source.now() ? `${span(bead.holder.lease - source.now())} left` : "Run out");
  return section("facts", "Details", frame.writable && priorityButtons(bead), terms([
    ["Assignee", bead.assignee], ["Lease", lease], ["Waits for", bead.wait && waitWords(bead.wait)],
    ["Labels", bead.labels && h("div", "chips", bead.labels.map((label) => chip(label)))],
    ["Created", [ago(bead.created), bead.author && ` by ${bead.author}`]], ["Updated", ago(bead.updated)],
    ["Due", date(bead.due)], ["Deferred to", date(bead.until)], ["External", bead.external],
  ]));
}

function linksSection(bead) {
  const draft = draftOf(`unlink-${bead.id}`);
  const sides = [bead.needs, bead.neededBy].flatMap((links = [], side) => links.map((other) => ({ other, side })));
  const groups = Map.groupBy(sides, ({ other, side }) => (Object.hasOwn(EDGE_NAMES, other.edge) ? EDGE_NAMES[other.edge][side] : `${other.edge}${side ? " (to this)" : ""}`));
  const row = ({ other, side }) => {
    const onclick = () => submit(draft, "unlink", side ? { bead: other.id, other: bead.id } : { bead: bead.id, other: other.id });
    return h("li", { key: other.id }, beadLink(other, `link-${side}-${other.edge}`),
      frame.writable && h("button", { class: "quiet", "aria-label": `Remove the link with ${other.id}`, onclick }, "✕"));
  };
  const group = ([name, links]) => {
    const list = `links-${bead.id}-${name}`;
    return [h("h3", {}, name), h("ul", "links", links.slice(0, chosen(list, 12)).map(row)), moreButton(list, chosen(list, 12), links.length, 100)];
  };
  const isDrawn = bead.state !== "closed" && sides.some(({ other }) => other.state !== "closed" && /blocks|waits-for|parent-child/.test(other.edge));
  const inGraph = isDrawn && h("a", { id: "in-graph", href: addressOf({ view: "graph", around: bead.id }) }, "Show in the graph");
  return section("links", "Links", [...groups].map(group), draft.error && problemNote(draft.error), inGraph, frame.writable && linkForm(bead));
}

function actionsSection(bead) {
  const isFree = !bead.holder && bead.state !== "closed" && !bead.wait;
  const actions = [
    bead.wait && ["resolve", "End the wait", "Why (optional)"],
    !["open", "blocked"].includes(bead.status) && ["reopen", bead.holder ? `Release from ${bead.holder.name}` : "Reopen", "Why (optional)"],
    isFree && bead.status !== "deferred" && ["defer", "Defer", "Until, such as +3d (optional)"],
    isFree && ["drop", "Close as not done", "Why"],
  ];
  const action = ([name, words, label]) => {
    const id = `${name}-${bead.id}`;
    const how = { seen: bead.mark, parameters: { bead: bead.id }, after: () => choose(id, false) };
    const onclick = () => (forgetIfUntouched(id), choose(id, !chosen(id)), focusOn(`${id}-text`));
    return [h("button", { id: `action-${name}`, "aria-expanded": Boolean(chosen(id)), onclick }, `${words}…`), chosen(id) && decision(id, label, [[name, words]], how)];
  };
  return frame.writable && section("actions", "Actions", actions.filter(Boolean).map(action));
}
