// The table of repositories: search, sorting and pages. Only one page is ever in the document.

const PAGE_ROWS = 20;
const NAMES = new Intl.Collator("en", { numeric: true });

// A column has a `title`, a `cell(row)`, and perhaps a `note`, a `class` and a `key` to sort by.
// `wanted(row)` narrows the rows further. Returns the function that applies it again.
function showTable(rows, columns, wanted = () => true) {
  const searched = rows.map((row) =>
    [row.repo, row.description, row.language, row.attention].join("\n").toLowerCase(),
  );
  const headings = columns.map(heading);
  const body = element("tbody");
  let order = range(rows.length);
  let found = order;
  let first = 0;

  function heading(column) {
    const title = column.key ? element("button", {}, column.title) : column.title;
    const cell = element(
      "th",
      { class: column.class ?? "" },
      title,
      column.note && small(column.note),
    );
    if (column.key) cell.addEventListener("click", () => sort(column, cell));
    return cell;
  }

  function sort(column, cell) {
    const before = cell.ariaSort;
    const descending = before ? before === "ascending" : Boolean(column.class?.includes("number"));
    for (const other of headings) other.ariaSort = null;
    cell.ariaSort = descending ? "descending" : "ascending";
    const values = pluck(rows, column.key);
    const compare = (a, b) => (typeof a === "string" ? NAMES.compare(a, b) : a - b);
    const known = order.filter((at) => values[at] !== null);
    known.sort((a, b) => (descending ? -1 : 1) * compare(values[a], values[b]));
    order = known.concat(order.filter((at) => values[at] === null));
    search();
  }

  function search() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    found = order.filter((at) => wanted(rows[at]) && words.every((w) => searched[at].includes(w)));
    turn(0);
  }

  function turn(to) {
    first = to;
    const page = found.slice(first, first + PAGE_ROWS).map((at) => rows[at]);
    const cells = (row) => columns.map((c) => element("td", { class: c.class ?? "" }, c.cell(row)));
    body.replaceChildren(...page.map((row) => element("tr", {}, cells(row))));
    byId("count").textContent = page.length
      ? `${interval(first + 1, first + page.length)} of ${number(found.length)}`
      : "No repository matches.";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= found.length;
  }

  byId("table").append(element("thead", {}, element("tr", {}, headings)), body);
  byId("search").addEventListener("input", search);
  byId("previous").addEventListener("click", () => turn(first - PAGE_ROWS));
  byId("next").addEventListener("click", () => turn(first + PAGE_ROWS));
  search();
  return search;
}

const repoColumn = {
  title: "Repository",
  key: "repo",
  cell: (row) => [
    repoLink(row.repo),
    element("small", {}, element("span", { class: "clipped" }, row.description)),
  ],
};
