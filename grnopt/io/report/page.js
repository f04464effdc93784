"use strict";

const $ = (id) => document.getElementById(id);
const { edges, genes, courses } = JSON.parse($("contents").textContent);
const every = edges.target.map((_, e) => e);
const rated = edges.probability.some((p) => p !== null);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const MOST_ROWS = 500;
const MOST_LABELS = 150;
const MOST_HEADS = 2000;
const SIGNS = new Map([
  [1, { colour: "#0072B2", head: "arrow", word: "activates" }],
  [-1, { colour: "#D55E00", head: "line-ew", word: "represses" }],
  [null, { colour: "#7A7A7A", head: "circle", word: "" }],
]);
const PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
};

// Plotly reads tags and maths in its labels, and a name is only ever text.
const literal = (text) => text.replace(/[&<>$]/g, (c) => `&#${c.charCodeAt(0)};`);

let chosen = edges.target[0] ?? 0;

function shownEdges() {
  const near = (e) => !$("near").checked || [edges.regulator[e], edges.target[e]].includes(chosen);
  const placed = (e) => genes.x[edges.regulator[e]] !== null && genes.x[edges.target[e]] !== null;
  const likely = (e) => (edges.probability[e] ?? 1) >= $("cutoff").valueAsNumber;
  return every.filter((e) => near(e) && placed(e) && likely(e));
}

// An edge bends to one side, so that the two between a pair of genes stay apart.
function curve(e, rim) {
  const [from, to] = [edges.regulator[e], edges.target[e]];
  const [x, y] = [genes.x[from], genes.y[from]];
  const [dx, dy] = [genes.x[to] - x, genes.y[to] - y];
  const end = Math.max(1 - rim / Math.hypot(dx, dy), 0.6);
  return [0, 1, 2, 3, 4, 5, 6].map((i) => {
    if (from === to) return [x + rim * Math.sin(0.9 * i), y + rim * (1 - Math.cos(0.9 * i))];
    const t = (end * i) / 6;
    return [x + t * dx + 0.2 * t * (1 - t) * dy, y + t * dy - 0.2 * t * (1 - t) * dx];
  });
}

function edgeTraces(shown, rim, scale) {
  const boldness = (e) => (edges.probability[e] ?? 0.5) >= 0.9 ? 2 : +((edges.probability[e] ?? 0.5) >= 0.5);
  return [0, 1, 2].flatMap((bold) => [...SIGNS].flatMap(([sign, { colour, head }]) => {
    const curves = shown.filter((e) => edges.sign[e] === sign && boldness(e) === bold).map((e) => curve(e, rim));
    const line = { color: colour, width: Math.max(scale * [1, 1.4, 2.2][bold], 0.8) };
    const common = { hoverinfo: "skip", opacity: [0.45, 0.7, 0.95][bold] };
    const along = (axis) => curves.flatMap((points) => [...points.map((p) => p[axis]), null]);
    const tips = shown.length <= MOST_HEADS ? curves : [];
    const angle = tips.map((p) => (Math.atan2(p[6][0] - p[5][0], p[6][1] - p[5][1]) * 180) / Math.PI);
    return [
      { ...common, mode: "lines", x: along(0), y: along(1), line },
      {
        ...common,
        mode: "markers",
        x: tips.map((p) => p[6][0]),
        y: tips.map((p) => p[6][1]),
        marker: { symbol: head, angle, color: colour, size: scale * 9, line },
      },
    ];
  }));
}

function drawNetwork() {
  const shown = shownEdges();
  const nodes = [...new Set(shown.flatMap((e) => [edges.regulator[e], edges.target[e]]))];
  const rim = Math.min(0.3 / Math.sqrt(genes.x.filter((x) => x !== null).length), 0.05);
  const scale = Math.min(Math.max(8 / Math.sqrt(nodes.length), 0.4), 1);
  const points = {
    mode: nodes.length <= MOST_LABELS ? "markers+text" : "markers",
    x: nodes.map((g) => genes.x[g]),
    y: nodes.map((g) => genes.y[g]),
    text: nodes.map((g) => literal(genes.name[g])),
    customdata: nodes,
    hoverinfo: "text",
    textposition: "top center",
    cliponaxis: false,
    marker: { size: 13 * scale, color: nodes.map((g) => (g === chosen ? "#E69F00" : "#555")) },
  };
  Plotly.react("network", [...edgeTraces(shown, rim, scale), points], {
    showlegend: false,
    dragmode: "pan",
    hovermode: "closest",
    margin: { l: 10, r: 10, t: 20, b: 10 },
    xaxis: { visible: false },
    yaxis: { visible: false, scaleanchor: "x" },
    uirevision: $("near").checked ? chosen + 1 : "all", // the zoom stays while this does
  }, { ...CONFIG, scrollZoom: true });
  $("cutoff-value").textContent = $("cutoff").valueAsNumber.toFixed(2);
  $("drawn").textContent = `${counted(shown.length, "edge")} among ${counted(nodes.length, "gene")}`;
}

