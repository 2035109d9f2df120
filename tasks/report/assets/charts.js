// Draws Plotly charts in the page's colours, and again when the reader's theme changes.

const PALETTE = ["#e08a1e", "#1fa187", "#b562c9", "#dd5a68", "#8d9a2b", "#3ba7d6", "#a9744f"];
const descriptions = new WeakMap();

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const faint = (name, alpha) =>
  colour(name) +
  Math.round(255 * alpha)
    .toString(16)
    .padStart(2, "0");

const isPhone = () => innerWidth <= 640;

// Plotly reads some HTML in its labels.
const literal = (text) => text.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);

// `describe` gives the traces and the layout. The node is drawn by the next `drawCharts`.
function chart(describe, node = element("div", { class: "chart" })) {
  descriptions.set(node, describe);
  return node;
}

async function drawCharts(root = document) {
  for (const node of root.querySelectorAll(".chart")) {
    // Between charts, the page can paint and answer its reader.
    await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    if (!node.isConnected || !descriptions.has(node)) continue;
    // Running Plotly's script takes longer than all the rest, so the table does not wait for it.
    if (!window.Plotly) document.body.append(element("script", {}, byId("plotly").textContent));
    const [traces, layout] = descriptions.get(node)();
    Plotly.react(node, traces, themed(layout), { displayModeBar: false, responsive: true });
  }
}

function themed({ xaxis, yaxis, ...layout } = {}) {
  // Fixed ranges leave dragging to the page, which a phone needs in order to scroll.
  const axis = { automargin: true, fixedrange: true, gridcolor: colour("line"), zeroline: false };
  return {
    font: { color: colour("muted"), family: getComputedStyle(document.body).fontFamily, size: 12 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { l: 8, r: 12, t: 8, b: 8 },
    dragmode: false,
    hovermode: "x unified",
    hoverlabel: {
      bgcolor: colour("panel"),
      bordercolor: colour("line"),
      font: { color: colour("ink") },
    },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    xaxis: { ...axis, showgrid: false, linecolor: colour("line"), ...xaxis },
    yaxis: { ...axis, rangemode: "tozero", hoverformat: ",.4~r", ...yaxis },
    ...layout,
  };
}

// One point makes no line.
const lineMode = (x) => (x.length > 1 ? "lines" : "markers");

function line(name, x, y, color, style = {}) {
  return { name, x, y, mode: lineMode(x), marker: { color }, line: { color, width: 2, ...style } };
}

function band(name, x, low, high, alpha) {
  if (x.length === 1) {
    const bar = { color: faint("accent", alpha), width: 14 };
    return [{ name, x: [...x, ...x], y: [...low, ...high], mode: "lines", line: bar }];
  }
  const edge = { x, mode: "lines", line: { width: 0, color: colour("accent") }, legendgroup: name };
  const text = low.map((value, at) => interval(value, high[at]));
  const fill = { fill: "tonexty", fillcolor: faint("accent", alpha), hovertemplate: "%{text}" };
  return [
    { ...edge, y: low, showlegend: false, hoverinfo: "skip" },
    { ...edge, y: high, name, text, ...fill },
  ];
}

// The first model has the accent, and baselines are dotted.
function modelLine(data, models, model, x, y) {
  const at = models.indexOf(model);
  const style = data.baselines.includes(model) && at ? { dash: "dot", width: 1.5 } : {};
  return line(
    literal(model),
    x,
    y,
    at ? PALETTE[(at - 1) % PALETTE.length] : colour("accent"),
    style,
  );
}

const guide = (ends) => ({
  type: "line",
  line: { color: colour("muted"), width: 1, dash: "dot" },
  ...ends,
});
const verticalGuide = (x) => guide({ x0: x, x1: x, yref: "paper", y0: 0, y1: 1 });

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawCharts());
