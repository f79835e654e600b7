// The first view: what to fix, what people value and wish for, and how the groups compare.

const PROBLEMS = 15, VALUED = 8, PARTS_SHOWN = 3, GROUPS_AT_EACH_END = 12;
const VERDICT_SIDES = { better: "positive", worse: "negative" };

function overview(figures) {
  const { domain } = figures, course = figures.course(40, 24);
  const heading = [html("h1", { tabindex: -1 }, title(figures)), aside(`What to fix, and what people value · ${scope(figures)}`)];
  if (!figures.reviews) return [heading, note("This group has no reviews in this period.")];
  const sections = [
    alerts(figures), problemsSection(figures, course), valuedSection(figures, course), wishesSection(figures, course), otherSection(figures, course),
    changesSection(figures), groupsSection(figures), accuracySection(figures), about(figures),
  ].filter(Boolean);
  return [heading, contents(sections), domain.doubt && note(domain.doubt), summary(figures), tiles(figures), sections];
}

function contents(sections) {
  const jump = heading => button(heading.textContent, () => {
    fill(heading, { tabindex: -1 }, []).focus({ preventScroll: true });
    heading.closest("section").scrollIntoView();
  });
  return html("nav", { class: "actions", "aria-label": "Sections" }, sections.map(each => jump(each.querySelector("h2"))));
}

function tiles(figures) {
  const { domain, view, share, recent } = figures, { name, lowest, highest } = domain.measure;
  const problems = recent.ranked(COMPLAINT), [worst] = problems, tied = problems.filter(row => row.isTied).length;
  const placed = domain.views.filter(each => each.place).length;
  return html("div", { class: "tiles" },
    tile("Positive", listLink(figures, null, PRAISE, percent(share?.value)), share && [
      `${number(figures.positive)} of ${number(figures.judged)}; likely ${between(codedShare(figures) ?? share)}`,
      !figures.isEveryone && `; all groups ${percent(figures.of(domain.views[0]).share.value)}`,
    ]),
    tile("Reviews", listLink(figures, null, null, number(figures.reviews)), scope(figures)),
    figures.rating != null && tile(capitalised(name), meanRating(figures), `from ${number(lowest)} to ${number(highest)}`),
    worst && tile(tied ? `One of ${tied} tied for first to fix` : "First to fix", listLink(recent, worst.theme, COMPLAINT, number(worst.count)),
      `complain about ${quoted(worst.theme.name)}${recent === figures ? "" : `, ${recent.span.name}`}`, "negative"),
    view.place && placed > 1 && figures.isAllTime ? tile("Place", ordinal(view.place), `of ${placed}; ${view.verdict}`, VERDICT_SIDES[view.verdict]) : null);
}

function alerts({ domain, view, isEveryone, isAllTime }) {
  const own = domain.alerts.filter(each => isEveryone || each.group === view.name);
  return isAllTime && own.length > 0 && section("alerts", "Latest alerts", [], own.map(each =>
    html("div", { class: "story negative" }, html("p", {}, each.sentence), each.quotes.map(text => aside(quoted(text))))));
}

/** A theme's name; under a heading's, its leading themes. */
function themeName(figures, theme, side) {
  const parts = theme.isHeading ? figures.ranked(side, partsOf(figures.domain, theme)) : [];
  const named = parts.slice(0, PARTS_SHOWN).map(row => listLink(figures, row.theme, side, `${row.theme.name} (${number(row.count)})`));
  if (parts.length > PARTS_SHOWN) named.push(listLink(figures, theme, side, `${parts.length - PARTS_SHOWN} more`));
  return [listLink(figures, theme, side), weaknessBadge(theme), named.length > 0 && html("div", { class: "specifics" }, separated(named, " "))];
}

const countColumn = (figures, side, title, kind) => ({
  title, class: kind, order: row => figures.said(row.theme, side),
  cell: ({ theme }) => [listLink(figures, theme, side, number(figures.said(theme, side))), html("small", {}, rate(figures.rate(theme, side)))],
});

const themeColumns = (figures, course, side, names) => [
  { title: "#", class: "place", cell: (row, at) => (row.isTied ? "=1" : at + 1) },
  { title: names[0], class: "name", cell: row => themeName(figures, row.theme, side) },
  course && { title: `Trend, by ${course.period}`, class: "drawn words", cell: row => sparkline(course, row.theme, side) },
  countColumn(figures, side, names[1]),
].filter(Boolean);

