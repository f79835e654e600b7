// Small charts. Places are percentages, so they fit any screen or paper with no redrawing.

const at = fraction => `${(100 * fraction).toFixed(2)}%`;
const stretched = (...paths) => svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, paths);
const path = (points, kind) => svg("path", { class: kind, d: "M" + points.map(each => each.map(x => x.toFixed(4))).join("L") });
const decoration = (side, ...children) => svg("svg", { class: side, "aria-hidden": true }, children);

/** From a span's first day to its place along the axis. */
function timeAxis(points) {
  const [first, last] = [points[0], points.at(-1)].map(each => Date.parse(each.span.day));
  return day => (Date.parse(day) - first) / (last - first);
}

/** Each of `lines` has a `value` for a point, and may have a `side` and a `range`.
 * Each of `levels` is the `value` of a change between two `days`. */
function trendChart(figures, course, lines, description, levels) {
  const { points } = course, x = timeAxis(points), xs = points.map(each => x(each.span.day));
  const highest = Math.max(0.01, ...levels.map(each => each.value), ...lines.flatMap(line => points.map(each => line.range?.(each).high ?? line.value(each))));
  const step = [0.005, 0.01, 0.02, 0.05, 0.1, 0.25].find(each => highest <= 4 * each), steps = Math.ceil(highest / step);
  const y = value => 1 - value / (step * steps);
  const trace = value => points.map((each, i) => [xs[i], y(value(each))]);

  const grid = Array.from({ length: steps + 1 }, (_, i) => [
    svg("line", { class: "grid", x2: "100%", y1: at(y(i * step)), y2: at(y(i * step)) }),
    svg("text", { x: -8, y: at(y(i * step)), dy: 4, "text-anchor": "end" }, `${number(100 * i * step, step < 0.01 ? 1 : 0)}%`),
  ]);
  const labelled = xs.reduce((kept, each, i) => (i && each - xs[kept.at(-1)] < 0.14 ? kept : [...kept, i]), []);
  const ticks = labelled.map((i, order) => svg("text", {
    class: order % 2 ? "odd-tick" : null, x: at(xs[i]), y: "100%", dy: 20, "text-anchor": xs[i] > 0.95 ? "end" : "middle",
  }, points[i].span.tick));
  const markers = levels.map(({ days, value }) => {
    const [left, right] = days.map((day, end) => Math.min(Math.max(x(day), 0.04 * end), 0.96 + 0.04 * end) + (end ? 0.01 : -0.01));
    return [
      svg("line", { class: "marker", x1: at(left), x2: at(right), y1: at(y(value)), y2: at(y(value)) }),
      svg("text", { class: "level", x: at((left + right) / 2), y: at(y(value)), dy: -8, "text-anchor": "middle" }, rate(value)),
    ];
  });
  const drawn = lines.map(({ side, value, range }) => svg("g", { class: side },
    stretched(
      range && path([...trace(each => range(each).high), ...trace(each => range(each).low).reverse()], "band"),
      path(trace(value), "line")),
    points.length <= 40 && trace(value).map(([cx, cy]) => svg("circle", { class: "dot", cx: at(cx), cy: at(cy), r: 3 }))));

  const hidden = course.all.filter(each => each.reviews < course.least).length;
  const usual = [
    `${description}, by ${course.period}.`,
    levels.length ? "The dashed lines are the two levels of its largest change." : "",
    figures.domain.strayDays ? "Reviews with a date far from all the rest are left out." : "",
    hidden ? `Left out, with under ${counted(Math.ceil(course.least), "review")}: ${counted(hidden, course.period)}.` : "",
  ].join(" ");
  const caption = html("figcaption", { class: "quiet" }, usual);
  const columns = points.map((point, i) => {
    const [left, right] = [xs[i - 1], xs[i + 1]].map(other => (xs[i] + (other ?? xs[i])) / 2);
    const isChosen = !figures.isAllTime && point.span.first < figures.span.stop && point.span.stop > figures.span.first;
    return svg("rect", {
      class: isChosen ? "column chosen" : "column", x: at(left), width: at(right - left), height: "100%",
      onpointerenter: () => caption.replaceChildren(
        `${point.span.name}: ${lines.map(line => `${rate(line.value(point))} ${line.name}`).join(" and ")}, of ${counted(point.reviews, "review")}.`),
      onclick: () => go({ period: point.span.key }),
    });
  });
  const drawing = svg("svg", { role: "img", "aria-label": description, onpointerleave: () => caption.replaceChildren(usual) },
    grid, ticks, drawn, markers, columns);
  return html("figure", {}, drawing, caption);
}

function sparkline(course, theme, side) {
  const x = timeAxis(course.points), rates = course.points.map(each => each.rate(theme, side));
  const highest = Math.max(...rates) || 1;
  return decoration(SIDES[side], stretched(path(course.points.map((each, i) => [x(each.span.day), 1 - rates[i] / highest]), "line")));
}

/** `value`, and the ends of its range if it has one, are fractions of the width. */
function bar(side, value, low, high) {
  const inside = fraction => at(Math.min(Math.max(fraction, 0), 1));
  return decoration(side,
    svg("rect", { class: "bar", y: "28%", height: "44%", width: inside(value), rx: 2 }),
    low != null && svg("line", { class: "whisker", x1: inside(low), x2: inside(high), y1: "50%", y2: "50%" }));
}

function splitBar(positive) {
  const part = (side, x, width) => svg("rect", { class: `bar ${side}`, y: "28%", height: "44%", x: at(x), width: at(width) });
  return decoration(null, part("positive", 0, positive), part("negative", positive, 1 - positive));
}

function dotInRange(side, share, overall) {
  return decoration(side,
    svg("line", { class: "grid", x2: "100%", y1: "50%", y2: "50%" }),
    svg("line", { class: "whisker", x1: at(overall), x2: at(overall), y2: "100%", "stroke-dasharray": 2 }),
    svg("line", { class: "whisker", x1: at(share.low), x2: at(share.high), y1: "50%", y2: "50%" }),
    svg("circle", { class: "dot", cx: at(share.value), cy: "50%", r: 4.5 }));
}
