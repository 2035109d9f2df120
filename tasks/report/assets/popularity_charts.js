// The charts of `popularity`: the models compared, and one repository's bins.

const BIN_AXIS = { type: "date", hoverformat: "from %e %b %Y", nticks: 4 };
const RECENT_BINS = 12;
const MODEL_CHARTS = {
  sums: sumsChart,
  "by-time": timeChart,
  "by-repo": repoChart,
  bias: biasChart,
};

// Ticks at 1, 2 and 5 would overprint on an axis that spans several powers of ten.
function logAxis(values, text) {
  const positive = values.filter((value) => value > 0).sort((a, b) => a - b);
  const isNarrow = positive.at(-1) / positive[0] < 30;
  const ticks = { dtick: isNarrow ? "D2" : 1, minorloglabels: "complete", tickformat: ",~r" };
  return { type: "log", showgrid: true, title: { text }, ...ticks };
}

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

function sumsChart(data, signal) {
  const rows = where(data.binSums, { signal, model: data.models[0] });
  const happened = line(
    "what happened",
    pluck(rows, "bin_start"),
    pluck(rows, "actual"),
    colour("ink"),
    { width: 3 },
  );
  return [
    [happened, ...eachModel(data, data.binSums, signal, (row) => row.bin_start, "forecast")],
    { xaxis: BIN_AXIS },
  ];
}

function timeChart(data, signal) {
  const traces = eachModel(data, data.byTime, signal, (row) => row.bin_start, "rmse");
  return [traces, { xaxis: BIN_AXIS, yaxis: { title: { text: `RMSE, in ${signal}` } } }];
}

function repoChart(data, signal) {
  const ranked = where(data.byRepo, { signal, model: data.models[0] }).sort(
    (a, b) => b.rmse - a.rmse,
  );
  const ranks = new Map(ranked.map((row, at) => [row.repo, at + 1]));
  const traces = eachModel(data, data.byRepo, signal, (row) => ranks.get(row.repo), "rmse");
  const axes = {
    xaxis: { title: { text: "repository" } },
    yaxis: logAxis(
      traces.flatMap((trace) => trace.y),
      `RMSE, in ${signal}`,
    ),
  };
  return scatter(traces, "RMSE %{y}", axes);
}

function biasChart(data, signal) {
  const traces = eachModel(data, data.repoSums, signal, (row) => row.actual, "forecast");
  const outcomes = traces[0].x.filter(Boolean).sort((a, b) => a - b);
  const ends = [outcomes[0], outcomes.at(-1)];
  const diagonal = line("", ends, ends, colour("muted"), { dash: "dot", width: 1 });
  const [points, layout] = scatter(traces, "%{y} forecast, %{x:,} happened", {
    xaxis: logAxis(outcomes, "what happened"),
    yaxis: logAxis(
      traces.flatMap((trace) => trace.y),
      "forecast",
    ),
  });
  return [[...points, { ...diagonal, showlegend: false, hoverinfo: "skip" }], layout];
}

function scatter(traces, values, axes) {
  const look = { hovertemplate: `%{text}<br>${values}`, opacity: 0.8 };
  return [traces.map((trace) => ({ ...trace, ...look })), { ...axes, hovermode: "closest" }];
}

function futureChart(data, details, signal) {
  const [traces, layout] = binsChart(data, details, signal, RECENT_BINS, (bin) => bin >= 0);
  const origin = verticalGuide(shifted(data.origin, -data.binDays / 2));
  return [traces, { ...layout, shapes: [origin] }];
}

function backtestChart(data, details, signal) {
  const scored = (details.forecasts ?? []).map((series) => -series.points.bin[0]);
  const past = Math.max(RECENT_BINS, ...scored);
  return binsChart(data, details, signal, past, (bin) => bin < 0);
}

// Shows the outcomes of the last `past` bins, and the forecasts of those bins that are `wanted`.
function binsChart(data, details, signal, past, wanted) {
  const start = (bin) => shifted(data.origin, bin * data.binDays);
  const traces = data.models.flatMap((model, at) => {
    const [series] = where(details.forecasts ?? [], { signal, model });
    const points = series ? rowsOf(series.points).filter((point) => wanted(point.bin)) : [];
    if (!points.length) return [];
    const x = points.map((point) => start(point.bin));
    const trace = {
      ...modelLine(data, data.models, model, x, pluck(points, "forecast")),
      legendgroup: model,
      visible: at && data.baselines.includes(model) ? "legendonly" : true,
    };
    const bounds = ["q10", "q90"].map((name) => pluck(points, name));
    return [
      ...(at ? [] : band("80% range", x, ...bounds, 0.18)),
      trace,
      ...fallbacks(trace, points),
    ];
  });
  const happened = details.happened[data.signals.indexOf(signal)].slice(-past);
  const x = range(happened.length, -happened.length).map(start);
  const outcomes = line("what happened", x, happened, colour("ink"), { width: 1.5 });
  traces.push({ ...outcomes, mode: "lines+markers", marker: { size: 3 } });
  return [traces, { xaxis: BIN_AXIS, showlegend: true }];
}

// Crosses on the bins for which a model gave a baseline's forecast in place of its own.
function fallbacks(trace, points) {
  if (!points.some((point) => point.fallback)) return [];
  return [
    {
      ...trace,
      name: `${trace.name}: fallback`,
      y: points.map((point) => (point.fallback ? point.forecast : null)),
      mode: "markers",
      marker: { ...trace.marker, symbol: "x", size: 7 },
    },
  ];
}
