// The charts that follow the filters.

const BOUND_MARKERS = { launch: "circle", L2: "diamond", DRAM: "square", arithmetic: "triangle-up" };
const BACKEND_LOOKS = [["solid", "triangle-up"], ["dash", "square"], ["dot", "diamond"], ["dashdot", "x"], ["longdash", "star"]];
const boundMarker = (one) => BOUND_MARKERS[one.bound] ?? "x";
const backendOrder = distinct(["tuned", ...chartable.map((one) => one.backend)]).filter(
  (backend) => !Object.hasOwn(data.references, backend),
);

function methodRemark(involved) {
  const methods = distinct(involved.map((card) => card.method));
  return methods.length > 1 ? `Timed in different ways: ${methods.join("; ")}.` : "";
}

function elsewhere(y) {
  const example = y && chartable.find((one) => y(one) > 0);
  return example && `Nothing under these filters. Other cases have it, such as ${example.name}.`;
}

// A chart against the size. Each of `lines` has a `y`, and whatever else caseTrace takes; `only` narrows its cases.
function curves(cases, width, { title, unit, lines, none, guides = [], compares = false }) {
  const drawn = lines.flatMap((line) => {
    const own = cases.filter((one) => line.y(one) > 0 && (line.only?.(one) ?? true));
    return byCard(own).map((group) => [group, caseTrace(group, { ...line, unit })]);
  });
  if (!drawn.length) return { remark: elsewhere(lines[0]?.y) ?? none };
  const shown = drawn.flatMap(([group]) => group);
  const traces = drawn.map(([, trace]) => trace);
  const values = [...traces.flatMap((trace) => trace.y), ...guides.map((guide) => guide.y0)];
  const yaxis = valueAxis(title, values, unit);
  // A ratio is read from 1, not from 0.
  if (guides[0]?.y0 === 1) yaxis.rangemode = "normal";
  return {
    traces,
    layout: { xaxis: sizeAxis(shown, width), yaxis, shapes: guides },
    remark: compares ? methodRemark(shown.map((one) => one.card)) : "",
  };
}

const nothingShared = () =>
  cards.length > 1 ? "No other card has these cases in common with the baseline." : "This takes two cards.";

function speedupChart({ chosen }, width) {
  const base = baselineCard();
  const others = chosen.filter((one) => one.card !== base && speedupOf(one));
  const involved = distinct(others.map((one) => one.card));
  const bandwidths = involved
    .filter((card) => card.ceilings.copy_bytes_per_second && base.ceilings.copy_bytes_per_second)
    .map((card) => level(card.ceilings.copy_bytes_per_second / base.ceilings.copy_bytes_per_second, card.colour, "dot"));
  const guides = [level(1, base.colour), ...bandwidths];
  const chart = curves(others, width, { title: "speed-up", lines: [{ y: (one) => one.card !== base && speedupOf(one) }], none: nothingShared(), guides });
  return { ...chart, remark: chart.remark || methodRemark([base, ...involved]) };
}

function speedupMap({ everyBatch }) {
  const shared = everyBatch.filter((one) => one.card !== baselineCard() && speedupOf(one));
  const candidates = distinct(shared.map((one) => one.card));
  const card = candidates.find((own) => String(own.position) === wishes.mapped) ?? candidates.at(-1);
  offer(element("mapped"), candidates.map((own) => [own.position, own.label]), card?.position);
  element("mapped").parentElement.hidden = !card;
  if (!card) return { remark: nothingShared() };

  const cases = shared.filter((one) => one.card === card).sort(bySize);
  const sizes = groupBy(cases, (one) => one.size);
  const titles = seriesTitles(cases);
  const grid = titles.map((title) => [...sizes.values()].map((own) => own.find((one) => inSeries(one, title))));
  // At least 25% either way, so that noise does not look like a finding.
  const reach = cases.reduce((most, one) => Math.max(most, Math.abs(Math.log2(speedupOf(one)))), Math.log2(1.25));
  const ticks = [-reach, -reach / 2, 0, reach / 2, reach];
  const trace = {
    type: "heatmap",
    x: [...sizes.keys()].map(sizeLabel),
    y: titles.map((title) => title.replace(" of input", "")),
    z: grid.map((row) => row.map((one) => (one ? Math.log2(speedupOf(one)) : null))),
    text: grid.map((row) => row.map((one) => (one ? hoverText(one, formatNumber(speedupOf(one))) : ""))),
    hoverinfo: "text",
    hoverongaps: false,
    zmin: -reach,
    zmax: reach,
    colorscale: [[0, "#b2182b"], [0.5, "#ececec"], [1, "#2166ac"]],
    colorbar: { thickness: 10, tickvals: ticks, ticktext: ticks.map((tick) => formatNumber(2 ** tick)) },
  };
  const xaxis = { type: "category", title: { text: "size" }, nticks: 12, tickangle: "auto", showgrid: false };
  const layout = { xaxis, yaxis: { type: "category", showgrid: false } };
  return { traces: [trace], layout, remark: methodRemark([baselineCard(), card]) };
}

function throughputChart({ chosen }, width) {
  const [title, y] = chosen.some((one) => one.gflops > 0)
    ? ["GFLOP/s", (one) => one.gflops]
    : ["GB/s, read and written", (one) => one.bytes_per_second / 1e9];
  return curves(chosen, width, { title, lines: [{ y }], none: "No rates are recorded.", compares: true });
}

