// The filters. Each offers only what those before it leave, and keeps the reader's choice wherever it can.

const EVERY_BATCH = "every batch";
const chartable = allCases.filter((one) => one.status === "ok" && one.family !== null);
const cardCounts = groupBy(chartable, (one) => one.name);
const wishes = {};

// `choices` are pairs of a value and its text.
function offer(select, choices, value) {
  select.replaceChildren(...choices.map(([own, text]) => new Option(text, own)));
  select.value = value;
  select.disabled = choices.length < 2;
}

const batchTitle = (one) => `batch ${one.batch}`;
const inSeries = (one, title) => title === EVERY_BATCH || title === one.fills || title === batchTitle(one);

// By rising batch. The batches that only fill a number of bytes are one series, not one each.
function seriesTitles(cases) {
  const plain = cases.filter((one) => !one.fills).sort((a, b) => a.batch - b.batch);
  const filled = cases.filter((one) => one.fills).sort((a, b) => a.points * a.batch - b.points * b.batch);
  const titles = distinct([...plain.map(batchTitle), ...filled.map((one) => one.fills)]);
  // Unrelated shapes make no curve, so any other series is chosen before them.
  return titles.sort((a, b) => (b === data.listed) - (a === data.listed));
}

// Narrows `cases` by one filter. Without a wish it takes the first of `ranked` that has a case which most cards ran.
function narrow(id, cases, matches, values, ranked = values) {
  const reach = (value) =>
    cases.reduce((most, one) => (matches(one, value) ? Math.max(most, cardCounts.get(one.name).length) : most), 0);
  const reaches = ranked.map(reach);
  const value = values.includes(wishes[id]) ? wishes[id] : ranked[reaches.indexOf(Math.max(...reaches))];
  offer(element(id), values.map((own) => [own, own]), value);
  return cases.filter((one) => matches(one, value));
}

function narrowByKey(id, cases, favourites) {
  const values = distinct(cases.map((one) => one[id]));
  const ranked = distinct([...favourites.filter((value) => values.includes(value)), ...values]);
  return narrow(id, cases, (one, value) => one[id] === value, values, ranked);
}

// The cases that pass every filter, and those that pass all but the batch's or the back end's.
function applyFilters() {
  let workload = narrowByKey("family", chartable, ["C2C"]);
  workload = narrowByKey("precision", workload, ["f32"]);
  workload = narrowByKey("variant", workload, ["fwd, out"]);
  const titles = seriesTitles(workload);
  const sizesIn = (title) => distinct(workload.filter((one) => inSeries(one, title)).map((one) => one.size)).length;
  const ranked = [...titles].reverse().sort((a, b) => (sizesIn(b) > 2) - (sizesIn(a) > 2));
  const everyBackend = narrow("batch", workload, inSeries, [...titles, EVERY_BATCH], ranked);
  const chosen = narrowByKey("backend", everyBackend, Object.keys(data.references));
  return { chosen, everyBackend, everyBatch: workload.filter((one) => one.backend === element("backend").value) };
}
