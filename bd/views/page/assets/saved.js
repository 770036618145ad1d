// The source of a saved page: every part is in the file. While that is watched, the page loads each new edition.

const source = (() => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const beads = new Map(data.beads.map((bead) => [bead.id, bead]));
  const WATCH_LAPSES = 60_000;
  let news = data.watch && { at: Date.now() };

  const listed = (found, limit) => ({ total: found.length, cards: found.slice(0, limit) });

  // As `bd search`: the whole text, in any case, with an id or a title that has it first.
  const folded = (text) => text.toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");
  function search({ text, limit }) {
    const needle = folded(text.trim());
    const rank = (bead) => (folded(bead.id) === needle ? 0 : folded(`${bead.id}\n${bead.storedTitle ?? bead.title}`).includes(needle) ? 1 : 2);
    const hits = data.beads.filter((bead) => (bead.haystack ??= haystack(bead)).includes(needle)).sort((a, b) => rank(a) - rank(b));
    const [closed, unfinished] = [true, false].map((wanted) => listed(hits.filter((bead) => (bead.state === "closed") === wanted), limit));
    return { unfinished, closed };
  }

  function haystack(bead) {
    const talk = (bead.talk ?? []).filter((entry) => !entry.kind.startsWith("review ")).map((entry) => entry.body);
    const texts = [...Object.values(bead.texts ?? {}), ...talk].map((prose) => prose.text);
    return folded([bead.id, bead.storedTitle ?? bead.title, bead.external, ...(bead.labels ?? []), ...texts].join("\n"));
  }

  function graph({ around }) {
    const within = data.drawings.filter((one) => one.members?.includes(around)).sort((a, b) => a.size - b.size);
    return { choices: data.drawings, drawing: data.drawings.find((one) => one.root === around) ?? within[0] ?? data.drawings[0] };
  }

  function bead({ bead: id }) {
    if (beads.has(id)) return beads.get(id);
    const hint = data.frame.filter ? `It holds only beads with ${data.frame.filter}.` : "The bead may be newer than the page, or deleted.";
    throw { code: "not_found", error: `there is no bead ${id} on this page`, hint };
  }

  const readers = {
    search, graph, bead,
    frame: () => data.frame,
    agents: () => data.agents,
    trends: () => data.trends,
    board: ({ limit }) => ({
      holdups: data.holdups,
      columns: Object.fromEntries(Object.entries(data.columns).map(([name, ids]) => [name, listed(ids.flatMap((id) => beads.get(id) ?? []), limit)])),
    }),
    change: ({ bead: id }) => (Object.hasOwn(data.changes, id) ? data.changes[id] : { files: [], absent: `this file holds only the latest diffs; run \`bd review ${id}\`` }),
  };

  function follow(onNews, onStatus, reload) {
    onNews();
    if (!data.watch) return;
    const look = () => {
      const script = Object.assign(document.createElement("script"), { src: `${encodeURIComponent(data.watch.news)}?${Date.now()}` });
      script.onload = script.onerror = ({ type }) => {
        script.remove();
        news = type === "load" ? window.news : null;
        if (news?.edition && news.edition !== data.watch.edition) return reload();
        onStatus();
        setTimeout(look, 500);
      };
      document.head.append(script);
    };
    setTimeout(look, 500);
  }

  const isWatched = () => Boolean(news) && Date.now() - news.at < WATCH_LAPSES;
  function status() {
    if (isWatched()) return { words: "Watched", tone: news.problem ? "bad" : "good", trouble: news.problem && `${sentence(news.problem)} The page carries on once that is mended.` };
    const trouble = data.watch && "This file is no longer watched, so it may be out of date.";
    return { words: `Snapshot, ${span(Date.now() - data.frame.now)} old`, tone: "plain", trouble };
  }

  return {
    follow, status,
    views: data.columns ? ["board", "graph", "agents", "trends"] : ["graph"],
    now: () => (isWatched() ? Date.now() : data.frame.now),
    has: (id) => beads.has(id),
    read: async (name, parameters) => readers[name](parameters),
  };
})();
