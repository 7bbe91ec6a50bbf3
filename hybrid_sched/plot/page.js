// Draws the plan that page.py embeds. Only the bars in view are given to plotly, which keeps a long
// plan quick to zoom.
"use strict";

const MOST_BARS = 1000; // With more in view, they are drawn as outlines, which is far quicker.
const MOST_POINTS = 300; // Of one kind. More would lie on top of each other.
const LETTER_PIXELS = 7; // The width of a letter, for judging whether a name fits its bar.
const BAR_HEIGHT = 0.72;
const FADED = 0.2; // The opacity of the jobs that a search did not find.

const element = (id) => document.getElementById(id);
const plan = JSON.parse(element("plan").textContent);
const { bars, colours } = plan;
const chart = element("chart");
const dated = plan.axis === "date";
const families = [...new Set(plan.families)].sort();

let view = around([...bars.job.keys()], 0.01);
let found = null; // The jobs that the search has found, or null without a search.

// plotly reads its labels as a subset of HTML, so users' text is escaped.
function plain(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// Dates go to plotly as text, so that the reader's own time zone has no say.
function toAxis(time) {
  return dated ? new Date(time).toISOString().slice(0, -1) : time;
}

function fromAxis(value) {
  if (!dated) return value;
  const [day, time = "00"] = value.split(/[ T]/);
  return Date.parse(`${day}T${time.length === 2 ? `${time}:00` : time}Z`);
}

function around(rows, margin) {
  const first = rows.reduce((least, row) => Math.min(least, bars.start[row]), Infinity);
  const last = rows.reduce((most, row) => Math.max(most, bars.end[row]), -Infinity);
  const room = (last - first || 1) * margin;
  return [first - room, last + room];
}

// The rows that a drag by the width of the view could bring into it.
function nearView(spans) {
  const width = view[1] - view[0];
  const near = (row) => spans.end[row] >= view[0] - width && spans.start[row] <= view[1] + width;
  return [...spans.lane.keys()].filter(near);
}

function describe(row) {
  const lines = plan.details
    .filter(([, cells]) => cells[row] !== "")
    .map(([heading, cells]) => plain(`${heading}: ${cells[row].slice(0, 80)}`));
  const name = plain(plan.names[bars.job[row]]);
  return [`<b>${name}</b> on ${plain(plan.lanes[bars.lane[row]])}`, ...lines].join("<br>");
}

// Rectangles as one filled path. Neighbours that are less than a pixel apart are joined, which
// leaves few of a long plan's thousands. The rows are in order within each lane.
function outlines(spans, rows, height, colour, name) {
  const pixel = (view[1] - view[0]) / chart.clientWidth;
  const boxes = [];
  for (const row of rows) {
    const last = boxes.at(-1);
    if (last?.lane === spans.lane[row] && Math.abs(spans.start[row] - last.end) < pixel) {
      last.end = spans.end[row];
    } else {
      boxes.push({ lane: spans.lane[row], start: spans.start[row], end: spans.end[row] });
    }
  }
  const sides = [-height / 2, height / 2, height / 2, -height / 2];
  return {
    type: "scatter", mode: "none", fill: "toself", fillcolor: colour, hoverinfo: "skip", name,
    x: boxes.flatMap(({ start, end }) => [...[start, start, end, end].map(toAxis), null]),
    y: boxes.flatMap(({ lane }) => [...sides.map((side) => lane + side), null]),
  };
}

// At most `most` of the rows, spread evenly.
function sample(rows, most) {
  const step = Math.ceil(rows.length / most);
  return rows.filter((_, place) => place % step === 0);
}

// A point on each bar, which shows its details.
function points(rows, look) {
  return {
    type: "scatter", mode: "markers", showlegend: false, customdata: rows, ...look,
    x: rows.map((row) => toAxis((bars.start[row] + bars.end[row]) / 2)),
    y: rows.map((row) => bars.lane[row] + BAR_HEIGHT / 3), // below the name
    hovertext: rows.map(describe), hoverinfo: "text",
  };
}

// A line through a found job's operations, which shows them however thin their bars are.
function route(rows) {
  const look = { marker: { color: "black", size: 7 }, line: { width: 1, dash: "dot" }, zorder: 3 };
  return points(sample(rows, MOST_POINTS), { ...look, mode: found.size > 1 ? "markers" : "lines+markers" });
}

function label(row) {
  const name = plan.names[bars.job[row]];
  const pixels = ((bars.end[row] - bars.start[row]) / (view[1] - view[0])) * chart.clientWidth;
  return pixels > 2 * LETTER_PIXELS ? plain(name) : "";
}

// One colour's operations, either as bars or as outlines with some points for the details.
function operations(rows, colour, name, crowded) {
  if (crowded) {
    const hovered = found ? [] : sample(rows, MOST_POINTS);
    const unseen = { marker: { opacity: 0 } };
    return [outlines(bars, rows, BAR_HEIGHT, colour, name), points(hovered, unseen)];
  }
  const missed = (row) => element("colour").value === "family" && plan.late[bars.job[row]];
  const line = { color: rows.map((row) => (missed(row) ? colours.MISSED : "white")), width: 1 };
  return [{
    type: "bar", orientation: "h", width: BAR_HEIGHT, marker: { color: colour, line }, name,
    y: rows.map((row) => bars.lane[row]),
    base: rows.map((row) => toAxis(bars.start[row])),
    x: rows.map((row) => bars.end[row] - bars.start[row]),
    text: rows.map(label), textposition: "inside", insidetextanchor: "middle",
    textfont: { color: "#111", size: 11 },
    hovertext: rows.map(describe), hoverinfo: "text", customdata: rows,
  }];
}

function colourOf(job) {
  if (element("colour").value === "late") {
    return plan.late[job] ? ["late", colours.LATE[1]] : ["on time", colours.ON_TIME[0]];
  }
  const place = families.indexOf(plan.families[job]);
  const many = families.length > colours.FAMILIES.length;
  return [many ? "" : plan.families[job], colours.FAMILIES[place % colours.FAMILIES.length]];
}

function colouredOperations(rows, look) {
  const groups = Map.groupBy(rows, (row) => colourOf(bars.job[row])[1]);
  const named = [...groups.values()].map((own) => [own, ...colourOf(bars.job[own[0]])]);
  return named
    .sort((one, other) => one[1].localeCompare(other[1]))
    .flatMap(([own, name, colour]) => operations(own, colour, plain(name), rows.length > MOST_BARS))
    .map((trace) => ({ showlegend: trace.name !== "", ...trace, ...look }));
}

// A mark above the lane of each job's last operation, and a line from there if it is missed.
function dueDates(rows) {
  const due = rows.filter((row) => plan.due[row] !== null);
  const height = (row) => bars.lane[row] - BAR_HEIGHT / 2 - 0.07;
  const late = sample(due.filter((row) => plan.late[bars.job[row]]), MOST_BARS);
  const marks = [...Map.groupBy(due, (row) => `${bars.lane[row]} ${plan.due[row]}`).values()];
  const shown = sample(marks, MOST_POINTS);
  const names = (own) => own.slice(0, 8).map((row) => plain(plan.names[bars.job[row]])).join(", ");
  const missed = (own) => own.some((row) => plan.late[bars.job[row]]);
  return [{
    type: "scatter", mode: "lines", line: { color: colours.MISSED, width: 1 }, zorder: 2,
    x: late.flatMap((row) => [toAxis(plan.due[row]), toAxis(bars.end[row]), null]),
    y: late.flatMap((row) => [height(row), height(row), null]),
    hoverinfo: "skip", showlegend: false,
  }, {
    type: "scatter", mode: "markers", name: "due", zorder: 2, hoverinfo: "text",
    x: shown.map((own) => toAxis(plan.due[own[0]])), y: shown.map((own) => height(own[0])),
    hovertext: shown.map((own) => `Due: ${names(own)}${own.length > 8 ? ", …" : ""}`),
    marker: {
      symbol: "triangle-down", size: 8,
      color: shown.map((own) => (missed(own) ? colours.MISSED : colours.DUE)),
    },
  }];
}

function draw() {
  const near = nearView(bars);
  const sought = found ? [...bars.job.keys()].filter((row) => found.has(bars.job[row])) : near;
  const others = found ? near.filter((row) => !found.has(bars.job[row])) : [];
  const blocks = (spans, height, colour, name) =>
    ({ ...outlines(spans, nearView(spans), height, colour, name), zorder: 1 });
  const traces = [
    ...colouredOperations(others, { opacity: FADED, showlegend: false }),
    ...colouredOperations(sought, {}),
    blocks(plan.setups, BAR_HEIGHT / 2, colours.SETUP, "setup"),
    blocks(plan.busy, BAR_HEIGHT, colours.BUSY, "already busy"),
    // Downtime veils the bars, so that work which pauses is seen to do so and keeps its name.
    { ...blocks(plan.down, BAR_HEIGHT * 1.05, colours.DOWN, "down"), opacity: 0.7 },
    ...dueDates(sought),
    ...(found ? [route(sought)] : []),
  ];
  const layout = {
    height: Math.min(130 + 70 * plan.lanes.length, Math.max(700, 130 + 20 * plan.lanes.length)),
    margin: { t: 40, r: 10, b: 50 }, barmode: "overlay", dragmode: "pan", hovermode: "closest",
    uniformtext: { mode: "hide", minsize: 8 }, hoverlabel: { align: "left", bgcolor: "white" },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    xaxis: { type: dated ? "date" : "linear", range: view.map(toAxis), title: { text: dated ? "" : plan.axis } },
    yaxis: {
      range: [plan.lanes.length - 0.5, -0.6], fixedrange: true, automargin: true, ticklabelstandoff: 6,
      tickvals: [...plan.lanes.keys()], ticktext: plan.lanes.map(plain), showgrid: false, zeroline: false,
    },
  };
  const options = { scrollZoom: true, responsive: true, displayModeBar: false, doubleClick: false };
  return Plotly.react(chart, traces.filter((trace) => trace.x.length), layout, options);
}

// A job of exactly that name, or else all whose names contain it.
function search(zoom) {
  const text = element("find").value.trim().toLowerCase();
  const jobs = (test) => [...plan.names.keys()].filter((job) => test(plan.names[job].toLowerCase()));
  const exact = jobs((name) => name === text);
  found = text ? new Set(exact.length ? exact : jobs((name) => name.includes(text))) : null;
  element("found").textContent = found ? `${found.size} ${found.size === 1 ? "job" : "jobs"} found` : "";
  if (zoom && found?.size) {
    view = around([...bars.job.keys()].filter((row) => found.has(bars.job[row])), 0.3);
  }
  draw();
}

element("colour").value = plan.byFamily ? "family" : "late";
element("colour").disabled = families.length === 0;
element("colour").onchange = draw;
element("find").oninput = () => search(true);
element("whole").onclick = () => {
  view = around([...bars.job.keys()], 0.01);
  element("find").value = "";
  search(false);
};
draw().then(() => {
  chart.on("plotly_relayout", () => {
    view = chart.layout.xaxis.range.map(fromAxis);
    draw();
  });
  chart.on("plotly_click", ({ points: [{ customdata: row }] }) => {
    if (row === undefined) return;
    element("find").value = plan.names[bars.job[row]];
    search(false);
  });
});
