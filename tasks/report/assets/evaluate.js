// The page of `evaluate`.

loadData().then((data) => {
  const [detailsOf, happenedIn] = [data.details, data.happened].map((rows) => byRepo(rows));
  const hasRival = data.rival !== data.model;
  const error = (title, note, key, shown) => ({
    title,
    note,
    class: shown,
    value: (row) => row[key],
    cell: (row) => row[key].toFixed(2),
  });
  const columns = present([
    repoColumn,
    {
      title: "Events",
      note: "all windows",
      class: "number wide",
      value: (row) => row.events,
      cell: (row) => number(row.events),
    },
    error(data.model, "error", "loss", "number"),
    hasRival && [
      error(data.rival, "error", "rival_loss", "number wide"),
      {
        ...error("Difference", `from ${data.rival}`, "excess", "number"),
        cell: ({ excess }) => [
          Math.abs(excess).toFixed(2),
          excess !== 0 && small(excess > 0 ? "worse" : "better"),
        ],
      },
    ],
    data.futures > 1 && {
      title: "Ranges",
      note: "that held",
      class: "number wide",
      value: (row) => row.held / row.windows,
      cell: (row) => `${row.held} of ${row.windows}`,
    },
  ]);
  const filters = {
    lost: [`${data.rival} was ahead`, (row) => row.excess > 0],
    won: [`${data.model} was ahead`, (row) => row.excess < 0],
    missed: ["A range missed", (row) => data.futures > 1 && row.held < row.windows],
  };
  showTable(data.repos, columns, { filters });

  chart(() => [byWindow(data, "count_crps"), { xaxis: windowAxis(data) }], byId("errors"));
  chart(() => {
    const target = guide({ xref: "paper", x0: 0, x1: 1, y0: 0.8, y1: 0.8 });
    const yaxis = { range: [0, 1.03], tickformat: ".0%", hoverformat: ".0%" };
    return [byWindow(data, "cover80"), { xaxis: windowAxis(data), yaxis, shapes: [target] }];
  }, byId("coverage"));
  drawCharts();

  showOnRequest(data.repos, (row) => {
    const details = detailsOf(row.repo);
    const scores = [
      card(row.loss.toFixed(2), `events: the error (CRPS) of ${data.model}`),
      hasRival &&
        card(row.rival_loss.toFixed(2), `events: the error of ${data.rival}, the best baseline`),
      data.futures > 1 && card(`${row.held} of ${row.windows}`, "of its 80% ranges held"),
    ];
    return [
      about(row),
      cards(scores),
      details
        ? [
            figure(
              "Each window",
              "The forecast, and what happened.",
              chart(() => recordChart(data, row.record)),
            ),
            element("h3", {}, `The last window, from ${dayText(data.origin)}`),
            forecastFigures(data, { ...details, happened: happenedIn(row.repo) }),
          ]
        : muted(NO_CHARTS),
    ];
  });
});

function windowAxis({ origins, days }) {
  const every = Math.ceil(origins.length / 4);
  const ends = [
    shifted(origins[0], -Math.ceil(days / 2)),
    shifted(origins.at(-1), Math.ceil(days / 2)),
  ];
  const tickvals = origins.filter((_, at) => at % every === 0);
  return {
    type: "date",
    range: ends,
    tickvals,
    tickformat: "%e %b<br>%Y",
    hoverformat: "from %e %b %Y",
  };
}

function byWindow(data, metric) {
  const models = [...new Set([data.model, ...pluck(data.byWindow, "model")])];
  return models.flatMap((model) => {
    const rows = where(data.byWindow, { model });
    if (rows.every((row) => row[metric] === null)) return [];
    const trace = modelLine(data, models, model, pluck(rows, "origin"), pluck(rows, metric));
    // Its errors would flatten the others'.
    const hidden = model === "silence" && ![data.model, data.rival].includes(model);
    return { ...trace, mode: "lines+markers", visible: hidden ? "legendonly" : true };
  });
}

function recordChart(data, record) {
  const x = pluck(record, "origin");
  const intervals = {
    type: "bar",
    name: "80% range",
    x,
    base: pluck(record, "q10"),
    y: record.map((row) => row.q90 - row.q10),
    width: 0.4 * data.days * DAY_MS,
    marker: { color: faint("accent", 0.25) },
    text: record.map((row) => interval(row.q10, row.q90)),
    textposition: "none",
    hovertemplate: "%{text}",
  };
  const points = (name, key, marker) => ({
    name,
    x,
    y: pluck(record, key),
    mode: "markers",
    marker,
    cliponaxis: false,
  });
  const dash = { symbol: "line-ew", size: 16, line: { color: colour("accent"), width: 3 } };
  const traces = [
    ...(data.futures > 1 ? [intervals] : []),
    points("median", "q50", dash),
    points("what happened", "actual", { color: PALETTE[0], size: 9 }),
  ];
  return [traces, { xaxis: windowAxis(data), yaxis: { title: { text: "events" } } }];
}
