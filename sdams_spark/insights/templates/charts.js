// Shows the chosen domain and group, and draws their charts.
"use strict";
const style = getComputedStyle(document.documentElement);
const [UP, DOWN, QUIET, LINE, WASH] = ["up", "down", "quiet", "line", "up-wash"]
  .map((name) => style.getPropertyValue(`--${name}`));
const SHARE = { tickformat: ".0%", range: [-0.02, 1.02], gridcolor: LINE, zeroline: false, fixedrange: true };

// Plotly reads tags in its labels, so users' text is escaped for it.
const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const percent = (share) => `${Math.round(100 * share)}%`;
const described = (values) => values.names.map((name, at) =>
  `${asText(name)}<br>${percent(values.positive_share[at])} positive ` +
  `(${percent(values.low[at])} to ${percent(values.high[at])})<br>${values.reviews[at]} reviews`);

function rowsOf(names, width) {
  const room = width < 500 ? 16 : 32;
  const ticktext = names.map((name) => asText(name.length > room ? `${name.slice(0, room - 1)}…` : name));
  const tickvals = names.map((_, at) => at);
  return { tickvals, ticktext, range: [names.length - 0.5, -0.5], ticklabelstandoff: 6, automargin: true, showgrid: false, zeroline: false, fixedrange: true };
}

const rule = (x) => ({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: QUIET, width: 1, dash: "dot" } });

const CHARTS = {
  topics(values, width) {
    const yaxis = rowsOf(values.names, width);
    const bars = (name, counts, sign, color) => ({
      type: "bar", orientation: "h", name, y: yaxis.tickvals, x: counts.map((count) => sign * count), marker: { color },
      text: counts.map((count) => count ? count.toLocaleString("en") : ""), textposition: "outside", cliponaxis: false, hoverinfo: "skip",
    });
    const [left, right] = [values.negative, values.positive].map((counts) => Math.max(...counts));
    const spare = (left + right) * (width < 500 ? 0.25 : 0.07);
    return [
      [bars("Reviews that criticise it", values.negative, -1, DOWN), bars("Reviews that praise it", values.positive, 1, UP)],
      {
        yaxis, xaxis: { visible: false, fixedrange: true, range: [-left - spare, right + spare] }, barmode: "overlay", bargap: 0.25,
        showlegend: true, legend: { orientation: "h", x: 0.5, xanchor: "center", y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
        height: 70 + 24 * values.names.length,
      },
    ];
  },
  groups(values, width) {
    const yaxis = rowsOf(values.names, width);
    const shares = values.positive_share;
    const dots = {
      mode: "markers", x: shares, y: yaxis.tickvals, hovertext: described(values), hoverinfo: "text",
      marker: { size: 11, color: values.verdict.map((verdict) => ({ better: UP, worse: DOWN })[verdict] ?? QUIET) },
      error_x: {
        array: values.high.map((high, at) => high - shares[at]), arrayminus: values.low.map((low, at) => shares[at] - low),
        color: "#aab1bd", width: 0, thickness: 3,
      },
    };
    const xaxis = { ...SHARE, dtick: width < 500 ? 0.5 : 0.2, title: { text: "Positive share" }, automargin: true };
    return [[dots], { xaxis, yaxis, shapes: [rule(values.overall)], height: 70 + 26 * values.names.length }];
  },
  trend(values) {
    const edge = { x: values.names, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
    const line = {
      x: values.names, y: values.positive_share, mode: "lines+markers", line: { color: UP }, marker: { size: 5 },
      hovertext: described(values), hoverinfo: "text",
    };
    return [
      [{ ...edge, y: values.low }, { ...edge, y: values.high, fill: "tonexty", fillcolor: WASH }, line],
      {
        xaxis: { type: "date", showgrid: false, automargin: true, fixedrange: true }, hovermode: "x", shapes: values.changes.map(rule),
        yaxis: { ...SHARE, title: { text: "Positive share" }, automargin: true }, height: 280,
      },
    ];
  },
};

function draw(figure) {
  const [traces, own] = CHARTS[figure.dataset.kind](JSON.parse(figure.dataset.values), figure.clientWidth);
  const font = { family: "system-ui, sans-serif", size: 13, color: style.getPropertyValue("--ink") };
  const layout = { font, margin: { l: 8, r: 20, t: 8, b: 8 }, showlegend: false, dragmode: false, ...own };
  figure.style.height = `${layout.height}px`;
  Plotly.newPlot(figure, traces, layout, { displayModeBar: false, responsive: true });
}

const views = [...document.querySelectorAll(".view")];
const [domain, group] = ["domain", "group"].map((id) => document.getElementById(id));

function offer(select, values) {
  select.replaceChildren(...values.map((value) => new Option(value || "All", value)));
  select.parentElement.hidden = values.length < 2;
}

function show() {
  for (const view of views) view.hidden = view.dataset.domain !== domain.value || view.dataset.group !== group.value;
  document.querySelectorAll(".view:not([hidden]) .chart").forEach(draw);
}

offer(domain, [...new Set(views.map((view) => view.dataset.domain))]);
group.onchange = show;
domain.onchange = () => {
  offer(group, views.filter((view) => view.dataset.domain === domain.value).map((view) => view.dataset.group));
  show();
};
domain.onchange();
