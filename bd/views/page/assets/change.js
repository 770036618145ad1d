// Why a close should be believed: its receipt, its doubts, its diff and what the gates printed.

const TRIAL_NAMES = { "fail-to-pass": "Fail-to-pass trial", blindness: "Blindness trial" };

function receiptFigures(receipt) {
  if (!receipt) return null;
  const figure = (label, ...value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  const signed = (added, removed) => [h("span", "toned good", `+${number(added)}`), " ", h("span", "toned bad", `−${number(removed)}`)];
  const gate = (run) => figure(`${run.gate} gate`, h("span", `toned ${run.status === "pass" ? "good" : "bad"}`, run.status === "pass" ? "✓ " : "✗ "), `${run.seconds.toFixed(1)} s`);
  return [
    h("dl", "figures", figure("Files", number(receipt.files)), !receipt.unread && [figure("Lines", signed(receipt.lines_added, receipt.lines_removed)),
      figure("Tests", signed(receipt.tests_added, receipt.tests_removed))], receipt.gates.map(gate)),
    receipt.unread && h("p", "muted", `The change was not read: ${receipt.unread}.`),
    Object.entries(receipt.trials).map(([name, outcome]) => h("p", "small", h("strong", {}, `${TRIAL_NAMES[name] ?? name}: `), outcome)),
  ];
}

const doubtNote = ({ code, detail }) => h("div", "note warn doubt", h("strong", {}, `${capital(code.replaceAll("_", " "))}: `), worded(detail));

function diffLine({ sign, text, old, new: now, doubts }) {
  if (sign === "@") return h("div", "line hunk", text);
  const kind = { "+": "added", "-": "removed" }[sign] ?? "";
  const line = h("div", `line ${kind} ${doubts ? "doubted" : ""}`, h("span", "at", old), h("span", "at", now), h("span", "sign", sign), h("code", {}, text));
  return [line, doubts?.map(doubtNote)];
}

function diffFile(file) {
  const name = file.was === file.path ? file.path : `${file.was} → ${file.path}`;
  const size = [h("span", "toned good", `+${number(file.added)}`), h("span", "toned bad", `−${number(file.removed)}`)];
  return h("details", { class: "file", key: file.path, open: true },
    h("summary", {}, h("code", {}, name), size, file.remarks.map((remark) => h("span", "muted small", remark))),
    file.doubts.map(doubtNote), file.lines.map(diffLine),
    file.cut && h("div", "line hunk", `${counted(file.cut, "more line")}; bd review --full shows all`));
}

const diffsMade = new WeakMap();

function diff(change) {
  if (!diffsMade.has(change)) diffsMade.set(change, h("div", "diff", change.files.map(diffFile)));
  return change.absent ? h("p", "note plain", worded(`The diff is not shown: ${change.absent}.`)) : diffsMade.get(change);
}

// Work that is under way is read once, since reading it runs its trials.
function changeOf(bead, mark) {
  return part("change", { bead: bead.id }, { slot: `change ${bead.id}`, version: bead.state === "closed" ? edition : mark });
}

function reviewForm(bead, change) {
  const choices = [["approve", "Approve"], ["reject", "Reject", "danger"]];
  return decision(`review-${bead.id}`, "Your review (a rejection needs a reason)", choices, { seen: change.mark, parameters: { bead: bead.id }, deliberate: true });
}

function gateRun(run, place) {
  const hasPassed = run.status === "pass";
  const outcome = chip(`${hasPassed ? "✓" : "✗"} ${run.gate}${["pass", "fail"].includes(run.status) ? "" : ` ${run.status}`}`, hasPassed ? "good" : "bad");
  return h("details", { class: "run", key: `${run.at} ${run.gate}`, open: !place && !hasPassed },
    h("summary", {}, outcome, h("code", {}, run.command), h("span", "muted small push", dotted(`${run.seconds.toFixed(1)} s`, run.actor, ago(run.at)))),
    output(run.tail || "It printed nothing."));
}
