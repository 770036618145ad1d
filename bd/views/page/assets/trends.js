// Plots of throughput and of the gates' pass rate.

const VERDICTS = Object.keys(VERDICT_TONES);
const PLOT = { height: 230, left: 44, right: 22, top: 10, bottom: 24 };

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const percent = (some, whole) => (whole ? `${Math.round((100 * some) / whole)}%` : "–");
const closesIn = (period) => sum(VERDICTS, (verdict) => period[verdict]);
const runsIn = (period) => period.passed + period.failed;
const dayName = (day) => new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

function trendsView() {
  return whenLoaded(part("trends"), (trends) => {
    const unit = chosen("period", "day");
    const periods = trends[unit];
    const choice = (name) => h("button", { id: `by-${name}`, onclick: () => choose("period", name), "aria-pressed": name === unit }, `By ${name}`);
    const headline = (figure, caption) => h("p", {}, h("span", "headline", figure), h("span", "muted", ` ${caption}`));
    const [passed, runs] = [sum(periods, (period) => period.passed), sum(periods, runsIn)];
    const gates = trends.gates.map((gate) => [gate.name, number(gate.runs), percent(gate.passed, gate.runs), `${gate.seconds.toFixed(1)} s`]);
    return [
      h("div", "toolbar", h("h1", { id: "heading" }, "Trends"), h("span", "muted", `${counted(periods.length, unit)} from ${periods[0].start}`), h("div", "segments push", choice("day"), choice("week"))),
      h("div", "panels",
        section("throughput", "Throughput", headline(number(sum(periods, closesIn)), "closed"), throughputPlot(periods),
          h("div", "legend", VERDICTS.map((verdict) => legendKey(`dot ${VERDICT_TONES[verdict]}`, verdict)))),
        section("pass-rate", "Gate pass rate", headline(percent(passed, runs), runs ? `of ${counted(runs, "run")}` : "no gate was run"), passRatePlot(periods))),
      section("gates", "Gates, all time", gates.length && table("Gates", ["Gate", "Runs", "Passed", "Median time"], gates, [1, 2, 3])),
    ];
  });
}

// Axes from 0 to `top`. `marks` gets the scales and the width of one period.
function plot(name, periods, top, unit, marks) {
  const width = Math.min(600, innerWidth - 56);
  const step = (width - PLOT.left - PLOT.right) / periods.length;
  const x = (n) => PLOT.left + (n + 0.5) * step;
  const y = (value) => PLOT.top + (1 - value / top) * (PLOT.height - PLOT.top - PLOT.bottom);
  const levels = [0, 1, 2, 3, 4].map((n) => (top * n) / 4).map((value) => [
    h("line", { x1: PLOT.left, x2: width - PLOT.right, y1: y(value), y2: y(value) }),
    h("text", { x: PLOT.left - 6, y: y(value) + 4, "text-anchor": "end" }, number(value) + unit),
  ]);
  const between = Math.ceil(70 / step);
  const dates = periods.map((period, n) => (periods.length - 1 - n) % between === 0 && h("text", { x: x(n), y: PLOT.height - 6, "text-anchor": "middle" }, dayName(period.start)));
  return h("svg", { class: "plot", viewBox: `0 0 ${width} ${PLOT.height}`, role: "img", "aria-label": name }, levels, dates, marks(x, y, step));
}

function throughputPlot(periods) {
  const quarter = Math.max(1, ...periods.map((period) => closesIn(period) / 4));
  const magnitude = 10 ** Math.floor(Math.log10(quarter));
  return plot("Beads closed", periods, 4 * Math.ceil(quarter / magnitude) * magnitude, "", (x, y, step) =>
    periods.map((period, n) => {
      let height = 0;
      return VERDICTS.filter((verdict) => period[verdict]).map((verdict) => {
        const [base, top] = [y(height), y((height += period[verdict]))];
        const box = { x: x(n) - 0.38 * step, y: top, width: 0.76 * step, height: base - top, rx: 1.5 };
        return h("rect", { class: VERDICT_TONES[verdict], ...box }, h("title", {}, `${period.start}: ${number(period[verdict])} ${verdict}`));
      });
    }));
}

function passRatePlot(periods) {
  return plot("Share of gate runs that passed", periods, 100, "%", (x, y) => {
    const points = periods.flatMap((period, n) => (runsIn(period) ? [{ period, cx: x(n), cy: y((100 * period.passed) / runsIn(period)) }] : []));
    const marks = points.map(({ period, cx, cy }) => h("circle", { cx, cy, r: 3.5 }, h("title", {}, `${period.start}: ${number(period.passed)} of ${counted(runsIn(period), "run")}`)));
    return h("g", "good", h("polyline", { points: points.map(({ cx, cy }) => `${cx},${cy}`).join(" ") }), marks);
  });
}