function unpacked(text) {
  const raw = atob(text);
  const bytes = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) bytes[i] = raw.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

const measured = courses && unpacked(courses.measured);
const fitted = courses?.fitted && unpacked(courses.fitted);

function drawGene() {
  const error = genes.error[chosen];
  $("gene").value = genes.name[chosen];
  $("about").textContent = `Rule: ${genes.rule[chosen]}.` +
    (error === null ? "" : ` On unseen samples its error is ${error.toFixed(2)} times that of "nothing changes".`);
  if (!courses) return;
  const traces = courses.series.flatMap((name, s) => {
    const [first, stop] = courses.bounds.slice(s, s + 2);
    const of = (all) => [...all.subarray(chosen * courses.times.length).subarray(first, stop)];
    const colour = { color: PALETTE[s % PALETTE.length] };
    const common = { x: courses.times.slice(first, stop), name: literal(name), legendgroup: `${s}` };
    const visible = s < 3 || "legendonly";
    const points = { ...common, visible, y: of(measured), mode: "markers", marker: colour };
    const line = fitted && { ...common, visible, y: of(fitted), mode: "lines", line: colour, showlegend: false };
    return line ? [points, line] : [points];
  });
  Plotly.react("course", traces, {
    height: 340,
    margin: { l: 60, r: 10, t: 20, b: 45 },
    legend: { title: { text: "series" } },
    xaxis: { title: { text: literal(courses.unit ? `time (${courses.unit})` : "time") }, zeroline: false },
    yaxis: { title: { text: literal(genes.name[chosen]) }, zeroline: false, uirevision: chosen + 1 },
    uirevision: "series",
  }, CONFIG);
}

function choose(gene) {
  chosen = gene;
  drawNetwork();
  drawGene();
}

const number = (value, digits) => (typeof value === "number" ? value.toFixed(digits) : value ?? "");
const COLUMNS = {
  regulator: (e) => genes.name[edges.regulator[e]],
  target: (e) => genes.name[edges.target[e]],
  sign: (e) => SIGNS.get(edges.sign[e]).word,
  ...(rated && { probability: (e) => number(edges.probability[e], 2) }),
  gain: (e) => number(edges.gain[e], 2),
  ...(edges.recurrence && { recurrence: (e) => number(edges.recurrence[e], 2) }),
  "in the network": (e) => (edges.present[e] ? "yes" : "no"),
};

function row(tag, texts) {
  const tr = document.createElement("tr");
  tr.append(...texts.map((textContent) => Object.assign(document.createElement(tag), { textContent })));
  return tr;
}

function drawTable() {
  const wanted = $("search").value.trim().toLowerCase();
  const names = genes.name.map((name) => name.toLowerCase());
  const at = (e, test) => test(names[edges.regulator[e]]) || test(names[edges.target[e]]);
  const exact = (e) => at(e, (name) => name === wanted);
  const found = every.filter((e) => at(e, (name) => name.includes(wanted))).sort((a, b) => exact(b) - exact(a));
  $("edges").tBodies[0].replaceChildren(...found.slice(0, MOST_ROWS).map((e) => {
    const tr = row("td", Object.values(COLUMNS).map((cell) => cell(e)));
    [edges.regulator[e], edges.target[e]].forEach((gene, i) => (tr.cells[i].onclick = () => choose(gene)));
    return tr;
  }));
  $("found").textContent = counted(found.length, "edge") + (found.length > MOST_ROWS ? `, of which the first ${MOST_ROWS} are shown` : "");
}

// Start at a half, or lower if that would hide most of the network.
const own = every.filter((e) => edges.present[e]).map((e) => edges.probability[e] ?? 1).sort((a, b) => a - b);
$("cutoff").value = Math.min(Math.floor(100 * (own[own.length >> 1] ?? 0)) / 100, 0.5);
$("genes").append(...genes.name.map((name) => new Option("", name)));
$("edges").tHead.append(row("th", Object.keys(COLUMNS)));
$("course-hint").textContent = !courses
  ? "There are no time courses in this report."
  : `Points are measured${courses.corrected ? ", after the corrections that the scorer made" : ""}. ` +
    (fitted ? "Lines are what the network expected from the samples before each. " : "This method fits no courses. ") +
    "Click a series in the legend to show or hide it.";
choose(chosen);
drawTable();

$("cutoff").oninput = $("near").onchange = drawNetwork;
$("search").oninput = drawTable;
$("gene").oninput = () => genes.name.includes($("gene").value) && choose(genes.name.indexOf($("gene").value));
$("network").on("plotly_click", ({ points }) => choose(points[0].customdata));
