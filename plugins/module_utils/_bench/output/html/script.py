"""The pages' script. It draws the charts, keeps their time axes together, and reads out their values at one moment."""

_DRAWING = """
const plots = JSON.parse(document.getElementById("plots").textContent);
const panel = document.querySelector(".charts");
const charts = [...panel.querySelectorAll(".chart")];
const config = {displayModeBar: false, showTips: false, doubleClick: false};
const isTouch = matchMedia("(pointer: coarse)").matches;
const {l: leftMargin, r: rightMargin} = plots[0].layout.margin;
const seconds = plots[0].layout.xaxis.range[1];
const PAPER_PX = 700, LETTER_PX = 7, SHORTEST_VIEW_S = 2;
let view = [0, seconds];
let isPrinting = false;

// The labels that end before the next one begins.
function labelsWithRoom(labels, width) {
  const pxPerSecond = (width - leftMargin - rightMargin) / (view[1] - view[0]);
  return labels.filter((label, index) => {
    const until = Math.min(labels[index + 1]?.x ?? Infinity, view[1]);
    return label.x >= view[0] && (until - label.x) * pxPerSecond > label.text.length * LETTER_PX;
  });
}

function draw() {
  charts.forEach((chart, index) => {
    const {data, layout} = plots[index];
    const width = isPrinting ? PAPER_PX : chart.clientWidth;
    const xaxis = {...layout.xaxis, range: [...view], nticks: Math.round(width / 75)};
    const annotations = labelsWithRoom(layout.annotations, width);
    Plotly.react(chart, data, {...layout, width, xaxis, annotations, dragmode: isTouch ? false : "zoom"}, config);
    // So that a chart shrinks to paper that is narrower than assumed.
    for (const svg of chart.querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${width} ${layout.height}`);
  });
}

draw();
let drawnWidth = panel.clientWidth;
new ResizeObserver(() => {
  if (panel.clientWidth !== drawnWidth) draw();
  drawnWidth = panel.clientWidth;
}).observe(panel);
addEventListener("beforeprint", () => { isPrinting = true; draw(); });
addEventListener("afterprint", () => { isPrinting = false; draw(); });
"""

_READOUT = """
const readout = panel.querySelector(".readout");
let moment = null;

const span = () => view[1] - view[0];
const plotWidth = () => panel.clientWidth - leftMargin - rightMargin;
const momentAt = clientX =>
  view[0] + (clientX - panel.getBoundingClientRect().left - leftMargin) / plotWidth() * span();
const number = value => value.toLocaleString("en-US", {maximumFractionDigits: value < 100 ? 1 : 0});

function element(tag, text) {
  return Object.assign(document.createElement(tag), {textContent: text});
}

function valueAt(trace, at) {
  const index = (trace.line.shape === "hv" ? Math.floor : Math.round)((at - trace.x0) / trace.dx + 1e-9);
  return trace.y[Math.min(index, Math.round(seconds / trace.dx))] ?? null;
}

// Lines of one name, as the runs of a group are, give the range of their values.
function readings(plot, at) {
  const lines = plot.data.filter(trace => trace.dx);
  return [...new Set(lines.map(trace => trace.name))].map(name => {
    const traces = lines.filter(trace => trace.name === name);
    const values = traces.map(trace => valueAt(trace, at)).filter(value => value !== null);
    const ends = new Set([number(Math.min(...values)), number(Math.max(...values))]);
    const reading = element("span", `${name} `);
    reading.style.setProperty("--c", traces[0].line.color);
    reading.append(element("b", values.length ? [...ends].join(" to ") + plot.suffix : "none"));
    return reading;
  });
}

// Shows every chart's values at that moment, beside `clientY`. Null hides them.
function read(at, clientY = innerHeight / 2) {
  moment = at !== null && at >= view[0] && at <= view[1] ? at : null;
  panel.classList.toggle("reading", moment !== null);
  if (moment === null) return;
  const rows = plots.map(plot => {
    const row = element("p", "");
    row.append(element("em", plot.title), ...readings(plot, moment));
    return row;
  });
  readout.replaceChildren(element("b", `${moment.toLocaleString("en-US", {maximumFractionDigits: 1})} s`), ...rows);

  const x = leftMargin + (moment - view[0]) / span() * plotWidth();
  const {offsetWidth: width, offsetHeight: height} = readout;
  const left = x > panel.clientWidth / 2 ? x - width - 16 : x + 16;
  const onScreen = Math.min(Math.max(clientY - height - 16, 56), innerHeight - height - 8);
  const top = onScreen - panel.getBoundingClientRect().top;
  panel.style.setProperty("--x", `${x}px`);
  readout.style.left = `${Math.max(Math.min(left, panel.clientWidth - width), 0)}px`;
  readout.style.top = `${Math.max(Math.min(top, panel.clientHeight - height), 40)}px`;
}

panel.addEventListener("pointerleave", event => { if (event.pointerType === "mouse") read(null); });
panel.addEventListener("blur", () => read(null));
"""

