// What waits for a person, each with the means to deal with it.

const NEEDS_AT_FIRST = 6;
const REVIEW_KINDS = ["review", "doubts", "waiver"];

const NEEDS = {
  question: { name: "Question", tone: "info", verb: "Answer", label: "Your answer", choices: [["answer", "Send answer"], ["drop", "Close as not done"]] },
  set_aside: { name: "Set aside", tone: "warn", verb: "Decide", label: "What the next attempt should do", choices: [["answer", "Try again"], ["drop", "Close as not done"]] },
  gate: { name: "Gate", tone: "info", verb: "Decide", label: "Reason (optional)", choices: [["resolve", "Let the work go on"]] },
  stuck: { name: "Stuck", tone: "bad", verb: "Help" },
  silent: { name: "Silent", tone: "bad", verb: "Decide" },
  landing: { name: "Did not land", tone: "bad", verb: "Advise", label: "Advice for its next holder (optional)", choices: [["advise", "Leave it for an agent"], ["drop", "Close as not done"]] },
  stalled: { name: "Cannot land", tone: "bad", verb: "Decide", label: "What should change", choices: [["reopen", "Reopen"]] },
  review: { name: "Review", tone: "violet", verb: "Review" },
  doubts: { name: "Doubts", tone: "violet", verb: "Review" },
  waiver: { name: "Waiver", tone: "violet", verb: "Review" },
  held: { name: "Held aside", tone: "plain", verb: "Preview" },
};

function needGist({ kind, bead, who, at, gist }) {
  if (kind === "silent") return `${who} has not been heard from for ${span(source.now() - at)}`;
  if (kind === "stuck") return `${who} says that it is stuck`;
  if (kind === "held") return "They came with commits that are on none of the team's branches";
  return kind === "gate" ? `Waits for ${waitWords(bead.wait)}${gist ? `: ${gist}` : ""}` : gist;
}

function needTitle({ kind, bead, who, gist, holds }) {
  return (holds?.[0] ?? bead)?.title ?? (kind === "held" ? `${gist} by ${who}` : who);
}

const needDraftId = (need) => (REVIEW_KINDS.includes(need.kind) ? `review-${need.bead.id}` : `decide-${need.key}`);

function needForm(need) {
  const { kind, bead, who, mark: seen } = need;
  const id = needDraftId(need);
  if (kind === "held") return decision(id, "", [["accept", "Accept these events"]], { seen });
  if (!bead) return decision(id, "", [["settle", "Mark it as stopped", null, { agent: who }]]);
  const how = { seen, parameters: { bead: bead.id } };
  const isAllowed = ([action]) => action !== "drop" || bead.state !== "in_progress"; // only its holder closes a bead
  if (NEEDS[kind].choices) return decision(id, NEEDS[kind].label, NEEDS[kind].choices.filter(isAllowed), how);
  const choices = [["reopen", "Release the bead"], ["message", `Send to ${who}`, null, { bead: bead.id, agent: who }]];
  return decision(id, `A message to ${who}, or a comment for the next holder`, kind === "stuck" ? choices.reverse() : choices, { ...how, deliberate: true });
}

function needDetails(need) {
  const { kind, bead, body, branch, log, preview, holds } = need;
  if (REVIEW_KINDS.includes(kind)) {
    const why = kind === "waiver" ? h("div", "note warn", h("strong", {}, "Waived: "), body?.text) : kind === "review" && h("p", {}, worded(sentence(body.text)));
    const entry = changeOf(bead, `${need.mark} ${need.at}`);
    return [why, whenLoaded(entry, (change) => [receiptFigures(change.receipt), change.doubted?.map(doubtNote), diff(change), reviewForm(bead, change)])];
  }
  return [
    ["question", "gate"].includes(kind) ? prose(body) : body && output(body.text),
    holds?.map((held) => beadLink(held, `held-${need.key}`)),
    branch && h("p", "muted small", "Its work is on the branch ", h("code", {}, branch), "."),
    kind === "stalled" && h("p", {}, "Once the cause is mended, run ", h("code", {}, `bd land ${bead.id}`), "."),
    kind === "silent" && h("p", "muted small", worded("An agent in another clone is heard from only after `bd sync`. Releasing frees the bead for anyone, and leaves its files alone.")),
    log && h("details", "run", h("summary", {}, "The end of its agent's log"), output(log)),
    preview && [output(preview), h("p", "muted small", "Accepted events cannot be taken back. To refuse them, check out another branch.")],
    needForm(need),
  ];
}

const settledNote = ({ isSettled }) => isSettled && h("p", "note warn", "This was settled elsewhere while you were typing.");

function needRow(need) {
  const { key, kind, bead, who, at } = need;
  const { name, tone, verb } = NEEDS[kind];
  const isOpen = Boolean(chosen(key));
  const onclick = () => {
    forgetIfUntouched(needDraftId(need));
    choose(key, !isOpen);
  };
  const isNamedAlready = ["silent", "stuck", "held"].includes(kind);
  return h("li", { id: `need-${key}`, class: `need ${kind}` },
    h("button", { id: `toggle-${key}`, class: "need-head", "aria-expanded": isOpen, onclick },
      chip(name, tone), h("span", "need-words", h("strong", {}, needTitle(need)), !(isOpen && need.body && kind !== "gate") && h("span", "muted", worded(needGist(need)))),
      h("span", "muted small when", !isNamedAlready && dotted(who, ago(at))), h("span", "verb", isOpen ? "Hide" : frame.writable ? verb : "Show")),
    isOpen && h("div", "need-body", settledNote(need), needDetails(need),
      bead && source.has(bead.id) && h("a", { id: `open-${key}`, href: beadAddress(bead.id), class: "small" }, `Open ${bead.id}`)));
}

let needsShown = [];

// One that is settled elsewhere stays for as long as it holds words that were not sent.
function withUnsent(needs) {
  const kept = [...needs];
  needsShown.forEach((need, place) => {
    const draft = drafts.get(needDraftId(need));
    const isGone = !needs.some((other) => needDraftId(other) === needDraftId(need));
    if (isGone && isTouched(draft) && (chosen(need.key) || here().bead)) kept.splice(place, 0, { ...need, isSettled: !draft.isBusy });
  });
  return (needsShown = kept);
}

function needsSection() {
  const limit = chosen("needs", NEEDS_AT_FIRST);
  const needs = withUnsent(frame.needs).filter((need, place) => place < limit || chosen(need.key));
  return h("section", { id: "needs", class: needs.length ? "" : "calm", "aria-labelledby": "heading" },
    h("h1", { id: "heading" }, "Needs you", frame.needCount && h("span", "badge", number(frame.needCount))),
    needs.length ? h("ul", "needs", needs.map(needRow)) : h("p", "muted", "Nothing waits for a person."),
    moreButton("needs", limit, frame.needCount, 20));
}
