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

function offer(domain) {
  const option = (value, text) => html("option", { value }, text);
  const choices = (label, options) => options.length > 0 && html("optgroup", { label }, options);
  const put = (field, isWanted, ...options) => {
    field.replaceChildren(...options.flat().filter(Boolean));
    field.parentNode.hidden = !isWanted;
  };
  const groups = domain.views.slice(1).filter(each => each.isViewed).map(each => each.name).sort(new Intl.Collator("en", { numeric: true }).compare);
  const spans = numbers => numbers.map(at => option(domain.spans[at].key, domain.spans[at].name));
  put(fields.domain, content.domains.length > 1, content.domains.map(each => option(each.name, each.name)));
  put(fields.group, groups.length, option("", `All groups together (${number(domain.views.length - 1)})`),
    choices("One group", shortNames(groups).map((text, at) => option(groups[at], text))));
  put(fields.period, domain.periods > 1, option("", "The whole time"), choices("The latest", spans(domain.latest)),
    [...domain.levels].reverse().map(level => choices(`By ${level.period}`, spans(level.spans).reverse())),
    choices("Of a change", spans(domain.changed)));
  fields.word.parentNode.hidden = !content.hasText;
  filters.parentNode.hidden = !filters.querySelector("label:not([hidden])");
}

function show() {
  const given = address(), domain = content.domains.find(each => each.name === given.domain) ?? content.domains[0];
  const view = domain.views.find(each => each.isViewed && each.name === given.group) ?? domain.views[0];
  const span = domain.spans.find(each => each.key === given.period) ?? domain.spans[0];
  if (domain !== shown?.domain) offer(domain);
  for (const [name, value] of Object.entries({ domain: domain.name, group: view.name, period: span.key, word: given.word ?? "" })) {
    if (fields[name].value.trim() !== value) fields[name].value = value;
  }

  const figures = new Figures(domain, view, span), subject = [given.show, given.theme, given.detail, given.group].join();
  const focused = document.activeElement, isInFilters = filters.contains(focused), scroll = scrollY;
  main.replaceChildren();
  fill(main, {}, given.show === "reviews" ? evidence(figures) : overview(figures));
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
