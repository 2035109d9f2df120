// The watchlist's table and dialog, which the pages of `check` and `simulate` share.

const SPARK_MONTHS = 36;
const SEARCH_WORDS = { silent: "dormant inactive" };

// `extras` has what a page adds: `columns` and `filters`, and, for a row, its `tags`, its
// `remarks` in the table, more `words` to search, and the `notes` and `figures` of its dialog.
function showWatchlist(data, extras) {
  const developmentOf = byRepo(data.development);
  const isMixed = data.repos.some((row) => row.merges_only === false);
  const tagWords = (row) =>
    present([
      ["high", "medium"].includes(row.risk) && `${row.risk} risk`,
      row.state,
      isMixed && row.merges_only && "merges only",
      extras.tags(row),
    ]);
  const nameCell = (row) => [
    repoLink(row.repo),
    tagWords(row).map(tag),
    present([extras.remarks(row), row.reason]).map(small),
    row.last_development &&
      element("small", { class: "narrow" }, `Last development: ${dayText(row.last_development)}`),
  ];
  const columns = [
    { ...repoColumn, cell: nameCell },
    {
      title: "Development",
      note: "last three years",
      class: "wide",
      cell: (row) => sparkline(lastMonths(developmentOf(row.repo))),
    },
    {
      title: "Last development",
      class: "number wide",
      value: (row) => row.last_development,
      cell: (row) => dayText(row.last_development),
    },
    {
      title: "Chance",
      note: "of a silent\u00a0year",
      class: "number",
      value: (row) => row.p_no_development_year,
      cell: (row) => chance(row.p_no_development_year),
    },
    ...(extras.columns ?? []),
  ];
  const title = (section) => capitalized(section === "closed" ? "archived or gone" : section);
  const bySection = Object.keys(data.sections).map((section) => [
    section,
    [title(section), (row) => row.section === section],
  ]);
  byId("table").classList.add("watchlist");
  showTable(data.repos, columns, {
    filters: { ...Object.fromEntries(bySection), ...extras.filters },
    wordsOf: (row) => [
      [row.section, SEARCH_WORDS[row.section], row.reason],
      [tagWords(row), extras.remarks(row), extras.words?.(row)],
    ],
    groupOf: (row) => row.section,
    groupHeading: (section) => [title(section), small(data.sections[section])],
  });

  if (byId("reliability")) chart(() => reliabilityChart(data.reliability), byId("reliability"));
  drawCharts();
  showOnRequest(data.repos, (row) => [
    about(row),
    element("p", {}, tagWords(row).map(tag), " ", row.reason),
    present([extras.notes(row)]).map((note) => element("p", {}, note)),
    row.merges_only && muted("Pushes were not observed, so only merges count as development."),
    cards(developmentCards(row)),
    developmentFigures(developmentOf(row.repo), where(data.maintainers ?? [], { repo: row.repo })),
    extras.figures(row),
  ]);
}

function lastMonths(development) {
  return (
    development && range(SPARK_MONTHS, -SPARK_MONTHS).map((at) => development.days.at(at) ?? null)
  );
}

function developmentCards(row) {
  const noun = row.merges_only ? "a merge" : "development";
  const usually = row.usual_development_days;
  return [
    row.p_no_development_year !== null &&
      card(
        chance(row.p_no_development_year),
        `chance of a year without ${noun}; ${chance(row.p_no_development)} for 90 days`,
      ),
    row.last_development && card(dayText(row.last_development), `the last day with ${noun}`),
    row.development_days !== null &&
      card(
        number(row.development_days),
        `of the last 90 days had ${noun}${usually === null ? "" : `; usually ${number(usually)}`}`,
      ),
  ];
}

function reliabilityChart(bins) {
  const most = Math.max(...pluck(bins, "scored"));
  const points = {
    ...line("", pluck(bins, "forecast"), pluck(bins, "observed"), colour("accent"), { width: 1 }),
    mode: "lines+markers",
    marker: {
      color: colour("accent"),
      size: bins.map((bin) => 6 + 14 * Math.sqrt(bin.scored / most)),
    },
    text: bins.map((bin) => counted(bin.scored, "case")),
    hovertemplate: "given %{x:.0%}, came true %{y:.0%}<br>%{text}<extra></extra>",
  };
  const axis = (text) => ({
    range: [-0.05, 1.05],
    tickformat: ".0%",
    showgrid: true,
    title: { text },
  });
  const axes = {
    xaxis: axis("chance given"),
    yaxis: axis("share that went silent"),
  };
  return [
    [points],
    { ...axes, hovermode: "closest", shapes: [guide({ x0: 0, y0: 0, x1: 1, y1: 1 })] },
  ];
}
