// The reviews behind a number, with the clauses that count marked.

const PAGE = 20, MOST_PRINTED = 500, CONTEXT = 140;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;

/** Any of the words or “quoted phrases”: at the start of a word, or anywhere in a script with no spaces. */
function wordPattern(words) {
  const letter = "[\\p{L}\\p{M}\\p{N}]", literal = word => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const each = wordsOf(words).map(word => (UNSPACED.test(word) ? literal(word) : `(?<!${letter})${literal(word)}${letter}*`));
  return each.length ? new RegExp(`(${each.join("|")})`, "iu") : null;
}

const wordsOf = words => [...words.matchAll(/["“„]([^"“”]+)["“”]|[^\s,，、"“”]+/g)].map(found => (found[1] ?? found[0]).trim()).filter(Boolean);

/** The reviews that are asked for, each with its marks that are. */
function matching({ domain, view, span, isEveryone }, { theme, side, pattern, campaign }, reviews = domain.sample) {
  const isAsked = ([, , number, ownSide]) => theme.parts.includes(number) && (side == null || ownSide === side);
  return reviews
    .filter(each => (isEveryone || each.group === view.group) && each.period >= span.first && each.period < span.stop)
    .filter(each => (theme || side == null || each.side === side) && (campaign == null || each.campaign === campaign))
    .map(each => ({ ...each, marks: theme ? onePerClause(each.marks.filter(isAsked)) : [] }))
    .filter(each => (!theme || each.marks.length) && (!pattern || pattern.test(each.text)));
}

const onePerClause = marks => marks.filter(([start], at) => !at || start >= marks[at - 1][1]);

/** How many there are in the whole input; null where only the sample can tell. */
function inAll(figures, { theme, side, pattern, campaign }) {
  if (pattern || campaign != null) return null;
  return theme ? figures.said(theme, side ?? MENTION) : [figures.positive, figures.judged - figures.positive][side] ?? figures.reviews;
}

/** Reviews with the same text and facts become one, with its number of `copies`. */
function merged(reviews) {
  const alike = new Map();
  for (const each of reviews) {
    const key = JSON.stringify([each.text, each.id, each.group, each.day, each.rating]), first = alike.get(key) ?? each;
    alike.set(key, { ...each, row: Math.min(each.row, first.row), copies: (first.copies ?? 0) + 1 });
  }
  return [...alike.values()];
}

/** The text in pieces, every second of which is a marked clause. Marks count UTF-8 bytes. */
function pieces({ text, marks }) {
  const bytes = new TextEncoder().encode(text), edges = [0];
  for (const [start, end] of marks) edges.push(start, end);
  return edges.map((start, i) => new TextDecoder().decode(bytes.subarray(start, edges[i + 1])));
}

/** Long stretches between marks are shortened, unless they hold the word that is looked for. */
function shortened(all, pattern) {
  const head = (text, size) => text.slice(0, size).replace(/\s+\S{0,20}$|[\ud800-\udbff]$/, "");
  const tail = text => text.slice(-CONTEXT).replace(/^\S{0,20}\s+|^[\udc00-\udfff]/, "");
  return all.map((text, i) => {
    if (i % 2 || text.length < 2.5 * CONTEXT || pattern?.test(text)) return text;
    if (all.length === 1) return `${head(text, 2.4 * CONTEXT)} …`;
    return `${i ? head(text, CONTEXT) : ""} … ${i < all.length - 1 ? tail(text) : ""}`;
  });
}

const origin = (domain, review) => review.row && `row ${number(review.row)}${domain.files.length > 1 ? ` of ${domain.files[review.file]}` : ""}`;

// A middling rating is not negative.
const verdict = review => (review.rating && review.side === COMPLAINT ? "not positive" : SIDES[review.side]);

const canBeMarked = theme => theme && !(theme.isHeading || theme.isOther || theme.isInOther || theme.isLeftOver);

