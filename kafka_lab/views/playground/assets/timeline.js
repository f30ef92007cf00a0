// The plots over time. The sketch needs no library: it serves saved pages, and a notebook until plotly has arrived.

const PLOT = { height: 186, left: 42, right: 76, top: 42, bottom: 22 };
const LABEL_ROWS = 3;
const DASHES = { dash: "7 3", dot: "2 3" };
const isScatter = ({ style }) => style === "x" || style === "circle";

/** Where everything goes, in pixels. The sketch and plotly both follow it, so one gives way to the other unnoticed. */
function layOutPlot(timeline, { traces, end }, width) {
  const faults = timeline.faults.filter(({ t }) => t <= end).map((fault) => ({ ...fault, until: Math.min(fault.until, end) }));
  const [left, right, top, bottom] = [PLOT.left, Math.max(width - PLOT.right, 80), PLOT.top, PLOT.height - PLOT.bottom];
  const most = Math.max(4, ...traces.flatMap(({ points }) => points.map(([, value]) => value)));
  const range = [-0.04 * most, 1.06 * most];
  const x = (t) => left + (t / end) * (right - left);
  const y = (value) => bottom - ((value - range[0]) / (range[1] - range[0])) * (bottom - top);

  // Where labels compete, what happened to a process beats a fault on a link, and the newer beats the older.
  const taken = Array.from({ length: LABEL_ROWS }, () => []);
  const labelled = faults.toSorted((a, b) => a.on_link - b.on_link || b.t - a.t).map((fault) => {
    const wide = fault.text.length * 6.8;
    for (const from of [x(fault.t) + 4, x(fault.t) - 4 - wide].filter((from) => from >= 0 && from + wide <= width)) {
      const row = taken.findLastIndex((spans) => spans.every(([a, b]) => from > b + 8 || from + wide < a - 8));
      if (row < 0) continue;
      taken[row].push([from, from + wide]);
      return { ...fault, line: 13 * row + 1, before: from < x(fault.t) };
    }
    return { ...fault, line: null };
  });

  let lowest = Infinity;
  const names = traces
    .map((trace) => ({ text: trace.name.split(":")[0], colour: trace.colour, last: trace.points.at(-1)[1] }))
    .filter(({ text }, n, all) => all.findIndex((other) => other.text === text) === n)
    .sort((a, b) => a.last - b.last)
    .map((name) => ({ ...name, y: (lowest = Math.min(y(name.last), lowest - 14)) }));
  return { left, right, top, bottom, most, range, x, y, end, traces, faults: labelled, names };
}

function ticks(limit) {
  const power = 10 ** Math.floor(Math.log10(limit / 4));
  const step = power * [1, 2, 5, 10].find((factor) => limit / (power * factor) <= 5);
  return Array.from({ length: Math.floor(limit / step) + 1 }, (_, n) => +(n * step).toFixed(2));
}

