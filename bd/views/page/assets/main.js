// Shows what the address asks for, again after each change.

const VIEWS = { board: boardView, graph: graphView, agents: agentsView, trends: trendsView };

function viewOf(state) {
  if (state.new && frame.writable) return createView;
  if (state.bead) return beadView;
  return state.q?.trim() ? searchView : VIEWS[viewNamed(state.view)];
}

function render() {
  const state = here();
  partsInUse = new Set();
  const framing = part("frame", { limit: chosen("needs", NEEDS_AT_FIRST) + 20, bead: state.bead ?? "" });
  frame = framing.value;
  const view = frame && viewOf(state);
  if (view !== graphView) revealed = null;
  if (!frame && !location.hash) part("board", { limit: CARDS_AT_FIRST }); // so that both are read at once
  draw(document.getElementById("page"), [
    header(state), troubleBar(framing),
    h("main", { id: "main", class: view === graphView ? "full" : null }, frame ? [frameNotes(), view(state)] : !framing.error && h("p", "empty loading", "Loading…")),
    h("div", { id: "announcement", role: "status" }, announcement && h("p", {}, announcement.words)),
  ]);
  if (preferences.has("theme")) document.documentElement.dataset.theme = chosen("theme");
  if (frame) document.title = visible(`${frame.needCount ? `(${frame.needCount}) ` : ""}${state.bead ? `${state.bead} · ` : ""}${frame.project} · bd`);
  restorePlace();
  loadParts(render);
}

addEventListener("hashchange", () => arrive());
addEventListener("resize", () => frame && render());
addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && here().bead) location.hash = address({ bead: "" });
  if (event.key === "/") {
    event.preventDefault();
    document.getElementById("search").focus();
    document.getElementById("search").select();
  }
});
addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(isTouched)) event.preventDefault();
});

resumeAfterReload();
source.follow(renewParts, render, reloadInPlace);
// For the clocks, and for any part that was asked for while the server was away.
setInterval(() => {
  readAgain(({ error }) => error?.code === "offline" && !source.status().trouble);
  if (parts.size && !document.hidden) render();
}, 1000);
