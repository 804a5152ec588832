// One case's times, night by night.

const change = (move) => `${move.after > move.before ? "+" : ""}${(100 * (move.after / move.before - 1)).toFixed(1)}%`;

function offerTrendCases() {
  const trend = data.trends[element("trend-target").value];
  const moves = groupBy(trend.moves, (move) => move.name);
  const choices = trend.cases.map(([name], index) => {
    const own = moves.get(name) ?? [];
    const size = own.reduce((most, move) => Math.max(most, Math.abs(Math.log(move.after / move.before))), 0);
    return [index, own.length ? `${name} (${own.map(change).join(", ")})` : name, size];
  });
  choices.sort((a, b) => b[2] - a[2]);
  offer(element("trend-case"), choices, choices[0]?.[0]);
}

function trendChart(width) {
  const trend = data.trends[element("trend-target").value];
  if (!trend.cases.length) return { remark: trend.note };
  const [name, seconds] = trend.cases[element("trend-case").value];
  const moves = trend.moves.filter((move) => move.name === name);
  const numberOf = (move) => trend.nights.indexOf(move.night) + 1;
  const trace = {
    type: "scatter",
    mode: "lines+markers",
    x: trend.nights.map((_, index) => index + 1),
    y: seconds,
    text: trend.nights.map((night, index) => `${asText(night)}<br><b>${formatSeconds(seconds[index])}</b>`),
    hoverinfo: "text",
    line: { color: cards[trend.card]?.colour ?? GUIDE_COLOUR },
  };
  const step = Math.ceil((trend.nights.length * 130) / width);
  const tickvals = trace.x.filter((_, index) => index % step === 0);
  const layout = {
    xaxis: { title: { text: "night" }, tickvals, ticktext: tickvals.map((x) => asText(trend.nights[x - 1].slice(0, 10))) },
    yaxis: { title: { text: "time" }, ticksuffix: "s", exponentformat: "SI", minexponent: 0 },
    shapes: moves.map((move) => {
      const line = { color: GUIDE_COLOUR, dash: "dash", width: 1.2 };
      return { type: "line", x0: numberOf(move), x1: numberOf(move), yref: "paper", y0: 0, y1: 1, line };
    }),
    annotations: moves.map((move) => {
      return { x: numberOf(move), y: 1, yref: "paper", xanchor: "right", yanchor: "top", bgcolor: "white", showarrow: false, text: change(move) };
    }),
  };
  return { traces: [trace], layout, remark: trend.note };
}

function startTrends() {
  offer(element("trend-target"), data.trends.map((trend, index) => [index, trend.label]), 0);
  element("trend-target").addEventListener("change", offerTrendCases);
  element("trend").addEventListener("change", () => draw("trend", trendChart));
  offerTrendCases();
  return draw("trend", trendChart);
}
