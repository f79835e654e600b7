// The address says what is shown, so Back, a bookmark and a shared link all work.

const main = document.querySelector("main"), filters = document.querySelector("#filters"), fields = filters.elements;
const LONG_NAME = 44;
const scrolls = new Map();
let shown = null;

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const addressWith = changes => `#${new URLSearchParams(Object.entries({ ...address(), ...changes }).filter(([, value]) => value))}`;

// In a notebook's frame, a plain link to "#..." would load the notebook.
const link = (changes, ...children) => html("a", {
  href: addressWith(changes),
  onclick: event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  },
}, children);

function go(changes) {
  scrolls.set(addressWith({}), scrollY);
  scrolls.delete(addressWith(changes));
  location.hash = addressWith(changes);
}

/** Long names keep their ends, where they often differ. */
function shortNames(names) {
  const short = names.map(name => (name.length > LONG_NAME ? `${name.slice(0, 18)}…${name.slice(-24)}` : name));
  return new Set(short).size === names.length ? short : names;
}

function offer(domain, chosen) {
  const option = (value, text) => html("option", { value }, text);
  const choices = (label, options) => options.length > 0 && html("optgroup", { label }, options);
  const put = (field, isWanted, ...options) => {
    field.replaceChildren(...options.flat().filter(Boolean));
    field.parentNode.hidden = !isWanted;
  };
  const groups = domain.views.slice(1).filter(each => each.isViewed).map(each => each.name).sort(new Intl.Collator("en", { numeric: true }).compare);
  const { whole, latest, levels } = domain.calendar, spans = all => all.map(each => option(each.key, each.name));
  const isListed = [whole, ...latest, ...levels.flatMap(each => each.spans)].some(each => each.key === chosen.key);
  put(fields.domain, content.domains.length > 1, content.domains.map(each => option(each.name, each.name)));
  put(fields.group, groups.length, option("", `All groups together (${number(domain.views.length - 1)})`),
    choices("One group", shortNames(groups).map((text, at) => option(groups[at], text))));
  put(fields.period, domain.periods.length > 1, option("", "The whole time"), !isListed && spans([chosen]), choices("The latest", spans(latest)),
    [...levels].reverse().map(level => choices(`By ${level.period}`, spans(level.spans).reverse())));
  fields.word.parentNode.hidden = !content.hasText;
  filters.parentNode.hidden = !filters.querySelector("label:not([hidden])");
}

/** What the address names. `missing` has its parts that this page lacks, as an older page's link may. */
function resolved(given) {
  const missing = [], found = (part, find) => (given[part] ? find(given[part]) ?? void missing.push(part) : null);
  const domain = found("domain", name => content.domains.find(each => each.name === name)) ?? content.domains[0];
  const theme = (part, isHeading) => found(part, name => domain.themes.find(each => each.name === name && each.isHeading === isHeading));
  const view = found("group", name => domain.views.find(each => each.isViewed && each.name === name)) ?? domain.views[0];
  const span = found("period", key => domain.calendar.find(key)) ?? domain.calendar.whole;
  const asked = {
    theme: theme("theme", false) ?? theme("heading", true),
    side: found("side", name => ({ positive: PRAISE, negative: COMPLAINT })[name]),
    campaign: found("campaign", place => (domain.campaigns[place - 1] ? place - 1 : null)),
    pattern: wordPattern(given.word ?? ""),
  };
  return { figures: new Figures(domain, view, span), asked, missing };
}

const notFound = (given, missing) => [
  html("h1", { tabindex: -1 }, "Not on this page"),
  note(`This page has no ${missing.map(part => `${part} ${quoted(given[part])}`).join(" and no ")}. The link may be to an earlier page.`),
  link({ ...NO_LIST, ...Object.fromEntries(missing.map(part => [part, null])) }, "Go to the overview"),
];

function show() {
  const given = address(), { figures, asked, missing } = resolved(given), { domain, view, span } = figures;
  if (domain !== shown?.domain || ![...fields.period.options].some(each => each.value === span.key)) offer(domain, span);
  for (const [name, value] of Object.entries({ domain: domain.name, group: view.name, period: span.key, word: given.word ?? "" })) {
    if (fields[name].value.trim() !== value) fields[name].value = value;
  }

  const subject = [given.show, given.theme, given.heading, given.campaign, given.group].join();
  const focused = document.activeElement, isInFilters = filters.contains(focused), scroll = scrollY;
  main.replaceChildren();
  fill(main, {}, missing.length ? notFound(given, missing) : given.show === "reviews" ? evidence(figures, asked) : overview(figures));
  document.title = `${main.querySelector("h1").textContent} · What to fix`;
  if (shown && !isInFilters) (main.querySelector(`select[name="${focused.name}"]`) ?? main.querySelector("h1")).focus({ preventScroll: true });
  if (shown) scrollTo(0, scrolls.get(addressWith({})) ?? (subject === shown.subject ? scroll : 0));
  shown = { domain, subject };
}

const search = () => go({ show: "reviews", word: fields.word.value.trim() });
filters.addEventListener("submit", event => event.preventDefault());
// A frame that allows no forms has no submit event.
fields.word.addEventListener("keydown", event => event.key === "Enter" && !event.isComposing && search());
fields.word.addEventListener("input", () => !fields.word.value && address().word && search());
fields.domain.addEventListener("change", () => { location.hash = new URLSearchParams({ domain: fields.domain.value }); });
for (const name of ["group", "period"]) fields[name].addEventListener("change", () => go({ [name]: fields[name].value }));
addEventListener("hashchange", show);
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => { for (const each of closed) each.open = false; }, { once: true });
});
history.scrollRestoration = "manual";
show();