function impactColumns({ domain }, rows) {
  const widest = Math.max(1e-9, ...rows.map(row => row.impact?.high ?? 0));
  return rows.some(row => row.impact) ? [
    {
      title: "Points to gain", order: row => row.impact?.value ?? 0,
      cell: ({ impact }) => (impact ? [html("strong", {}, signedGain(domain, impact.value)), html("small", {}, `${gain(domain, impact.low)} to ${gain(domain, impact.high)}`)] : NOTHING),
    },
    { title: "With its range", class: "drawn words", cell: ({ impact }) => impact && bar("negative", impact.value / widest, impact.low / widest, impact.high / widest) },
  ] : [];
}

function problemsSection(figures, course) {
  const { domain, recent } = figures, rows = recent.ranked(COMPLAINT), isRecent = recent !== figures;
  const heading = isRecent ? "What to fix now" : "What to fix first";
  if (!rows.length) return section("problems", heading, [], html("p", {}, "No complaint here belongs to a theme."), leftOver(figures));
  // A problem that has faded keeps its row, so that its trend can be seen.
  if (isRecent) rows.push(...figures.ranked(COMPLAINT).filter(row => !recent.said(row.theme, COMPLAINT)).map(({ theme }) => ({ theme, count: 0 })));
  const impacts = impactColumns(recent, rows), overall = isRecent ? [countColumn(figures, COMPLAINT, "The whole time", "roomy")] : [];
  const asRows = () => [
    ["theme", "period", "complaints", "of reviews", `points of ${domain.measure.name}`, "low", "high"],
    ...rows.map(({ theme, count, impact }) => [theme.name, scope(recent), count, recent.reviews, ...["value", "low", "high"].map(each => impact && +impact[each].toFixed(3))]),
  ];
  return section("problems", heading, exporters([title(figures), scope(recent), "problems"], asRows),
    isRecent && html("p", {}, "Going by the ", listLink(recent, null, null, counted(recent.reviews, "review")), ` of ${recent.span.name}.`),
    aside(impacts.length
      ? `Ranked by the points of ${domain.measure.name} that would be gained without each theme’s complaints, allowing for the other themes. This is an estimate from association, not proof of a cause.`
      : "Ranked by how many reviews complain. There is too little to go on to estimate what each problem costs.",
    rows[0].isTied && " Those marked =1 are too close to tell apart.", !domain.coded && " The themes’ accuracy is unchecked."),
    table([...themeColumns(recent, course, COMPLAINT, ["Problem", "Reviews that complain"]), ...impacts, ...overall], rows, at => at >= PROBLEMS),
    leftOver(figures));
}

function leftOver(figures) {
  const other = figures.domain.themes.find(each => each.isLeftOver), count = figures.said(other, COMPLAINT);
  return count > 0 && aside(figures.isAllTime && figures.dated && "Over the whole time, ", listLink(figures, other, COMPLAINT, counted(count, "review")),
    " had a complaint that fits no theme. General verdicts, such as “never again”, are not counted as complaints.");
}

function valuedSection(figures, course) {
  const rows = figures.ranked(PRAISE).map(row => ({ ...row, isTied: false })), share = row => row.count / (row.count + figures.said(row.theme, COMPLAINT));
  const hasBothSides = row => row.theme.sides.length === 2;
  const balance = [
    { title: "Praise, of praise and complaints", order: share, class: "roomy", cell: row => percent(hasBothSides(row) ? share(row) : null) },
    { title: "As a bar", class: "drawn words", cell: row => hasBothSides(row) && splitBar(share(row)) },
  ];
  const asRows = () => [["theme", "praise", "complaints", "of reviews"], ...rows.map(row => [row.theme.name, row.count, figures.said(row.theme, COMPLAINT), figures.reviews])];
  return rows.length > 0 && section("valued", "What people value", exporters([title(figures), scope(figures), "praise"], asRows),
    aside("Ranked by how many reviews praise each theme."),
    table([...themeColumns(figures, course, PRAISE, ["Theme", "Reviews that praise"]), ...balance], rows, at => at >= VALUED));
}

function wishesSection(figures, course) {
  const rows = figures.ranked(MENTION, figures.domain.themes.filter(each => each.isWish && !each.isHidden)).map(row => ({ ...row, isTied: false }));
  return rows.length > 0 && section("wishes", "What people wish for", [],
    table(themeColumns(figures, course, MENTION, ["Wish", "Reviews that ask"]), rows, at => at >= VALUED));
}

