// Shows the run's feed. Every figure comes worked out, and all text goes in as text.

import { axes } from "./chart.js";

const MOST_GROUPS_AT_ONCE = 4;
const LIVE_STATES = ["preparing", "calling", "calling unseen"];
const RETRY_MS = 500;

let feed = new Map();
let followed = 0; // the group of the latest call
const entry = (kind, name = "") => feed.get(`${kind} ${name}`);
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const isSetupOnly = () => entry("groups")[0].call === "setup-only";
const trialWord = () => (isSetupOnly() ? "trial" : "call"); // such a trial has many calls

function element(name, className, ...children) {
  const node = Object.assign(document.createElement(name), { className });
  node.append(...children); // a string becomes a text node
  return node;
}

function swatch(arm, dashed = false) {
  const node = element("span", dashed ? "arm swatch dashed" : "arm swatch");
  node.style.setProperty("--arm", arm.color);
  return node;
}

/** Returns its SVG, which has a size once all the figures beside it are in the page. */
function addFigure(parent, title, help, legend) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", title);
  const caption = element("figcaption", "", `${title} `, element("small", "", help));
  parent.append(element("figure", "", caption, svg, element("ul", "legend", ...legend)));
  return svg;
}

function shownGroup() {
  const chosen = byId("group").selectedIndex;
  return entry("groups")[chosen > 0 ? chosen - 1 : followed];
}

function setStatus(text, className) {
  Object.assign(byId("status"), { textContent: text, className });
}

function drawRun() {
  const run = entry("run");
  const names = entry("groups")[followed].arms.filter((arm) => run.calling.includes(arm.label));
  const calling = `Repeat ${run.repeat}: calling with ${names.map((arm) => arm.name).join(" and ")}.`;
  const rest = `To run the rest: ${run.resume}`;
  const why = isSetupOnly() ? "" : "The server is in another container or on another host. ";
  const [text, className = ""] = {
    preparing: ["Getting the next call ready."],
    calling: [calling],
    "calling unseen": [`${calling} ${why}Each ${trialWord()} is drawn when it ends.`],
    writing: ["The calls are over. Writing the report."],
    "handed over": [`The calls are over, and the service analysis is writing ${run.report}. The terminal says when it is ready.`],
    ready: [`The report is ready: ${run.report}`, "ready"],
    failed: [`The run failed, and the terminal says why. Its report: ${run.report}`, "trouble"],
    "report interrupted": [`The run was interrupted before it had a report. To write one: ${run.analyze}`, "trouble"],
    "report failed": [`The report could not be written, and the terminal says why. To try again: ${run.analyze}`, "trouble"],
    interrupted: [`The run was interrupted. ${rest}`, "trouble"],
    stopped: [`The run failed, and the terminal says why. ${rest}`, "trouble"],
  }[run.state];
  setStatus(text, className);
  document.title = `${run.folder}: curvecall, ${LIVE_STATES.includes(run.state) ? "live" : run.state}`;
  Object.assign(byId("progress"), { max: run.planned, value: run.done + run.failed });
  const planned = counted(run.planned, trialWord()) + (run.sequential && LIVE_STATES.includes(run.state) ? " planned so far" : "");
  byId("tally").textContent = `${run.done} of ${planned}${run.failed ? `, ${run.failed} failed` : ""}`;
}

function drawChooser() {
  const titles = entry("groups").map((group) => group.title);
  byId("group").replaceChildren(...["the latest call", ...titles].map((title) => new Option(title)));
  byId("chooser").hidden = titles.length < 2;
}

/** From zero. A few peaks may run off the top, or one stall would flatten all the rest. */
function heightOf(chart, values) {
  const sorted = values.filter((value) => value !== null).sort((a, b) => a - b);
  const highest = sorted.at(-1) ?? 0;
  if (chart.unit === "packets") return { range: [0, Math.max(1.1 * highest, 4)], whole: true };
  const top = Math.min(1.1 * highest, 3 * sorted[Math.floor(0.95 * sorted.length)]) || 1;
  return { range: [Math.min(sorted[0] ?? 0, 0), Math.abs(top)] };
}

function drawCalls() {
  const group = shownGroup();
  const traces = group.arms.flatMap((arm) =>
    (entry("traces", arm.label) ?? []).map((trace, i) => ({ ...trace, arm, dashed: i > 0 })),
  );
  const arms = [...new Set(traces.map((trace) => trace.arm))];
  const first = traces.length ? Math.min(...traces.map((trace) => trace.x[0] ?? 0)) : 0;
  const last = Math.max(0, ...traces.map((trace) => trace.x.at(-1) ?? 0));
  const room = Math.min(entry("run").seconds, 30); // so that a short call's axis stands still
  const xAxis = isSetupOnly()
    ? { range: [0, Math.max(last, 2)], label: "handshake", whole: true }
    : { range: [first > 1 ? first : 0, Math.max(last, room)], label: "seconds into the call" };

  byId("calls-title").textContent = `Each arm's latest ${trialWord()}: ${group.title}`;
  byId("calls-help").hidden = isSetupOnly();
  byId("calls").replaceChildren();
  const svgs = group.charts.map((chart) => {
    const legend = traces.map(({ arm, dashed, direction, lines }) => {
      const name = direction ? `${arm.name}, ${direction}` : arm.name;
      return element("li", "", swatch(arm, dashed), `${name}: ${lines[chart.key].summary}`);
    });
    return addFigure(byId("calls"), `${chart.title} (${chart.unit})`, chart.help, legend);
  });
  group.charts.forEach((chart, i) => {
    const lines = traces.map((trace) => trace.lines[chart.key].y);
    const plot = axes(svgs[i], xAxis, heightOf(chart, lines.flat()));
    traces.forEach((trace, j) => {
      // Arms often lose the very same packets, so each line is thinner than the one under it.
      const above = chart.unit === "packets" ? arms.length - 1 - arms.indexOf(trace.arm) : 0;
      plot.line(trace.x, lines[j], trace.arm.color, trace.dashed, 2 + above * Math.min(4, 10 / arms.length));
    });
  });
}