function plotSketch(timeline, plot, cursor, width) {
  const { left, right, top, bottom, most, x, y, end, traces, faults, names } = layOutPlot(timeline, plot, width);
  const shape = ({ style, points }) => {
    const each = (draw) => points.map(([t, value]) => draw(x(t), y(value))).join("");
    if (style === "x") return each((a, b) => `M${a - 3.5} ${b - 3.5}l7 7m0 -7l-7 7`);
    if (style === "circle") return each((a, b) => `M${a - 3} ${b}a3 3 0 1 0 6 0a3 3 0 1 0 -6 0`);
    return `M${left} ${y(0)}${each((a, b) => `H${a}V${b}`)}${style === "area" ? `V${y(0)}` : ""}`;
  };
  return h(
    "svg.sketch",
    { role: "img", "aria-label": `${plot.name} over time, in ${plot.unit}`, width, height: PLOT.height },
    faults.map(({ t, until, line }) => [
      h("rect", { x: x(t), y: top, width: Math.max(x(until) - x(t), 0), height: bottom - top }),
      h("line.onset", { x1: x(t), x2: x(t), y1: line ?? top, y2: bottom }),
    ]),
    faults.map(({ t, text, line, before }) =>
      line !== null && h("text", { x: x(t) + (before ? -4 : 4), y: line + 10, "text-anchor": before && "end" }, text),
    ),
    ticks(most).map((value) => [
      h("line.rule", { x1: left, x2: right, y1: y(value), y2: y(value) }),
      h("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, number(value)),
    ]),
    ticks(end).map((t) => h("text", { x: x(t), y: bottom + 16, "text-anchor": "middle" }, `${t} s`)),
    traces.map((trace) =>
      h(`path.${trace.style}`, { d: shape(trace), "stroke-dasharray": DASHES[trace.style], style: `color:var(--kl-${trace.colour})` }),
    ),
    names.map(({ text, colour, y }) => h("text", { x: right + 6, y: y + 4, style: `fill:var(--kl-${colour}-ink)` }, text)),
    cursor !== null && cursor <= end && h("line.cursor", { x1: x(cursor), x2: x(cursor), y1: top, y2: bottom }),
  );
}

/** The same plot as plotly's data and layout, which add the values on hover, and zoom. */
function plotlyFigure(timeline, plot, cursor, width, { colour, family }) {
  const { top, bottom, most, range, end, traces, faults, names } = layOutPlot(timeline, plot, width);
  const plain = (text) => text.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const share = (pixels) => (bottom - pixels) / (bottom - top);
  const upright = (t, y1, line) => ({ type: "line", x0: t, x1: t, yref: "paper", y0: 0, y1, line });
  const note = { showarrow: false, yref: "paper", borderpad: 0, yanchor: "middle" };
  const axis = { gridcolor: "rgba(128,128,128,0.2)", zeroline: false };
  const data = traces.map((trace) => ({
    name: plain(trace.name),
    x: trace.points.map(([t]) => t),
    y: trace.points.map(([, value]) => value),
    mode: isScatter(trace) ? "markers" : "lines",
    marker: { symbol: isScatter(trace) ? trace.style : "circle", size: 8, color: colour(trace.colour) },
    line: { shape: "hv", width: 2.5, color: colour(trace.colour), dash: DASHES[trace.style]?.replace(" ", "px,").concat("px") },
    fill: trace.style === "area" ? "tozeroy" : "none",
    cliponaxis: false,
    hovertemplate: "%{y:,} at %{x:.2f} s",
  }));
  const layout = {
    width,
    height: PLOT.height,
    margin: { l: PLOT.left, r: PLOT.right, t: top, b: PLOT.bottom, pad: 3, autoexpand: false },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { size: 12, color: colour("muted"), family },
    hoverlabel: { namelength: -1 },
    showlegend: false,
    xaxis: { ...axis, range: [0, end], showgrid: false, ticksuffix: " s", nticks: 6 },
    yaxis: { ...axis, range, tickvals: ticks(most), tickformat: ",", fixedrange: true },
    shapes: [
      ...faults.flatMap(({ t, until, line }) => [
        { ...upright(t, 1, { width: 0 }), type: "rect", x1: until, fillcolor: "rgba(128,136,150,0.11)", layer: "below" },
        { ...upright(t, share(line ?? top), { color: colour("muted"), width: 1, dash: "2px,3px" }), layer: "below" },
      ]),
      ...(cursor === null || cursor > end ? [] : [upright(cursor, 1, { color: colour("ink"), width: 2 })]),
    ],
    annotations: [
      ...faults.filter(({ line }) => line !== null).map(({ t, text, line, before }) => ({
        ...note, x: t, y: share(line + 6), text: plain(text), bgcolor: colour("paper"),
        xanchor: before ? "right" : "left", xshift: before ? -3 : 3,
      })),
      ...names.map((name) => ({
        ...note, x: 1, xref: "paper", xanchor: "left", xshift: 5, y: share(name.y), text: name.text,
        font: { color: colour(`${name.colour}-ink`) },
      })),
    ],
  };
  return { data, layout };
}

function plotTabs(timeline, shown) {
  const tab = ({ name }, n) => h("button", { "data-do": "plot", "data-with": n, "aria-pressed": `${name === shown.name}` }, name);
  return h(".tabs", { role: "group", "aria-label": "What to plot" }, timeline.plots.map(tab), h("span.muted", {}, shown.unit));
}
