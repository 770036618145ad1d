// What surrounds every view: the header, and any trouble with the connection or the tracker.

let frame = null;

const viewNamed = (name) => (source.views.includes(name) ? name : source.views[0]);

function switchTheme() {
  const isDark = chosen("theme", matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light") === "dark";
  choose("theme", isDark ? "light" : "dark");
}

function header(state) {
  const { words, tone } = source.status();
  const isInView = !(state.q?.trim() || state.bead || state.new);
  const tab = (name) => h("a", { id: `tab-${name}`, href: addressOf({ view: name }), "aria-current": isInView && name === viewNamed(state.view) ? "page" : null },
    capital(name), name === "board" && frame?.needCount && h("span", "badge", number(frame.needCount), h("span", "unseen", " need you")));
  const onkeydown = ({ key }) => {
    if (key === "Enter") document.querySelector("#hits .card")?.focus();
  };
  return h("header", {},
    h("button", { class: "skip", onclick: () => focusOn("heading") }, "Skip to the content"),
    h("span", "project", frame?.project ?? "bd"),
    h("nav", { "aria-label": "Views" }, source.views.map(tab)),
    h("input", { id: "search", type: "search", placeholder: "Search  /", "aria-label": "Search beads", autocomplete: "off", spellcheck: "false",
      value: state.q ?? "", oninput: ({ target }) => searchFor(target.value), onkeydown }),
    h("span", { id: "status", class: "push" }, dot(tone), words, frame && source.act && tone === "good" && h("span", "actor", frame.writable ? ` as ${frame.actor}` : ", read-only")),
    frame?.writable && h("a", { id: "new-bead", class: "button primary", href: addressOf({ view: state.view, new: "1" }) }, "New bead"),
    h("button", { id: "theme", class: "quiet", "aria-label": "Switch between light and dark", onclick: switchTheme }, "◐"));
}

function troubleBar({ error }) {
  const problem = error && !["offline", "locked"].includes(error.code) && `${sentence(error.error)} The page carries on once that is mended.`;
  const words = source.status().trouble || problem;
  return h("div", { id: "trouble", role: "alert" }, words && h("p", "note bad", worded(words)));
}

function frameNotes() {
  const filter = frame.filter && h("p", { id: "filter", class: "note info" }, `Only ${number(frame.chosen)} of ${counted(frame.total, "bead")}: ${frame.filter}`);
  return [filter, frame.warnings.map((warning) => h("p", "note warn", worded(sentence(warning))))];
}
