// The reviews behind a number, with the clauses that count marked.

const PAGE = 20, CONTEXT = 140;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;

/** Whole words that start with this one; anywhere, in a script that has no spaces. */
function wordPattern(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), letter = "[\\p{L}\\p{M}\\p{N}]";
  return new RegExp(UNSPACED.test(word) ? `(${literal})` : `((?<!${letter})${literal}${letter}*)`, "iu");
}

/** The sampled reviews that the address asks for, each with its marks that do. */
function matching({ domain, view, span, isEveryone }, { theme, side, detail, pattern }) {
  const isAsked = ([, , number, ownSide, ownDetail]) => number === theme.number
    && (side == null || ownSide === side) && (!detail || domain.details[ownDetail]?.name === detail);
  return domain.sample
    .filter(each => (isEveryone || domain.groups[each.group] === view.name) && each.period >= span.first && each.period < span.stop)
    .filter(each => theme || side == null || each.side === side)
    .map(each => ({ ...each, marks: theme ? each.marks.filter(isAsked) : [] }))
    .filter(each => (!theme || each.marks.length) && (!pattern || pattern.test(each.text)));
}

/** The text in pieces, every second of which is a marked clause. Marks count UTF-8 bytes. */
function pieces({ text, marks }) {
  const bytes = new TextEncoder().encode(text), edges = [0];
  for (const [start, end] of marks) if (start >= edges.at(-1)) edges.push(start, end);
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

function reviewCard(domain, review, pattern) {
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
  return html("div", { class: "review" }, quote, html("small", {}, separated(facts.filter(Boolean), " · ")));
}

function reviewsSection(figures, asked) {
  const { domain } = figures;
  if (!content.hasText) return section("reviews", "The reviews", [], html("p", {}, "This page was made without review text."));
  const reviews = matching(figures, asked), list = html("div", {});
  const clarity = review => Math.max(...review.marks.map(mark => mark[5]));
  if (address().order === "newest") reviews.sort((a, b) => (b.day ?? "").localeCompare(a.day ?? ""));
  else if (asked.theme && !address().order) reviews.sort((a, b) => clarity(b) - clarity(a));
  const more = button("Show more", () => showMore()?.focus());
  function showMore() {
    const cards = reviews.slice(list.children.length, list.children.length + PAGE).map(each => reviewCard(domain, each, asked.pattern));
    list.append(...cards);
    more.hidden = list.children.length >= reviews.length;
    return cards[0] && fill(cards[0], { tabindex: -1 }, []);
  }
  showMore();

  const asRows = () => [
    ["file", "row", "date", content.by ?? "group", "label", "rating", "copies", "clauses", "text"],
    ...reviews.map(each => [domain.files[each.file], each.row, each.day, domain.groups[each.group], verdict(each), each.rating, each.copies ?? 1,
      pieces(each).filter((_, i) => i % 2).join(" | "), each.text]),
  ];
  const rows = reviews.reduce((sum, each) => sum + (each.copies ?? 1), 0), word = address().word;
  const found = `${counted(rows, "review")}${word ? ` with ${quoted(word)}` : ""}`;
  const orders = asked.theme ? { "": "Clearest first", random: "In random order" } : { "": "In random order" };
  if (domain.periods > 0) orders.newest = "Newest first";
  const order = Object.keys(orders).length > 1 && choice("order", "Order", orders);
  return section("reviews", "The reviews", [order, exporters("reviews", asRows)],
    domain.isSample
      ? aside(`${found} in this page’s sample. It holds ${number(domain.sample.length)} of the ${number(domain.reviews)} reviews, drawn at random, with more from small groups, rare themes and changes. `,
        "To get them all, run ", separated(content.commands.map(each => html("code", {}, each)), " and then "), ".")
      : aside(`${found}.`, rows > reviews.length && " Copies are shown once."),
    list, html("div", { class: "actions" }, more));
}