function otherSection(figures, course) {
  const { themes } = figures.domain, other = themes.find(each => each.isOther);
  const rows = figures.ranked(MENTION, themes.filter(each => each.isInOther)).map(row => ({ ...row, isTied: false }));
  return other && figures.said(other, MENTION) > 0 && section("other", `What is common under ${quoted(other.name)}`, [],
    aside(listLink(figures, other, MENTION, counted(figures.said(other, MENTION), "review")), " had something that is not on your list of themes."),
    rows.length > 0 && table([...themeColumns(figures, course, MENTION, ["Found theme", "Reviews"]), countColumn(figures, COMPLAINT, "Complain", "roomy")], rows, at => at >= VALUED));
}

function reasons(figures) {
  const { domain, view, reviews } = figures, all = figures.of(domain.views[0]);
  const named = view.reasons.map(([at, side]) => {
    const theme = domain.themes[at], elsewhere = (all.said(theme, side) - figures.said(theme, side)) / (all.reviews - reviews || 1);
    return listLink(figures, theme, side, `${theme.name} (${rate(figures.rate(theme, side))}, elsewhere ${rate(elsewhere)})`);
  });
  return named.length > 0 && html("div", { class: "specifics" }, view.reasons[0][1] === COMPLAINT ? "More complaints: " : "More praise: ", separated(named, " "));
}

function groupsSection(figures) {
  const { domain, isAllTime } = figures, overall = figures.of(domain.views[0]).share?.value;
  const views = figures.isEveryone ? domain.views.slice(1) : [figures.view];
  const rows = views.filter(each => isAllTime || each.isViewed).map(each => figures.of(each)).filter(each => each.reviews);
  if (!rows.length || overall == null) return null;
  if (!isAllTime) rows.sort((a, b) => b.reviews - a.reviews);
  const side = row => (isAllTime ? VERDICT_SIDES[row.view.verdict] : null);
  const columns = [
    isAllTime && { title: "#", class: "place", cell: row => row.view.place ?? NOTHING },
    { title: content.by, class: "name", cell: row => [groupLink(row.view), html("small", { class: "cramped" }, counted(row.reviews, "review")), isAllTime && reasons(row)] },
    { title: "Reviews", class: "roomy", order: row => row.reviews, cell: row => listLink(row, null, null, number(row.reviews)) },
    { title: "Positive", order: row => row.share?.value ?? -1, cell: row => [listLink(row, null, PRAISE, percent(row.share?.value)), html("small", {}, between(row.share))] },
    { title: "With its range", class: "drawn words", cell: row => row.share && dotInRange(side(row), row.share, overall) },
    isAllTime && { title: "Against the rest", class: "words", cell: row => html("span", { class: `badge ${side(row) ?? ""}` }, row.view.verdict) },
  ].filter(Boolean);
  const placed = isAllTime ? rows.filter(row => row.view.place).length : 0, ends = GROUPS_AT_EACH_END;
  const isFolded = at => (placed > 3 * ends && at >= ends && at < placed - ends) || (at >= Math.max(placed, 2 * ends) && rows.length > 3 * ends);
  const asRows = () => [
    [content.by, "reviews", "positive_share", "low", "high", ...(isAllTime ? ["place", "against the rest"] : [])],
    ...rows.map(({ view, reviews, share }) => [
      view.name, reviews, ...["value", "low", "high"].map(each => share && +share[each].toFixed(4)), ...(isAllTime ? [view.place, view.verdict] : []),
    ]),
  ];
  return section("groups", figures.isEveryone ? "How the groups compare" : "How it compares", exporters([title(figures), scope(figures), "groups"], asRows),
    aside(isAllTime
      ? `A place allows for luck: the fewer reviews a group has, the nearer to the middle it stays, and with under ${content.minRanked} it gets none. Only “better” and “worse” are beyond chance.`
      : "The largest first. Places are given only for the whole time.", ` All groups together are ${percent(overall)} positive.`),
    table(columns, rows, isFolded));
}

function about({ domain }) {
  return section("about", "About these figures", content.hasText && button("Save a copy without review text", saveWithoutText),
    html("ul", {}, domain.notes.map(each => html("li", {}, each))));
}

function saveWithoutText() {
  const page = document.documentElement.cloneNode(true), holder = page.querySelector("#content"), bare = JSON.parse(holder.textContent);
  for (const domain of bare.domains) {
    Object.assign(domain, { sample: [], files: [], random: 0 });
    for (const theme of domain.themes) theme.name = theme.bareName;
    for (const alert of domain.alerts) Object.assign(alert, { sentence: alert.bareSentence, quotes: [] });
  }
  for (const each of page.querySelectorAll("main, #marks")) each.replaceChildren();
  holder.textContent = JSON.stringify({ ...bare, hasText: false }).replaceAll("<", "\\u003c");
  download("insights-without-text.html", "text/html", `<!doctype html>${page.outerHTML}`);
}
