// Who holds what, and what each has finished.

const CONDITION_TONES = { stuck: "bad solid", silent: "bad solid", working: "good", running: "good" };

function agentRow(agent) {
  const holding = (bead) => {
    const { attempt, since, condition } = bead.holder;
    const time = dotted(attempt, `for ${stopwatch(since)}`, condition !== agent.condition && condition);
    return h("div", {}, beadLink(bead, `holds-${agent.name}`), h("div", "muted small indented", time));
  };
  const seen = agent.holds.length ? Math.min(...agent.holds.map((bead) => bead.holder.seen)) : agent.seen;
  return [
    [h("strong", {}, agent.name), agent.role && h("div", "muted small", agent.role)],
    [chip(capital(agent.condition), CONDITION_TONES[agent.condition]), seen && h("div", "muted small", "seen ", ago(seen))],
    [agent.holds.map(holding), agent.reserved.map((scope) => h("div", "muted small", "reserved ", h("code", {}, scope))), !agent.holds.length && !agent.reserved.length && "–"],
    number(agent.closed),
    agent.runs ? `${number(agent.passed)} of ${number(agent.runs)}` : "–",
  ];
}

function agentsView() {
  const headings = ["Agent", "State", "Holds", "Closed, 30 days", "Gates passed, 30 days"];
  return whenLoaded(part("agents"), ({ agents }) => [
    h("div", "toolbar", h("h1", { id: "heading" }, "Agents"), frame.filter && h("span", "muted", "Of the whole tracker, whatever the filter")),
    agents.length ? h("div", "panel stacked", table("Agents", headings, agents.map(agentRow), [3, 4])) : h("p", "empty", "No agent has registered, or claimed or closed a bead, lately."),
  ]);
}
