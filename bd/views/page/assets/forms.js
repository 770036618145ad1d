// What is typed lives in a draft, and not in the page, so that neither news nor a refusal can lose it.

const drafts = new Map();
let announcement = null;

// `seen` is the mark of what the form first showed. Live news does not move it, so a decision is about what was read.
function draftOf(id, { seen, initial = {} } = {}) {
  if (!drafts.has(id)) drafts.set(id, { id, initial, values: { ...initial } });
  const draft = drafts.get(id);
  draft.seen ??= seen;
  draft.isOvertaken = draft.seen !== seen;
  return draft;
}

const isTouched = (draft) => Boolean(draft) && Object.entries(draft.values).some(([name, value]) => value !== (draft.initial[name] ?? ""));

function forgetIfUntouched(id) {
  if (!isTouched(drafts.get(id)) && !drafts.get(id)?.isBusy) drafts.delete(id);
}

function field(draft, name, label, { tag = "input", choices, oninput, ...props } = {}) {
  const id = `${draft.id}-${name}`;
  const input = (event) => {
    draft.values[name] = event.target.value;
    oninput?.();
  };
  const options = choices?.map(([value, words]) => h("option", { value }, words));
  const control = h(choices ? "select" : tag, { id, value: draft.values[name] ?? "", oninput: input, readonly: !choices && Boolean(draft.isBusy), autocomplete: "off", ...props }, options);
  return h("div", { class: "field", key: id }, h("label", { for: id }, label), control);
}

// Each button is {words, run, tone}. Enter stands for the first, unless the choice must be `deliberate`.
function form(draft, fields, buttons, { deliberate = false } = {}) {
  const press = (button) => (event) => {
    event.preventDefault();
    if (!draft.isBusy) button?.run();
  };
  const first = press(deliberate ? null : buttons[0]);
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) first(event);
  };
  const button = (one, place) => h("button", {
    id: `${draft.id}-button-${place}`, class: one.tone ?? (place ? "" : "primary"), "aria-disabled": Boolean(draft.isBusy),
    ...(place || deliberate ? { type: "button", onclick: press(one) } : { type: "submit" }),
  }, one.words);
  const overtaken = draft.isOvertaken && !draft.isBusy && h("div", { class: "note warn", key: "overtaken" }, "This changed while you were looking. ",
    h("button", { type: "button", onclick: () => ((draft.seen = undefined), render()) }, "I have read it again"));
  return h("form", { id: draft.id, onsubmit: first, onkeydown }, fields, overtaken, draft.error && problemNote(draft.error), h("div", "buttons", buttons.filter(Boolean).map(button)));
}

function announce(words) {
  const made = (announcement = { words });
  setTimeout(() => {
    if (announcement === made) announcement = null;
  }, 6000);
}

// Gives the server's answer, or nothing if it refused.
async function submit(draft, action, parameters) {
  Object.assign(draft, { isBusy: true, error: null });
  render();
  let answer;
  try {
    answer = await source.act(action, parameters);
    announce([answer.done, ...answer.notices.map(sentence)].join(" "));
  } catch (error) {
    draft.error = error;
  }
  if (draft.error?.code === "stale") readAgain();
  if (draft.error?.code !== "offline") await renewParts();
  if (draft.error?.code === "stale") draft.seen = undefined;
  draft.isBusy = false;
  if (answer) drafts.delete(draft.id);
  render();
  return answer;
}

// A box for a few words, and a button for each thing that can be done with them: [action, words, tone].
function decision(id, label, choices, { seen, parameters, after, deliberate } = {}) {
  if (!frame.writable) return null;
  const draft = draftOf(id, { seen });
  const buttons = choices.map(([action, words, tone, own]) => ({
    words, tone,
    run: async () => {
      const given = own ?? { ...parameters, seen: draft.seen };
      if (await submit(draft, action, label ? { ...given, text: draft.values.text ?? "" } : given)) after?.();
    },
  }));
  return form(draft, label && field(draft, "text", label, { tag: "textarea", rows: 2 }), buttons, { deliberate });
}
