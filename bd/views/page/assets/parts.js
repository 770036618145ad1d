// The parts that the views have asked their source for. What is out of date stays in sight until its successor is here.

const parts = new Map();
const ALWAYS_KEPT = ["frame", "board", "search"];
let edition = 0;
let partsInUse = new Set();

// Gives {value, error, shown}, where `shown` has the parameters of the value. With a `version`, news does not renew it.
function part(name, parameters = {}, { slot = name, version = edition } = {}) {
  if (!parts.has(slot)) parts.set(slot, { name });
  partsInUse.add(slot);
  return Object.assign(parts.get(slot), { parameters, wanted: JSON.stringify([parameters, version]) });
}

function loadParts(onLoad) {
  for (const [slot, entry] of parts) {
    if (!partsInUse.has(slot) && !ALWAYS_KEPT.includes(slot)) parts.delete(slot);
    if (!partsInUse.has(slot) || entry.loading || entry.loaded === entry.wanted) continue;
    const { parameters, wanted } = entry;
    entry.loading = source.read(entry.name, parameters)
      .then((value) => ({ value, shown: parameters, error: null }), (error) => ({ error }))
      .then((outcome) => onLoad(Object.assign(entry, outcome, { loaded: wanted, loading: null })));
  }
}

const partsLoading = () => [...parts.values()].flatMap((entry) => entry.loading ?? []);

async function renewParts() {
  edition += 1;
  render();
  while (partsLoading().length) await Promise.all(partsLoading());
}

function readAgain(isDue = () => true) {
  for (const entry of parts.values()) if (isDue(entry)) entry.loaded = null;
}

// What the person has chosen: what is open, how long each list is, the zoom and the theme.
const preferences = new Map();
const chosen = (name, usual) => preferences.get(name) ?? usual;

function choose(name, value) {
  preferences.set(name, value);
  render();
}

function moreButton(list, shown, total, step, id = `more-${list}`) {
  const onclick = () => choose(list, shown + step);
  return total > shown && h("button", { id, class: "more", onclick }, `Show more (${number(total - shown)} left)`);
}

function whenLoaded({ value, error }, show) {
  if (error && error.code !== "offline" && (!value || error.code === "not_found")) return problemNote(error);
  return value ? show(value) : h("p", "empty loading", "Loading…");
}