function roofs(card, precision, [left, right]) {
  const peak = card.ceilings[`${precision}_flops_per_second`] ?? Infinity;
  return [["copy_bytes_per_second", "solid"], ["l2_bytes_per_second", "dot"]].map(([key, dash]) => {
    const rate = card.ceilings[key];
    const x = [left, Math.min(Math.max(peak / rate, left), right), right];
    const y = x.map((intensity) => Math.min(intensity * rate, peak) / 1e9);
    const line = { color: card.colour, dash, width: 1.2 };
    return { x, y, type: "scatter", mode: "lines", line, hoverinfo: "skip", showlegend: false, legendgroup: `${card.position}` };
  });
}

function rooflineChart({ chosen }) {
  const cases = chosen.filter((one) => one.bound && one.intensity);
  if (!cases.length) return { remark: "This takes a GPU's ceilings, and cases that do arithmetic." };
  const intensities = cases.map((one) => one.intensity).sort((a, b) => a - b);
  const span = [intensities[0] / 1.5, Math.max(intensities.at(-1) * 1.5, 40)];
  const look = { x: (one) => one.intensity, y: (one) => one.gflops, symbol: boundMarker, joined: false };
  const traces = byCard(cases).flatMap((own) => [
    ...roofs(own[0].card, own[0].precision, span),
    { ...caseTrace(own, look), legendgroup: `${own[0].card.position}` },
  ]);
  const yaxis = valueAxis("GFLOP/s", traces.flatMap((trace) => trace.y));
  return { traces, layout: { xaxis: valueAxis("operations per byte read and written", span), yaxis } };
}

function backendChart({ everyBackend }, width) {
  const references = distinct(everyBackend.map((one) => one.backend)).filter((own) => Object.hasOwn(data.references, own));
  const present = backendOrder.filter((backend) => everyBackend.some((one) => one.backend === backend));
  const lines = present.map((backend, index) => {
    const [dash, symbol] = BACKEND_LOOKS[index % BACKEND_LOOKS.length];
    const only = (one) => one.backend === backend;
    return { y: (one) => one.over_reference, only, suffix: `: ${backend}`, dash, symbol: () => symbol };
  });
  const title = `speed-up over ${references.map((backend) => data.references[backend]).join(" or ")}`;
  return curves(everyBackend, width, { title, lines, guides: [level(1)], none: "No other back end ran beside the reference." });
}

function transferChart({ chosen, everyBackend }, width) {
  const none = "This takes a GPU's run with --whole_cost.";
  const moved = chosen.filter((one) => one.pinned_total_ms);
  if (!moved.length) return { remark: elsewhere((one) => one.pinned_total_ms) ?? none };
  const lines = [
    { y: (one) => one.pinned_total_ms / 1e3, suffix: ": pinned" },
    { y: (one) => one.pageable_total_ms / 1e3, suffix: ": pageable", dash: "dash" },
    { y: (one) => one.seconds, only: (one) => one.backend === "fftw", suffix: ": FFTW" },
  ];
  const problems = new Set(moved.map((one) => `${one.size}/${one.batch}`));
  const onCpu = everyBackend.filter((one) => one.backend === "fftw" && problems.has(`${one.size}/${one.batch}`));
  return curves([...moved, ...onCpu], width, { title: "time", unit: "s", lines, none });
}

function listedChart() {
  const listed = chartable.filter((one) => one.fills === data.listed);
  const compares = listed.some((one) => one.over_reference);
  const [title, y] = compares
    ? ["speed-up over the library", (one) => one.over_reference]
    : ["GFLOP/s", (one) => one.gflops];
  const backends = [...groupBy(listed.filter((one) => y(one) > 0), (one) => one.backend)];
  const traces = backends.flatMap(([backend, own], index) => {
    const look = { x: (one) => one.input_bytes, y, joined: false, suffix: `: ${backend}`, symbol: () => MARKERS[index % MARKERS.length] };
    return byCard(own).map((group) => ({ ...caseTrace(group, look), visible: data.textbook.includes(backend) && backends.length > 1 ? "legendonly" : true }));
  });
  if (!traces.length) return { remark: "These cases have no rates." };
  const xaxis = { title: { text: "bytes of input" }, type: "log", ticksuffix: "B", exponentformat: "SI" };
  const yaxis = valueAxis(title, traces.filter((trace) => trace.visible === true).concat(traces[0]).flatMap((trace) => trace.y));
  return { traces, layout: { xaxis, yaxis, shapes: compares ? [level(1)] : [] } };
}

const simple = (options) => ({ chosen }, width) => curves(chosen, width, options);

const CHARTS = {
  speedup: speedupChart,
  "speedup-map": speedupMap,
  throughput: throughputChart,
  time: simple({ title: "time", unit: "s", lines: [{ y: (one) => one.seconds }], compares: true }),
  "copy-ratio": simple({
    title: "time over the copy's",
    lines: [{ y: (one) => one.copy_ratio }],
    guides: [level(1)],
    none: "No copies were timed beside these cases.",
  }),
  bounds: simple({
    title: "% of the nearest ceiling",
    lines: [{ y: (one) => 100 * one.ceiling_share, symbol: boundMarker }],
    guides: [level(100)],
    none: "These cases' files lack the ceilings of a GPU.",
  }),
  roofline: rooflineChart,
  backends: backendChart,
  accuracy: simple({
    title: "relative L2 error",
    lines: [{ y: (one) => one.rel_error }],
    none: "These cases are exact, or their files record no errors.",
  }),
  plan: simple({
    title: "time",
    unit: "s",
    lines: [{ y: (one) => one.plan_ms / 1e3 }, { y: (one) => one.first_plan_ms / 1e3, suffix: ": first", dash: "dash" }],
    none: "No plan times are recorded.",
    compares: true,
  }),
  energy: simple({
    title: "GFLOP per joule",
    lines: [{ y: (one) => one.gflop_per_joule }],
    none: "This takes a run with --energy, and cases that do arithmetic.",
  }),
  transfers: transferChart,
};
