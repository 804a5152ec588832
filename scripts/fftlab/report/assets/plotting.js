// What all charts share.

const MARKERS = ["circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star"];
const GUIDE_COLOUR = "#666";
const MARK_COLOUR = "#d7191c";
const CHART_PIXELS = 310;
const LEGEND_LINE_PIXELS = 20;
// A longer legend scrolls.
const MAX_LEGEND_LINES = 8;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const PLOTLY_OPTIONS = {
  responsive: true,
  displaylogo: false,
  showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};

// Plotly reads some HTML in its labels.
const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function sizeLabel(size) {
  const label = (axis) => {
    const exponent = Math.log2(axis);
    if (axis <= 4096 || !Number.isInteger(exponent)) return axis;
    return `2${[...String(exponent)].map((digit) => SUPERSCRIPTS[digit]).join("")}`;
  };
  return size.split("x").map(label).join("x");
}

const isShape = (one) => one.size.includes("x");
const bySize = (a, b) => a.points - b.points || a.size.localeCompare(b.size);

function sizeAxis(cases, width) {
  const sorted = [...cases].sort(bySize);
  // Shapes are evenly spaced, or 1025x1025 would hide 1024x1024.
  if (isShape(sorted[0])) {
    const categoryarray = distinct(sorted.map((one) => one.size));
    return { title: { text: "shape" }, type: "category", categoryorder: "array", categoryarray, tickangle: -35, nticks: 16 };
  }
  const powers = sorted.filter((one) => Number.isInteger(Math.log2(one.points)));
  const candidates = distinct(powers.map((one) => one.points)).length > 3 ? powers : sorted;
  const gap = (Math.log2(sorted.at(-1).points / sorted[0].points) * 50) / (width - 70);
  const ticks = [candidates[0]];
  for (const one of candidates) {
    if (Math.log2(one.points / ticks.at(-1).points) > gap) ticks.push(one);
  }
  return {
    title: { text: "size" },
    type: "log",
    tickvals: ticks.map((one) => one.points),
    ticktext: ticks.map((one) => sizeLabel(one.size)),
  };
}

// Logarithmic where the values span enough for that to have ticks.
function valueAxis(title, values, unit = "") {
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  if (!(low > 0 && high > 8 * low)) {
    const exponents = unit ? { exponentformat: "SI", minexponent: 0 } : { exponentformat: "e", minexponent: 5 };
    return { title: { text: title }, type: "linear", rangemode: "tozero", ticksuffix: unit, ...exponents };
  }
  const tickvals = [];
  for (let exponent = Math.floor(Math.log10(low)); exponent <= Math.log10(high) + 1; ++exponent) {
    for (const digit of high > 300 * low ? [1] : [1, 2, 5]) tickvals.push(Number(`${digit}e${exponent}`));
  }
  return { title: { text: title }, type: "log", tickvals, ticktext: tickvals.map(unit ? formatSeconds : formatNumber) };
}

function hoverText(one, line) {
  const bound = one.bound ? `<br>nearest ceiling: ${one.bound}, ${Math.round(100 * one.ceiling_share)}% of it` : "";
  const marks = one.marks ? `<br>${one.marks}` : "";
  return `${asText(one.card.label)}<br>${asText(one.name)}<br><b>${line}</b><br>${formatSeconds(one.seconds)}${bound}${marks}`;
}

// One card's cases as a line. `x` and `y` give a case's place.
function caseTrace(cases, { y, x = (one) => (isShape(one) ? one.size : one.points), suffix = "", dash = "solid", symbol, joined = true, unit }) {
  const { card } = cases[0];
  const sorted = [...cases].sort(bySize);
  const isOneSeries = ![EVERY_BATCH, data.listed].includes(element("batch").value);
  return {
    type: "scatter",
    mode: joined && isOneSeries ? "lines+markers" : "markers",
    name: asText(card.label + suffix),
    x: sorted.map(x),
    y: sorted.map(y),
    text: sorted.map((one) => hoverText(one, unit === "s" ? formatSeconds(y(one)) : formatNumber(y(one)))),
    hoverinfo: "text",
    line: { color: card.colour, width: 1.6, dash },
    marker: {
      color: card.colour,
      line: { color: MARK_COLOUR, width: sorted.map((one) => (one.marks ? 2 : 0)) },
      size: cases.length > 60 ? 4.5 : 7,
      symbol: symbol ? sorted.map(symbol) : MARKERS[card.position % MARKERS.length],
    },
  };
}

const byCard = (cases) => [...groupBy(cases, (one) => one.card).values()];

function level(y, color = GUIDE_COLOUR, dash = "solid") {
  return { type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, layer: "below", line: { color, dash, width: 1.2 } };
}

// `build` gets the chart's width, and gives its traces, layout and remark; or only a remark, where nothing is to draw.
async function draw(id, build) {
  const chart = element(id).querySelector(".chart");
  const { traces, layout, remark = "" } = build(element(id).clientWidth);
  element(id).querySelector(".remark").textContent = remark;
  chart.hidden = !traces;
  if (!traces) return Plotly.purge(chart);

  const names = traces.filter((trace) => trace.name && trace.showlegend !== false).map((trace) => trace.name);
  const entryPixels = 50 + 6.5 * Math.max(0, ...names.map((name) => name.length));
  const columns = Math.max(1, Math.floor((element(id).clientWidth - 70) / entryPixels));
  const legendPixels = Math.min(Math.ceil(names.length / columns), MAX_LEGEND_LINES) * LEGEND_LINE_PIXELS;
  const corner = { x: 0, xref: "container", y: 0, yref: "container", yanchor: "bottom" };
  const axis = { automargin: true, tickangle: 0, gridcolor: "#e8e8e8", zeroline: false };
  chart.style.height = `${CHART_PIXELS + legendPixels}px`;
  await Plotly.react(
    chart,
    traces,
    {
      font: { family: "system-ui, sans-serif", size: 11, color: "#333" },
      margin: { l: 58, r: 12, t: 24, b: 56 + legendPixels },
      showlegend: names.length > 0,
      legend: { orientation: "h", ...corner, maxheight: legendPixels + 12, tracegroupgap: 0 },
      hovermode: "closest",
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    },
    PLOTLY_OPTIONS,
  );
}