_ZOOM = """
function show(from, length) {
  length = Math.min(Math.max(length, SHORTEST_VIEW_S), seconds);
  from = Math.min(Math.max(from, 0), seconds - length);
  view = [from, from + length];
  draw();
}

function zoom(factor, around = moment ?? view[0] + span() / 2) {
  show(around - (around - view[0]) / factor, span() / factor);
}

const actions = {
  in: () => zoom(2),
  out: () => zoom(0.5),
  earlier: () => show(view[0] - span() / 2, span()),
  later: () => show(view[0] + span() / 2, span()),
  all: () => show(0, seconds),
};
for (const button of panel.querySelectorAll("button")) {
  button.addEventListener("click", () => { actions[button.value](); read(null); });
}

function moveMoment(direction) {
  const step = Math.max(Math.round(span() / 100), 1);
  const at = Math.min(Math.max(moment === null ? Math.ceil(view[0]) : moment + direction * step, 0), seconds);
  if (at < view[0]) actions.earlier();
  if (at > view[1]) actions.later();
  moment = at;
}

const keys = {
  "+": actions.in, "=": actions.in, "-": actions.out, "0": actions.all, Escape: () => { moment = null; },
  ArrowLeft: () => moveMoment(-1), ArrowRight: () => moveMoment(1),
};
panel.addEventListener("keydown", event => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
  read(moment);
});

const fingers = new Map();  // The clientX of each.
function pinch(event) {
  const [from, to] = [...fingers.values()];
  fingers.set(event.pointerId, event.clientX);
  const [newFrom, newTo] = [...fingers.values()];
  const factor = Math.max(Math.abs(newTo - newFrom), 20) / Math.max(Math.abs(to - from), 20);
  const held = momentAt((from + to) / 2);
  show(held - (momentAt((newFrom + newTo) / 2) - view[0]) / factor, span() / factor);
  read(null);
}

for (const chart of charts) {
  chart.on("plotly_relayout", () => {
    const [from, to] = chart.layout.xaxis.range;
    show(from, to - from);
  });
  chart.on("plotly_doubleclick", actions.all);
  chart.addEventListener("pointerdown", event => {
    if (event.pointerType === "touch") fingers.set(event.pointerId, event.clientX);
    read(momentAt(event.clientX), event.clientY);
  });
  chart.addEventListener("pointermove", event => {
    if (fingers.size === 2) return pinch(event);
    if (fingers.has(event.pointerId)) fingers.set(event.pointerId, event.clientX);
    read(momentAt(event.clientX), event.clientY);
  });
}
addEventListener("pointerup", event => fingers.delete(event.pointerId));
addEventListener("pointercancel", event => { fingers.delete(event.pointerId); read(null); });
"""

SCRIPT = "{" + _DRAWING + _READOUT + _ZOOM + "}"
