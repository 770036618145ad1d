// The forms that create a bead, edit one, and link it to another.

const PRIORITIES = ["Critical", "High", "Normal", "Low", "Backlog"];
const TEXT_NAMES = { description: "Description", acceptance_criteria: "Acceptance criteria", design: "Design" };
const LINK_KINDS = { needs: "Waits for", blocks: "Blocks", parent: "Is part of", related: "Is related to" };

const labelsIn = (text = "") => text.split(",").map((label) => label.trim()).filter(Boolean);
// A form's controls keep no carriage return, and a line of text no line break.
const asTyped = (name, value) => String(value).replace(/\r\n?/g, "\n").replace(/\n/g, name in TEXT_NAMES ? "\n" : " ");

function beadFields(draft, extra) {
  const types = [...new Set([...frame.types, draft.initial.issue_type])].map((type) => [type, type]);
  const hints = { description: "Markdown", acceptance_criteria: "- [ ] One box for each thing that must be true" };
  return [
    field(draft, "title", "Title"),
    h("div", "fields", field(draft, "issue_type", "Type", { choices: types }),
      field(draft, "priority", "Priority", { choices: PRIORITIES.map((words, level) => [String(level), `P${level} ${words}`]) }),
      field(draft, "assignee", "Assignee"), field(draft, "labels", "Labels", { placeholder: "api, urgent" }), extra),
    Object.entries(TEXT_NAMES).map(([name, label]) => field(draft, name, label, { tag: "textarea", rows: name === "description" ? 6 : 3, placeholder: hints[name] })),
  ];
}

// An id, with the beads that match what has been typed as suggestions.
function beadField(draft, name, label) {
  const text = (draft.values[name] ?? "").trim();
  const hits = text && part("search", { text, limit: 8 }, { slot: `suggest ${draft.id}` }).value?.unfinished.cards;
  const list = `${draft.id}-suggestions`;
  const options = (hits || []).map((bead) => h("option", { value: bead.id }, bead.title));
  return [field(draft, name, label, { list, oninput: render, placeholder: "An id or a title" }), h("datalist", { id: list }, options)];
}

function createView() {
  const draft = draftOf("new", { initial: { issue_type: "task", priority: "2" } });
  const create = async () => {
    const { labels, parent = "", ...fields } = draft.values;
    const answer = await submit(draft, "create", { fields, labels: labelsIn(labels), parent });
    if (answer) location.replace(beadAddress(answer.bead));
  };
  const cancel = () => {
    drafts.delete("new");
    location.replace(address({ new: "" }));
  };
  const buttons = [{ words: "Create", run: create }, { words: "Discard", run: cancel }];
  return h("div", "narrow", h("h1", { id: "heading" }, "New bead"), h("div", "panel", form(draft, beadFields(draft, beadField(draft, "parent", "Part of")), buttons)));
}

function editForm(bead, close) {
  const texts = Object.fromEntries(Object.keys(TEXT_NAMES).map((name) => [name, bead.texts?.[name]?.text ?? ""]));
  const stored = { title: bead.storedTitle ?? bead.title, issue_type: bead.type, priority: bead.priority, assignee: bead.assignee ?? "", ...texts };
  const initial = Object.fromEntries(Object.entries({ ...stored, labels: (bead.labels ?? []).join(", ") }).map(([name, value]) => [name, asTyped(name, value)]));
  const draft = draftOf(`edit-${bead.id}`, { initial });
  draft.stored ??= stored;
  // Only what was changed is sent, so that other people's edits to other fields stand.
  const save = async () => {
    const { values, initial: first } = draft;
    const changes = Object.fromEntries(Object.keys(stored).filter((name) => values[name] !== first[name]).map((name) => [name, [draft.stored[name], values[name]]]));
    const [before, after] = [labelsIn(first.labels), labelsIn(values.labels)];
    const [add, remove] = [after.filter((label) => !before.includes(label)), before.filter((label) => !after.includes(label))];
    if (await submit(draft, "edit", { bead: bead.id, changes, add, remove })) close();
    else Object.assign(draft.stored, draft.error.newer);
  };
  const newer = Object.entries(draft.error?.newer ?? {}).map(([name, value]) => h("div", "newer", h("strong", {}, `The newer ${name.replace("_", " ")}`), output(String(value) || "(empty)")));
  const cancel = () => (drafts.delete(draft.id), close());
  return form(draft, [beadFields(draft), newer], [{ words: newer.length ? "Replace it with mine" : "Save", run: save }, { words: "Discard", run: cancel }]);
}

function priorityButtons(bead) {
  const draft = draftOf(`priority-${bead.id}`);
  const button = (words, level) => h("button", {
    id: `priority-${level}`, title: words, "aria-pressed": level === bead.priority,
    onclick: () => submit(draft, "edit", { bead: bead.id, changes: { priority: [bead.priority, level] }, add: [], remove: [] }),
  }, `P${level}`);
  return [h("div", { class: "segments", role: "group", "aria-label": "Priority" }, PRIORITIES.map(button)), draft.error && problemNote(draft.error)];
}

function linkForm(bead) {
  const draft = draftOf(`link-${bead.id}`, { initial: { how: "needs" } });
  const run = () => submit(draft, "link", { bead: bead.id, how: draft.values.how, other: draft.values.other ?? "" });
  const fields = [field(draft, "how", "This bead", { choices: Object.entries(LINK_KINDS) }), beadField(draft, "other", "Other bead")];
  return h("details", { id: "linking" }, h("summary", {}, "Add a link"), form(draft, fields, [{ words: "Link", run }]));
}
