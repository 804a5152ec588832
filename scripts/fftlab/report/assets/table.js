// Every case: a table to search and sort, and the same rows as CSV.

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
].map((key) => column(key));

const isBlank = (value) => value === null || value === undefined || value === "";
const table = { rows: allCases, columns: [], first: 0, sortedBy: null, sign: 1 };

function selectRows() {
  const words = element("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  table.rows = allCases.filter((one) =>
    words.every((word) => `${one.card.label} ${one.name} ${one.status} ${one.bound ?? ""}`.toLowerCase().includes(word)),
  );
  if (table.sortedBy) {
    const { value, format } = table.sortedBy;
    const order = format === String ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    const filled = table.rows.filter((one) => !isBlank(value(one)));
    filled.sort((a, b) => table.sign * order(value(a), value(b)));
    table.rows = filled.concat(table.rows.filter((one) => isBlank(value(one))));
  }
  showRows(0);
}

function showRows(first) {
  table.first = first;
  const rows = table.rows.slice(first, first + PAGE_ROWS);
  const body = element("cases").tBodies[0];
  body.replaceChildren();
  for (const one of rows) {
    const row = body.insertRow();
    for (const { value, format } of table.columns) {
      const textContent = isBlank(value(one)) ? "" : format(value(one));
      Object.assign(row.insertCell(), { textContent, className: format === String ? "text" : "" });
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
  const lines = [columns.map(({ key }) => key), ...table.rows.map((one) => columns.map(({ value }) => csvCell(value(one))))];
  // The byte-order mark tells Excel that this is UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "fft-cases.csv" }).click();
}

function startTable() {
  table.columns = COLUMNS.filter(({ value }) => allCases.some((one) => !isBlank(value(one))));
  const header = element("cases").tHead.insertRow();
  for (const own of table.columns) {
    const cell = header.appendChild(document.createElement("th"));
    cell.className = own.format === String ? "text" : "";
    cell.appendChild(document.createElement("button")).textContent = own.title;
    cell.addEventListener("click", () => {
      table.sign = table.sortedBy === own ? -table.sign : 1;
      table.sortedBy = own;
      for (const other of header.cells) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", table.sign > 0 ? "ascending" : "descending");
      selectRows();
    });
  }
  element("search").addEventListener("input", selectRows);
  element("baseline").addEventListener("change", selectRows);
  element("previous").addEventListener("click", () => showRows(table.first - PAGE_ROWS));
  element("next").addEventListener("click", () => showRows(table.first + PAGE_ROWS));
  element("download").addEventListener("click", downloadCsv);
  selectRows();
}