function armFigures(arm) {
  const { trials = 0, marks = [], figures = [] } = entry("figures", arm.label) ?? {};
  const about = element("small", "", [counted(trials, trialWord()), ...marks].join(", "));
  const cells = figures.map(({ heading, value, doubts }) => {
    const figure = element("dd", "", value, ...doubts.map((doubt) => element("small", "", doubt)));
    return element("div", "", element("dt", "quiet", heading), figure);
  });
  return element("div", "figures", element("p", "", swatch(arm), arm.name, about), element("dl", "", ...cells));
}

/** Holds zero and the latest intervals. The first ones are so wide that they may run off it. */
function spanOf(differences) {
  const ends = differences.flatMap(({ steps }) => {
    const [, value, low, high] = steps.at(-1);
    const reach = 4 * (high - low);
    const near = (each) => (low === null ? each : Math.min(Math.max(each, value - reach), value + reach));
    return steps.flatMap((step) => step.slice(1).filter((each) => each !== null).map(near));
  });
  const [low, high] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const room = 0.08 * (high - low) || 1;
  return { range: [low - room, high + room] };
}

function drawDifferences(parent, group) {
  const armOf = (difference) => group.arms.find((arm) => arm.label === difference.arm);
  const own = (entry("differences") ?? []).filter(armOf);
  const metrics = [...new Set(own.map((each) => each.metric))];
  const byMetric = metrics.map((metric) => own.filter((each) => each.metric === metric));
  const svgs = byMetric.map((differences) => {
    const legend = differences.map((each) => {
      const verdict = each.verdict ? element("span", `verdict ${each.verdict}`, each.verdict) : "";
      return element("li", "", swatch(armOf(each)), verdict, each.sentence);
    });
    const { metric, unit, baseline } = differences[0];
    return addFigure(parent, `Difference in ${metric} (${unit})`, `Baseline: ${baseline}`, legend);
  });
  byMetric.forEach((differences, i) => {
    const repeats = Math.max(4, ...differences.map(({ steps }) => steps.at(-1)[0]));
    const xAxis = { range: [0.5, repeats + 0.5], label: "repeats", whole: true };
    const plot = axes(svgs[i], xAxis, spanOf(differences));
    differences.forEach((each, j) => {
      const aside = (0.6 * (j + 0.5)) / differences.length - 0.3; // so that no bar hides another
      plot.intervals(each.steps.map(([place, ...rest]) => [place + aside, ...rest]), armOf(each).color);
    });
  });
}

function drawAnswer() {
  const groups = entry("groups");
  const compared = groups.some((group) => group.arms.length > 1);
  byId("answer-help").textContent = [
    "From the second repeat on, each figure has a 95% interval, which tends to narrow with every repeat.",
    compared ? "Two arms differ only if the interval of their difference leaves out zero." : "",
    entry("run").sequential
      ? "The intervals hold whenever the run stops."
      : "This run has a fixed count of repeats, so quote only its last intervals.",
  ].join(" ");
  byId("answer").replaceChildren();
  for (const group of groups.length > MOST_GROUPS_AT_ONCE ? [shownGroup()] : groups) {
    const charts = element("div", "charts differences");
    byId("answer").append(element("h3", "", group.title), ...group.arms.map(armFigures), charts);
    drawDifferences(charts, group);
  }
  const notes = entry("notes") ?? [];
  byId("notes-section").hidden = !notes.length;
  byId("notes").replaceChildren(...notes.map((note) => element("li", "", note)));
}

function draw(onlyCalls = false) {
  if (!entry("run")) return;
  byId("main").hidden = false;
  // While a part is redrawn the page is shorter, and the browser would scroll up.
  document.body.style.minHeight = `${document.body.offsetHeight}px`;
  drawCalls();
  if (!onlyCalls) drawAnswer();
  document.body.style.minHeight = "";
}

function show(changes) {
  for (const [kind, name, value] of changes) feed.set(`${kind} ${name}`, value);
  const run = entry("run");
  if (!changes.length || !run) return;
  if (changes.some(([kind]) => kind === "groups")) drawChooser();
  followed = Math.max(0, entry("groups").findIndex((group) => group.arms.some((arm) => arm.label === run.latest)));
  drawRun();
  draw(changes.every(([kind]) => kind === "traces"));
}

/** It never gives up, as a run that is resumed comes back on the same port. */
function follow() {
  const events = new EventSource("events");
  let wasOpen = false;
  events.onopen = () => {
    wasOpen = true;
    feed = new Map(); // it may be another run
  };
  events.onmessage = ({ data }) => show(JSON.parse(data));
  events.onerror = () => {
    events.close();
    const state = entry("run")?.state ?? "preparing";
    // While it writes the report, the run lets a new connection wait. So a refusal means that it died.
    if (LIVE_STATES.includes(state) || (state === "writing" && !wasOpen)) {
      setStatus("The run does not answer. Its terminal says why.", "trouble");
    }
    setTimeout(follow, RETRY_MS);
  };
}

follow();
byId("group").onchange = window.onresize = () => draw();
