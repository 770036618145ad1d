// The source of a served page: it asks the server for each part, and waits there for news.

const source = (() => {
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
  const PATIENCE = 20_000;
  let connection = "live";

  // A failure has the shape of bd's own: {error, hint, code}.
  async function ask(path, options = {}) {
    let response;
    try {
      response = await fetch(path, { headers, ...options });
      if (response.ok) return await response.json();
    } catch {
      throw { code: "offline", error: "the board's server did not answer", hint: "Once the page is live again, see whether it went through." };
    }
    if (response.status === 403) throw { code: "locked", error: "this address no longer opens the board", hint: "Use the one that `bd board --serve` printed last." };
    throw await response.json().catch(() => ({ error: "bd failed, which is a bug", hint: "The terminal that runs the board has the details." }));
  }

  const pause = (time) => new Promise((resume) => {
    const end = () => (removeEventListener("visibilitychange", end), resume());
    setTimeout(end, time);
    addEventListener("visibilitychange", end);
  });

  async function follow(onNews, onStatus) {
    let seen = "";
    for (;;) {
      try {
        // A browser keeps only six connections to a server, so a hidden tab holds none open.
        const { mark } = await ask(`/news?seen=${document.hidden || connection !== "live" ? "" : seen}`, { signal: AbortSignal.timeout(PATIENCE) });
        const isNews = mark !== seen || connection !== "live";
        [seen, connection] = [mark, "live"];
        if (isNews) onNews();
        if (document.hidden) await pause(5000);
      } catch (failure) {
        connection = failure.code === "locked" ? "locked" : "lost";
        onStatus();
        await pause(700);
      }
    }
  }

  const TROUBLE = {
    lost: "The connection to bd is lost, so this may be out of date. The page carries on as soon as `bd board --serve` runs again.",
    locked: "The board was started again with another address. Open the one that it printed.",
  };
  return {
    follow,
    views: ["board", "graph", "agents", "trends"],
    now: () => Date.now(),
    has: () => true,
    status: () => (connection === "live" ? { words: "Live", tone: "good" } : { words: "Not connected", tone: "bad", trouble: TROUBLE[connection] }),
    read: (name, parameters) => ask(`/read/${name}?${new URLSearchParams(parameters)}`),
    act: (name, parameters) => ask(`/do/${name}`, { method: "POST", body: JSON.stringify(parameters) }),
  };
})();