function reviewCard(domain, review, { theme, pattern }) {
  const all = pieces(review).map(text => text.replace(/\n\s*\n/g, "\n")), short = shortened(all, pattern);
  const found = text => (pattern ? text.split(pattern).map((each, i) => (i % 2 ? html("b", {}, each) : each)) : text);
  const drawn = texts => texts.map((text, i) => (i % 2 ? html("mark", { class: SIDES[review.marks[i >> 1][3]] }, found(text)) : found(text)));
  const whole = button("Read it all", () => {
    quote.replaceChildren();
    fill(quote, { tabindex: -1 }, drawn(all)).focus();
  });
  const quote = html("blockquote", { dir: "auto" }, drawn(short), short.join("") !== all.join("") && whole);
  const facts = [
    review.side != null && html("span", { class: `badge ${SIDES[review.side]}` }, verdict(review)),
    review.day, domain.groups[review.group], review.rating && `rated ${review.rating}`, origin(domain, review),
    review.copies > 1 && `${number(review.copies)} copies`,
  ];
  return html("div", { class: "review" }, quote, html("div", { class: "heading" },
    html("small", {}, separated(facts.filter(Boolean), " · ")), canBeMarked(theme) && review.id && markButtons(domain, review, theme)));
}

function reviewsSection(figures, asked) {
  const { domain } = figures;
  if (!content.hasText) return section("reviews", "The reviews", [], html("p", {}, "This page was made without review text."));
  const reviews = matching(figures, asked), clarity = review => Math.max(...review.marks.map(mark => mark[4]));
  if (address().order === "newest") reviews.sort((a, b) => (b.day ?? "").localeCompare(a.day ?? ""));
  else if (asked.theme && !address().order) reviews.sort((a, b) => clarity(b) - clarity(a));

  const words = asked.pattern && wordsOf(address().word), distinct = merged(reviews), total = inAll(figures, asked);
  const asRows = () => [
    ["file", "row", "date", content.by ?? "group", "label", "rating", "clauses", "text"],
    ...reviews.map(each => [domain.files[each.file], each.row, each.day, domain.groups[each.group], verdict(each), each.rating,
      pieces(each).filter((_, i) => i % 2).join(" | "), each.text]),
  ];
  const orders = asked.theme ? { "": "Clearest first", random: "In random order" } : { "": "In random order" };
  if (domain.periods.length) orders.newest = "Newest first";
  const order = Object.keys(orders).length > 1 && choice("order", "Order", orders);
  const name = [title(figures), !figures.isAllTime && figures.span.name, subjectOf(figures, asked), words?.join(" ")];
  const found = `${counted(total ?? reviews.length, "review")}${words ? ` with ${words.map(quoted).join(" or ")}` : ""}`;
  const everything = figures.of(domain.views[0]).during(domain.calendar.whole).reviews;
  return section("reviews", "The reviews", [order, exporters(name, asRows)],
    domain.sample.length < everything && reviews.length !== total
      ? aside(total == null ? `${found} in this page’s sample. ` : `${found}, of which ${number(reviews.length)} are in this page’s sample. `,
        `It holds ${number(domain.sample.length)} of the ${number(everything)} reviews, drawn at random, with more from small groups, rare themes and changes. `,
        "To get them all, run ", separated(content.commands.map(each => html("code", {}, each)), " and then "), ".")
      : aside(`${found}.`),
    distinct.length < reviews.length && aside("Copies are shown once."),
    canBeMarked(asked.theme) && fill(aside(`Mark whether a review is about ${quoted(asked.theme.name)}, and download the marks to teach the next page.`), { class: "quiet on-screen" }, []),
    growingList(distinct, each => reviewCard(domain, each, asked)));
}

/** It starts with a few of the items, and takes more when it is asked to or printed. */
function growingList(items, drawn) {
  const list = html("div", {}), rest = aside(), more = button("Show more", () => grow(list.children.length + PAGE)?.focus());
  function grow(size) {
    const cards = items.slice(list.children.length, size).map(drawn);
    list.append(...cards);
    rest.replaceChildren(`The first ${number(list.children.length)} are shown, and ${number(items.length - list.children.length)} are not.`);
    more.hidden = rest.hidden = list.children.length >= items.length;
    return cards[0] && fill(cards[0], { tabindex: -1 }, []);
  }
  grow(PAGE);
  window.onbeforeprint = () => grow(MOST_PRINTED);
  return [list, rest, html("div", { class: "actions" }, more)];
}
