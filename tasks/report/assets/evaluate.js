// The page of `evaluate`.

loadData().then((data) => {
  const error = (title, key, shown) => ({
    title,
    note: "error (CRPS)",
    key,
    class: shown,
    cell: (row) => row[key].toFixed(2),
  });
  for (const row of data.repos) row.share = row.held / row.windows;
  showTable(
    data.repos,
    [
      repoColumn,
      {
        title: "Six months before",
        note: "the last window",
        class: "wide",
        cell: (row) => sparkline(weekly(data.portraitOf(row.repo))),
      },
      {
        title: "Events",
        note: "all windows",
        key: "events",
        class: "number wide",
        cell: (row) => number(row.events),
      },
      error(data.model, "loss", "number"),
      data.rival !== data.model && error(data.rival, "rival_loss", "number"),
      data.futures > 1 && {
        title: "Intervals",
        note: "that held",
        key: "share",
        class: "number wide",
        cell: (row) => `${row.held} of ${row.windows}`,
      },
    ].filter(Boolean),
  );

  chart(() => [byWindow(data, "count_crps"), { xaxis: windowAxis(data) }], byId("errors"));
  chart(() => {
    const target = guide({ xref: "paper", x0: 0, x1: 1, y0: 0.8, y1: 0.8 });
    const yaxis = { range: [0, 1.03], tickformat: ".0%", hoverformat: ".0%" };
    return [byWindow(data, "cover80"), { xaxis: windowAxis(data), yaxis, shapes: [target] }];
  }, byId("coverage"));
  drawCharts();

  showOnRequest(data.repos, (row) => {
    const portrait = data.portraitOf(row.repo);
    const cards = [
      card(row.loss.toFixed(2), `error (CRPS) of ${data.model}`),
      card(row.rival_loss.toFixed(2), `error of ${data.rival}, the best baseline`),
      data.futures > 1 && card(`${row.held} of ${row.windows}`, "80% intervals held"),
    ];
    return [
      about(row),
      element("div", { class: "cards" }, cards),
      portrait
        ? [
            figure(
              "Each window",
              "The forecast, and what happened.",
              chart(() => recordChart(data, row.record)),
            ),
            element("h3", {}, `The last window, from ${dayText(data.origin)}`),
            portraitFigures(data, portrait),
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
    name: "80% interval",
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
