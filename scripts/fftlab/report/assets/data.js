// The embedded data, as one object for each card and case. The page joins all its scripts into one module.

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const cards = data.cards;

cards.forEach((card, position) => {
  card.position = position;
  card.cases = card.names.map((nameIndex, index) => {
    const one = { card };
    for (const key in data.names) one[key] = data.names[key][nameIndex];
    for (const key in card.columns) one[key] = card.columns[key][index];
    one.variant = `${one.direction}, ${one.placement}`;
    return one;
  });
  card.timed = card.cases.filter((one) => one.status === "ok");
  card.seconds = new Map(card.timed.map((one) => [one.name, one.seconds]));
});
const allCases = cards.flatMap((card) => card.cases);

const baselineCard = () => cards[element("baseline").value];
const speedupOf = (one) => baselineCard().seconds.get(one.name) / one.seconds || null;

const distinct = (values) => [...new Set(values)];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function formatNumber(value) {
  if (value !== 0 && Math.abs(value) < 1e-3) return Number(value.toPrecision(3)).toExponential();
  return value >= 1000 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3)));
}

function formatSeconds(seconds) {
  const [scale, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]].find(([least]) => seconds >= least) ?? [1e-9, "ns"];
  return `${Number((seconds / scale).toPrecision(4))} ${unit}`;
}
