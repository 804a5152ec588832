// The bars beside the answer.

function overviewChart() {
  const { groups, bars, unit } = data.overview;
  const format = unit === "s" ? formatSeconds : (value) => (value < 10 ? value.toFixed(2) : formatNumber(value));
  const traces = bars.map(({ label, colour, values, margins }) => ({
    type: "bar",
    orientation: "h",
    name: asText(label),
    y: groups.map(asText),
    x: values,
    error_x: { array: margins ?? [], visible: Boolean(margins?.some(Boolean)), color: GUIDE_COLOUR },
    text: values.map(format),
    textposition: "auto",
    insidetextanchor: "middle",
    hoverinfo: "name+text",
    marker: { color: colour },
  }));
  const ticks = unit ? { ticksuffix: unit, exponentformat: "SI", minexponent: 0 } : {};
  return { traces, layout: { xaxis: { rangemode: "tozero", ...ticks }, yaxis: { type: "category", autorange: "reversed" } } };
}
