// The page of `simulate`.

loadData().then((data) => {
  const span = counted(data.days, "day");
  const tags = (row) => [row.alarm, row.state, row.change && `forecast ${row.change}`].map(tag);
  const columns = [
    {
      ...repoColumn,
      cell: (row) => [repoColumn.cell(row), element("span", { class: "narrow" }, tags(row))],
    },
    { title: "State", key: "state", class: "wide", cell: tags },
    {
      title: "Last six months",
      class: "wide",
      cell: (row) => sparkline(weekly(data.portraitOf(row.repo))),
    },
    {
      title: "Events",
      note: `next ${span}`,
      key: "mean",
      class: "number",
      cell: (row) => [number(row.mean), data.futures > 1 && small(interval(row.q10, row.q90))],
    },
    {
      title: "No development",
      note: "next 90 days",
      key: "p_no_development",
      class: "number",
      cell: (row) => chance(row.p_no_development),
    },
    {
      title: "Last development",
      key: "last_development",
      class: "number wide",
      cell: (row) => dayText(row.last_development),
    },
  ];
  const state = byId("state");
  const inState = (row) => !state.value || row.state === state.value;
  state.addEventListener("change", showTable(data.repos, columns, inState));
  fillSparklines((repo) => weekly(data.portraitOf(repo)));
  if (byId("reliability")) chart(() => reliabilityChart(data.reliability), byId("reliability"));
  drawCharts();

  showOnRequest(data.repos, (row) => {
    const portrait = data.portraitOf(row.repo);
    const hasHistory = row.p_quiet !== null || row.last_development;
    return [
      about(row),
      element("p", {}, tags(row), ` ${data.states[row.state]}. `, row.finding),
      element("div", { class: "cards" }, headlines(data, row, span)),
      portrait ? portraitFigures(data, portrait) : hasHistory && muted(NO_CHARTS),
    ];
  });
});

function headlines(data, row, span) {
  const last = row.last_development
    ? `the last was on ${dayText(row.last_development)}`
    : "none was seen";
  const quiet = row.p_quiet ? `; no event at all in ${chance(row.p_quiet)} of the futures` : "";
  return [
    row.mean !== null && [
      card(
        number(row.mean),
        `events expected in ${span}; ${number(row.baseline)} at its own recent rate`,
      ),
      data.futures > 1 && card(interval(row.q10, row.q90), `80% interval${quiet}`),
    ],
    row.p_no_development !== null &&
      card(chance(row.p_no_development), `chance of no development in 90 days; ${last}`),
    row.development_days !== null &&
      card(
        number(row.development_days),
        `of the last 90 days had development` +
          (row.usual_development_days === null
            ? ""
            : `; usually ${number(row.usual_development_days)}`),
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
    xaxis: axis("chance given of no development"),
    yaxis: axis("share that had none"),
  };
  return [
    [points],
    { ...axes, hovermode: "closest", shapes: [guide({ x0: 0, y0: 0, x1: 1, y1: 1 })] },
  ];
}
