// Every case: a table to search and sort, with the cards side by side, and as CSV with a line for each card.

const PAGE_ROWS = 25;
const column = (key, title, format = formatNumber, value = (one) => one[key]) => ({ key, title, format, value });
const COLUMNS = [
  column("card", "Card", String, (one) => one.card.label),
  column("name", "Case", String),
  column("status", "Status", String),
  column("seconds", "Time", formatSeconds),
  column("speedup", "Speed-up", formatNumber, speedupOf),
  column("gflops", "GFLOP/s"),
  column("copy_ratio", "Over a copy"),
  column("bound", "Ceiling", String),
  column("ceiling_share", "Share of it", (share) => `${Math.round(100 * share)}%`),
  column("rel_error", "Error"),
  column("plan_ms", "Plan, ms"),
  column("gflop_per_joule", "GFLOP/J"),
  column("first_plan_ms", "First plan, ms"),
  column("later_plan_ms", "Later plan, ms"),
  column("first_execution_ms", "First execution, ms"),
  column("pageable_total_ms", "Pageable, ms"),
  column("pinned_total_ms", "Pinned, ms"),
  column("module_load_ms", "Module load, ms"),
  column("reason", "Reason", String),
  column("method", "Method", String, (one) => one.card.method),
];
const CSV_ONLY = [
  ...["family", "size", "batch", "precision", "direction", "placement", "backend"],
  ...["bytes_per_second", "over_reference", "joules_per_transform", "workspace_bytes", "noise"],
  ...["marks", "route"],
].map((key) => column(key));

const isBlank = (value) => value === null || value === undefined || value === "";
const columnOf = (key) => COLUMNS.find((own) => own.key === key);
const NOT_BESIDE_A_TIME = ["card", "name", "status", "seconds", "method"];
// A row is a case's name, with each card's result. `matches` are the results that the search leaves.
const allRows = [...groupBy(allCases, (one) => one.name)].map(([name, own]) => {
  return { name, results: new Map(own.map((one) => [one.card, one])) };
});
const table = { matches: allCases, rows: allRows, columns: [], first: 0, sortedBy: null, sign: 1 };

function timeText(one) {
  if (one.status !== "ok") return one.status.replaceAll("_", " ");
  return formatSeconds(one.seconds) + (one.marks ? ` (${one.marks})` : "");
}

function cardColumns(card) {
  const figure = columnOf(element("figure").value);
  const showsFigure = figure && !(figure.key === "speedup" && card === baselineCard());
  return [columnOf("seconds"), ...(showsFigure ? [figure] : [])].map(({ key, title, format, value }) => ({
    id: `${card.position} ${key}`,
    title,
    isText: format === String,
    result: (row) => row.results.get(card),
    value: (row) => row.results.has(card) ? value(row.results.get(card)) : null,
    text: (one) => (key === "seconds" ? timeText(one) : isBlank(value(one)) ? "" : format(value(one))),
    isTime: key === "seconds",
  }));
}

function showHeader() {
  const nameColumn = { id: "name", title: "Case", isText: true, result: (row) => row, value: (row) => row.name, text: (row) => row.name };
  const groups = cards.map(cardColumns);
  table.columns = [nameColumn, ...groups.flat()];
  const head = element("cases").tHead;
  head.replaceChildren();
  const [above, below] = [head.insertRow(), head.insertRow()];
  above.appendChild(document.createElement("th"));
  for (const card of cards) {
    const cell = Object.assign(document.createElement("th"), { textContent: card.label, colSpan: groups[card.position].length, scope: "col" });
    above.appendChild(cell).style.borderTopColor = card.colour;
  }
  for (const own of table.columns) {
    const cell = below.appendChild(document.createElement("th"));
    cell.className = own.isText ? "text" : "";
    cell.appendChild(document.createElement("button")).textContent = own.title;
    if (own.id === table.sortedBy) cell.ariaSort = table.sign > 0 ? "ascending" : "descending";
    cell.addEventListener("click", () => {
      table.sign = table.sortedBy === own.id ? -table.sign : 1;
      table.sortedBy = own.id;
      for (const other of below.cells) other.removeAttribute("aria-sort");
      cell.ariaSort = table.sign > 0 ? "ascending" : "descending";
      selectRows();
    });
  }
}

function selectRows() {
  const words = element("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const searched = (one) => `${one.card.label} ${one.name} ${one.status} ${one.bound ?? ""} ${one.marks}`.toLowerCase();
  table.matches = allCases.filter((one) => words.every((word) => searched(one).includes(word)));
  const names = new Set(table.matches.map((one) => one.name));
  table.rows = allRows.filter((row) => names.has(row.name));
  const sorting = table.columns.find((own) => own.id === table.sortedBy);
  if (sorting) {
    const { value, isText } = sorting;
    const order = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    const filled = table.rows.filter((row) => !isBlank(value(row)));
    filled.sort((a, b) => table.sign * order(value(a), value(b)));
    table.rows = filled.concat(table.rows.filter((row) => isBlank(value(row))));
  }
  showRows(0);
}

function showRows(first) {
  table.first = first;
  const rows = table.rows.slice(first, first + PAGE_ROWS);
  const body = element("cases").tBodies[0];
  body.replaceChildren();
  for (const row of rows) {
    const line = body.insertRow();
    for (const { result, text, isText, isTime } of table.columns) {
      const one = result(row);
      const className = isText ? "text" : isTime && one?.marks ? "marked" : "";
      Object.assign(line.insertCell(), { textContent: one ? text(one) : "", className, title: one?.reason ?? "" });
    }
  }
  const [from, to, all] = [first + 1, first + rows.length, table.rows.length].map((count) => count.toLocaleString("en"));
  element("shown").textContent = rows.length ? `${from} to ${to} of ${all}` : "No case matches.";
  element("previous").disabled = first === 0;
  element("next").disabled = first + PAGE_ROWS >= table.rows.length;
}

function csvCell(value) {
  if (isBlank(value)) return "";
  if (typeof value === "number") return String(value);
  // A spreadsheet runs a cell that starts like a formula, quoted or not.
  const text = /^\s*[=+\-@]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function downloadCsv() {
  const columns = [...COLUMNS, ...CSV_ONLY];
  const lines = [columns.map(({ key }) => key), ...table.matches.map((one) => columns.map(({ value }) => csvCell(value(one))))];
  // The byte-order mark tells Excel that this is UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "fft-cases.csv" }).click();
}

function startTable() {
  const figures = COLUMNS.filter(
    ({ key, value }) => !NOT_BESIDE_A_TIME.includes(key) && (key !== "speedup" || cards.length > 1) && allCases.some((one) => !isBlank(value(one))),
  );
  offer(element("figure"), figures.map(({ key, title }) => [key, title]), figures[0]?.key);
  const rebuild = () => {
    showHeader();
    selectRows();
  };
  element("search").addEventListener("input", selectRows);
  for (const id of ["baseline", "figure"]) element(id).addEventListener("change", rebuild);
  element("previous").addEventListener("click", () => showRows(table.first - PAGE_ROWS));
  element("next").addEventListener("click", () => showRows(table.first + PAGE_ROWS));
  element("download").addEventListener("click", downloadCsv);
  rebuild();
}
