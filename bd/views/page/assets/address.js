// The address holds the view, the search and the open bead, so that Back works and each can be linked to.

const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressOf = (state) => "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
const address = (changes) => addressOf({ ...here(), ...changes });
const beadAddress = (id) => address({ bead: id, new: "" });

// Where the person was on each page that they have left.
const places = new Map();
let shownAddress = location.hash;
let placeToRestore = null;

function currentPlace() {
  const canvas = document.getElementById("canvas");
  return { top: scrollY, focus: document.activeElement.id, canvas: canvas && [canvas.scrollLeft, canvas.scrollTop] };
}

function arrive({ isTyping = false } = {}) {
  if (!placeToRestore) places.set(shownAddress, currentPlace());
  if (!isTyping) parts.delete("search"); // the hits of another search must not pass for this one's
  shownAddress = location.hash;
  placeToRestore = isTyping ? { top: 0, focus: "search" } : (places.get(shownAddress) ?? { top: 0 });
  for (const id of drafts.keys()) forgetIfUntouched(id);
  render();
}

function restorePlace() {
  if (!placeToRestore || document.querySelector("main > .loading")) return;
  const { top, focus, canvas } = placeToRestore;
  placeToRestore = null;
  [focus, "new-title", "heading"].find((id) => id && focusOn(id, { preventScroll: true }));
  if (canvas) document.getElementById("canvas")?.scrollTo(...canvas);
  scrollTo(0, top);
}

// A search is one step in the history, however many keys it took.
function searchFor(q) {
  const state = here();
  history[state.q && !state.bead && !state.new ? "replaceState" : "pushState"](null, "", addressOf({ view: state.view, q }));
  arrive({ isTyping: true });
}

function reloadInPlace() {
  history.replaceState({ place: currentPlace(), preferences: [...preferences] }, "");
  location.reload();
}

function resumeAfterReload() {
  history.scrollRestoration = "manual";
  placeToRestore = history.state?.place;
  for (const [name, value] of history.state?.preferences ?? []) preferences.set(name, value);
  history.replaceState(null, "");
}
