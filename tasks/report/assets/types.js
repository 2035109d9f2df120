// The charts of a repository's types of event: in all, and in sampled futures.

const TYPE_COLOURS = {
  CommitCommentEvent: "#a9744f",
  CreateEvent: "#8d9a2b",
  DeleteEvent: "#8b93a1",
  ForkEvent: "#3ba7d6",
  IssueCommentEvent: "#5b7fe0",
  IssuesEvent: "#dd5a68",
  PullRequestEvent: "#1fa187",
  PullRequestReviewCommentEvent: "#d877b5",
  PushEvent: "#9660d1",
  WatchEvent: "#e8a72b",
};

function typesChart(data, { mean, q10, q90, before, happened }) {
  const kinds = range(mean.length).filter((kind) => mean[kind] !== null);
  kinds.sort((a, b) => mean[b] - mean[a] || before[b] - before[a]);
  const y = kinds.map((kind) => data.typeWords[data.types[kind]]);
  const bars = (name, values, color) => ({
    type: "bar",
    orientation: "h",
    name,
    y,
    x: kinds.map((kind) => values[kind]),
    marker: { color },
  });
  const expected = {
    ...bars(data.futures > 1 ? "average" : "forecast", mean, faint("accent", 0.75)),
    text: kinds.map(
      (kind) =>
        `${number(mean[kind])} (${q90[kind] ? interval(q10[kind], q90[kind]) : "rarely any"})`,
    ),
    textposition: "none",
    hovertemplate: "%{text}",
    error_x: {
      visible: data.futures > 1,
      array: kinds.map((kind) => q90[kind] - mean[kind]),
      arrayminus: kinds.map((kind) => mean[kind] - q10[kind]),
      color: colour("ink"),
      thickness: 1,
      width: 3,
    },
  };
  const earlier = bars(
    `seen in the ${counted(data.days, "day")} before`,
    before,
    faint("muted", 0.45),
  );
  const traces = present([
    expected,
    happened && bars("what happened", happened.by_type, PALETTE[0]),
    earlier,
  ]);
  const highest = Math.max(1, ...q90, ...traces.flatMap((trace) => trace.x));
  const xaxis = { showgrid: true, range: [0, 1.05 * highest] };
  const yaxis = { autorange: "reversed", showgrid: false, ticksuffix: " " };
  return [traces, { hovermode: "y unified", bargap: 0.3, xaxis, yaxis }];
}

function examplesChart(data, { examples }) {
  const names = data.futures > 1 ? ["Quiet", "Typical", "Busy"] : ["In all"];
  const x = range(data.days).map((day) => shifted(data.origin, day));
  const counts = examples.map((triples) => {
    const byType = data.types.map(() => x.map(() => 0));
    for (let at = 0; at < triples.length; at += 3)
      byType[triples[at + 1]][triples[at]] = triples[at + 2];
    return byType;
  });
  const kinds = range(data.types.length).filter((kind) => counts.some((c) => sum(c[kind])));
  const dayTotals = counts.flatMap((byType) => x.map((_, day) => sum(byType.map((c) => c[day]))));
  const highest = Math.max(2, ...dayTotals);
  const ends = [`${shifted(x[0], -1)} 12:00`, `${x.at(-1)} 12:00`];
  const xaxis = {
    type: "date",
    range: ends,
    anchor: `y${names.length}`.replace("1", ""),
    tickformat: "%e %b",
    nticks: 6,
  };
  const layout = { barmode: "stack", annotations: [], xaxis };
  layout.legend = { ...themed().legend, y: 1.02 };

  const traces = names.flatMap((name, row) => {
    const [axis, top] = [row ? row + 1 : "", 1 - row / names.length - 0.07];
    const scale = {
      domain: [Math.max(0, top - 1 / names.length + 0.1), top],
      range: [0, highest],
      nticks: 3,
    };
    layout[`yaxis${axis}`] = { ...themed().yaxis, ...scale };
    const text = `${name}: ${counted(sum(counts[row].map(sum)), "event")}`;
    const place = {
      xref: "paper",
      yref: "paper",
      x: 0,
      y: top,
      xanchor: "left",
      yanchor: "bottom",
    };
    layout.annotations.push({ text, ...place, showarrow: false, font: { color: colour("ink") } });
    const bars = kinds.map((kind) => {
      const [label, color] = [data.typeWords, TYPE_COLOURS].map((of) => of[data.types[kind]]);
      const legend = { name: label, legendgroup: label, showlegend: row === 0 };
      return { type: "bar", x, y: counts[row][kind], marker: { color }, ...legend };
    });
    // An axis without a trace is not drawn.
    const nothing = { type: "bar", x, y: x.map(() => 0), showlegend: false, hoverinfo: "skip" };
    return (bars.length ? bars : [nothing]).map((trace) => ({ ...trace, yaxis: `y${axis}` }));
  });
  return [traces, layout];
}
