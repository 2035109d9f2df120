// The page of `popularity`.

loadData().then((data) => {
  const history = (repo) => data.portraitOf(repo)?.happened[0];
  const figures = (signal) => [
    {
      title: capitalized(signal),
      note: `last ${data.binDays} days`,
      key: `${signal}_last`,
      class: "number wide",
      cell: (row) => number(row[`${signal}_last`]),
    },
    {
      title: capitalized(signal),
      note: `next ${data.binDays} days`,
      key: signal,
      class: "number",
      cell: (row) => [
        number(row[signal]),
        small(interval(row[`${signal}_q10`], row[`${signal}_q90`])),
      ],
    },
  ];
  showTable(data.repos, [
    repoColumn,
    {
      title: `${capitalized(data.signals[0])} by bin`,
      class: "wide",
      cell: (row) => sparkline(history(row.repo)),
    },
    ...data.signals.flatMap(figures),
  ]);
  fillSparklines(history);

  const charts = {
    totals: totalsChart,
    "by-time": timeChart,
    "by-repo": repoChart,
    bias: biasChart,
  };
  for (const [name, describe] of Object.entries(charts)) {
    for (const signal of data.signals) {
      const node = byId(`${name}-${signal}`);
      if (node) chart(() => describe(data, signal), node);
    }
  }
  drawCharts();

  showOnRequest(data.repos, (row) => {
    const portrait = data.portraitOf(row.repo);
    const cards = data.signals
      .filter((signal) => row[signal] !== null)
      .map((signal) => {
        const bounds = interval(row[`${signal}_q10`], row[`${signal}_q90`]);
        return card(
          number(row[signal]),
          `${signal} in the next ${data.binDays} days; 80% interval ${bounds}`,
        );
      });
    const caption = `In bins of ${data.binDays} days. Choose a model's name to show or hide it.`;
    const signalFigure = (signal) =>
      figure(
        capitalized(signal),
        caption,
        chart(() => seriesChart(data, portrait, signal)),
      );
    return [
      !row.scored && muted("It is not among the top repositories, so it was not backtested."),
      element("div", { class: "cards" }, cards),
      portrait ? data.signals.map(signalFigure) : muted(NO_CHARTS),
    ];
  });
});

const BIN_AXIS = { type: "date", hoverformat: "from %e %b %Y" };
const LOG_AXIS = { type: "log", tickformat: ",~r", dtick: "D2", minorloglabels: "complete" };

function eachModel(data, rows, signal, x, y) {
  return data.models.flatMap((model) => {
    const own = where(rows, { signal, model });
    if (!own.length) return [];
    const trace = modelLine(data, data.models, model, own.map(x), pluck(own, y));
    return own[0].repo
      ? { ...trace, mode: "markers", text: pluck(own, "repo").map(literal) }
      : trace;
  });
}

function totalsChart(data, signal) {
  const rows = where(data.totals, { signal, model: data.models[0] });
  const happened = line(
    "what happened",
    pluck(rows, "bin_start"),
    pluck(rows, "actual"),
    colour("ink"),
    { width: 3 },
  );
  return [
    [happened, ...eachModel(data, data.totals, signal, (row) => row.bin_start, "forecast")],
    { xaxis: BIN_AXIS },
  ];
}

function timeChart(data, signal) {
  const traces = eachModel(data, data.byTime, signal, (row) => row.bin_start, "rmse");
  return [traces, { xaxis: BIN_AXIS, yaxis: { title: { text: "RMSE" } } }];
}

function repoChart(data, signal) {
  const ranked = where(data.byRepo, { signal, model: data.models[0] }).sort(
    (a, b) => b.rmse - a.rmse,
  );
  const ranks = new Map(ranked.map((row, at) => [row.repo, at + 1]));
  const traces = eachModel(data, data.byRepo, signal, (row) => ranks.get(row.repo), "rmse");
  const axes = {
    xaxis: { title: { text: "repository" } },
    yaxis: { ...LOG_AXIS, title: { text: "RMSE" } },
  };
  return scatter(traces, "RMSE %{y}", axes);
}

function biasChart(data, signal) {
  const traces = eachModel(data, data.repoTotals, signal, (row) => row.actual, "forecast");
  const outcomes = traces[0].x.filter(Boolean).sort((a, b) => a - b);
  const ends = [outcomes[0], outcomes.at(-1)];
  const diagonal = line("", ends, ends, colour("muted"), { dash: "dot", width: 1 });
  const axis = (text) => ({ ...LOG_AXIS, showgrid: true, title: { text } });
  const [points, layout] = scatter(traces, "%{y} forecast, %{x:,} happened", {
    xaxis: axis("what happened"),
    yaxis: axis("forecast"),
  });
  return [[...points, { ...diagonal, showlegend: false, hoverinfo: "skip" }], layout];
}

function scatter(traces, values, axes) {
  const look = { hovertemplate: `%{text}<br>${values}`, opacity: 0.8 };
  return [traces.map((trace) => ({ ...trace, ...look })), { ...axes, hovermode: "closest" }];
}

function seriesChart(data, portrait, signal) {
  const start = (bin) => shifted(data.origin, bin * data.binDays);
  const happened = portrait.happened[data.signals.indexOf(signal)].slice(isPhone() ? -25 : 0);
  const traces = data.models.flatMap((model, at) =>
    where(portrait.forecasts ?? [], { signal, model }).flatMap(({ bins, forecast, q10, q90 }) => {
      const x = bins.map(start);
      const trace = modelLine(data, data.models, model, x, forecast);
      const visible = at && data.baselines.includes(model) ? "legendonly" : true;
      return at ? { ...trace, visible } : [...band("80% interval", x, q10, q90, 0.18), trace];
    }),
  );
  const past = range(happened.length, -happened.length).map(start);
  traces.push({
    ...line("what happened", past, happened, colour("ink")),
    mode: "lines+markers",
    marker: { size: 3 },
  });
  return [traces, { xaxis: BIN_AXIS, showlegend: true, shapes: [verticalGuide(start(-0.5))] }];
}
