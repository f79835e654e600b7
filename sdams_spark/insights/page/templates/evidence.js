// The second view: one theme's trend, specifics, groups and reviews; or with no theme, the reviews.

const PLACES = 8;
const SAID = ["Praise for", "Complaints about"];

/** A menu that sets one part of the address. */
function choice(name, label, options) {
  const select = html("select", { name, "aria-label": label, onchange: () => go({ [name]: select.value, ...(name === "side" && { detail: null }) }) },
    Object.entries(options).map(([value, text]) => html("option", { value }, text)));
  select.value = address()[name] ?? "";
  return select;
}

function evidence(figures) {
  const { domain } = figures, given = address();
  const theme = [...domain.themes, LEFT_OVER].find(each => each.name === given.theme), side = SIDES.includes(given.side) ? SIDES.indexOf(given.side) : null;
  const asked = { theme, side, detail: theme && given.detail, pattern: given.word && wordPattern(given.word) };
  const negative = domain.isRated ? "Not positive" : "Negative";
  const subject = !theme ? ["Positive reviews", domain.isRated ? "Reviews that are not positive" : "Negative reviews"][side] ?? "Reviews"
    : theme === LEFT_OVER ? "Complaints that fit no theme"
      : `${SAID[side] ?? "What is said about"} ${quoted(theme.name)}`;
  const sides = theme ? ["Praise and complaints", "Praise", "Complaints"] : ["All reviews", "Positive", negative];
  return [
    fill(link({ show: null, theme: null, side: null, detail: null, word: null, order: null }, "← Overview"), { class: "back" }, []),
    html("h1", { tabindex: -1 }, subject, asked.detail && `: ${asked.detail}`),
    html("div", { class: "heading" }, aside(`${title(figures)} · ${scope(figures)}`), html("div", { class: "actions" },
      asked.detail && link({ detail: null }, "The whole theme"),
      theme !== LEFT_OVER && choice("side", "Side", { "": sides[0], positive: sides[1], negative: sides[2] }))),
    theme === LEFT_OVER && !asked.detail && specificsSection(figures, theme, COMPLAINT),
    theme?.number >= 0 && !asked.detail && [themeTiles(figures, theme), themeTrend(figures, theme),
      html("div", { class: "pair" }, specificsSection(figures, theme, side ?? COMPLAINT), whereSection(figures, theme, side ?? COMPLAINT))],
    reviewsSection(figures, asked),
  ];
}

function themeTiles(figures, theme) {
  const { domain } = figures, impact = figures.impact(theme);
  const said = (side, label) => tile(label, themeLink(theme, side, number(figures.said(theme, side))),
    `${rate(figures.rate(theme, side))} of ${counted(figures.reviews, "review")}`, SIDES[side]);
  return html("div", { class: "tiles" },
    said(COMPLAINT, "Reviews that complain"),
    said(PRAISE, "Reviews that praise"),
    impact && tile(`Points of ${domain.measure.name} to gain`, signedGain(domain, impact.value),
      `an estimate; likely ${gain(domain, impact.low)} to ${gain(domain, impact.high)}`));
}

function themeTrend(figures, theme) {
  const course = figures.course(), sides = [COMPLAINT, PRAISE];
  if (!course) return null;
  const isOwn = line => line.view?.theme === theme.name;
  const stories = figures.view.stories.filter(story => story.lines.some(isOwn));
  const lines = sides.map(side => ({ side: SIDES[side], name: ["praise it", "complain"][side], value: each => each.rate(theme, side) }));
  const columns = sides.map(side => ({ title: ["Praise", "Complain"][side], cell: each => number(each.said(theme, side)) }));
  const key = sides.map(side => html("span", { class: `badge ${SIDES[side]}` }, ["praise", "complaints"][side]));
  return fill(section("trend", "Over time", [], storyCards(stories)), {}, [
    aside(separated(key, " ")),
    trendChart(figures, course, lines, "The share of reviews", stories.filter(story => story.group === figures.view.name)),
    periodTable(course, columns),
  ]);
}

function specificsSection(figures, theme, side) {
  const rows = figures.details(theme, side), most = rows[0]?.count;
  const opened = (row, label) => link({ side: SIDES[side], detail: row.name, period: null }, label);
  return rows.length > 0 && section("specifics", ["What exactly is praised", "What exactly is wrong"][side], [],
    !figures.isAllTime && aside("These are counted over the whole time."),
    table([
      { title: "In their words", class: "name", cell: row => opened(row, row.name) },
      { title: "Reviews", cell: row => opened(row, number(row.count)) },
      { title: "As a bar", class: "drawn words", cell: row => bar(SIDES[side], row.count / most) },
    ], rows, at => at >= PLACES));
}

function whereSection(figures, theme, side) {
  const rows = figures.domain.views.filter(each => each.place && each.isViewed).map(each => figures.of(each))
    .filter(each => each.reviews >= content.minRanked).sort((a, b) => b.rate(theme, side) - a.rate(theme, side));
  if (!figures.isEveryone || rows.length < 2) return null;
  const most = rows[0].rate(theme, side) || 1, opened = (row, label) => link({ group: row.view.name }, label);
  return section("where", "Where", [], table([
    { title: content.by, class: "name", cell: row => opened(row, row.view.name) },
    {
      title: ["Reviews that praise", "Reviews that complain"][side],
      cell: row => [opened(row, rate(row.rate(theme, side))), html("small", {}, `${number(row.said(theme, side))} of ${number(row.reviews)}`)],
    },
    { title: "As a bar", class: "drawn words", cell: row => bar(SIDES[side], row.rate(theme, side) / most) },
  ], rows, at => at >= PLACES), aside(`Groups with at least ${content.minRanked} reviews. Small ones reach the top more easily by chance.`));
}
