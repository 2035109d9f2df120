// The chart of a repository's history and forecast.

// Totals over a moving window as long as the forecast's, so the fan ends on the forecast itself.
function fanChart(data, { daily, partial, fan, happened, ...details }) {
  const dayOf = (at) => shifted(data.origin, at - daily.length);
  const windowEnding = (at) => daily.slice(at - data.days + 1, at + 1);
  const unsure = new Set([...partial, ...range(daily.length).filter((at) => daily[at] === null)]);
  const isWhole = (at) => range(data.days, at - data.days + 1).every((day) => !unsure.has(day));
  // A phone shows less of the past, to leave room for the fan.
  const shown = Math.min(daily.length - data.days + 1, isPhone() ? 30 + 3 * data.days : Infinity);
  const past = range(shown, daily.length - shown);
  const totals = past.map((at) => (daily[at] === null ? null : sum(windowEnding(at))));
  const whole = totals.map((total, at) => (isWhole(past[at]) ? total : null));
  const traces = [line("observed", past.map(dayOf), whole, colour("ink"))];
  if (totals.some((total, at) => total !== whole[at])) {
    const lower = totals.map((total, at) =>
      [-1, 0, 1].some((d) => whole[at + d] === null) ? total : null,
    );
    traces.push(
      line("at least: partly unobserved", past.map(dayOf), lower, colour("muted"), { dash: "dot" }),
    );
  }

  const ahead = range(data.days + 1, daily.length - 1);
  const x = ahead.map(dayOf);
  const continued = (soFar) =>
    ahead.map((at, step) => sum(windowEnding(at)) + (soFar[step - 1] ?? 0));
  if (isForecast(details)) {
    const [q10, q25, q50, q75, q90] = fan.map(continued);
    if (data.futures > 1) {
      traces.push(...band("80% range", x, q10, q90, 0.18), ...band("50% range", x, q25, q75, 0.3));
    }
    traces.push(line(data.futures > 1 ? "median" : "forecast", x, q50, colour("accent")));
  }
  if (happened) {
    const soFar = happened.daily.map((_, at) => sum(happened.daily.slice(0, at + 1)));
    traces.push(line("what happened", x, continued(soFar), PALETTE[0]));
  }
  const highest = Math.max(5, ...traces.flatMap((trace) => trace.y));
  const xaxis = { type: "date", range: [dayOf(past[0]), x.at(-1)], hoverformat: "%e %b %Y" };
  const yaxis = { range: [-0.02 * highest, 1.05 * highest], title: { text: "events" } };
  return [traces, { xaxis, yaxis, showlegend: true, shapes: [verticalGuide(x[0])] }];
}
