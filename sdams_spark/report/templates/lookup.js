// Shows what each model makes of the typed phrase. Text only ever enters the page as textContent.
"use strict";
const byId = (id) => document.getElementById(id);
const { lookup, graphs } = JSON.parse(byId("word-data").textContent);
const search = byId("word");
const typed = () => search.value.normalize("NFKC").toLowerCase().replaceAll("’", "'").trim().split(/\s+/).join(" ");
const signed = (weight) => (weight > 0 ? "+" : "") + weight.toFixed(2);
const sideOf = (weight) => (weight > 0 ? "positive" : weight < 0 ? "negative" : "");
const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
const percent = (share) => `${(100 * share).toFixed(share < 0.001 ? 2 : share < 0.1 ? 1 : 0)}%`;
// A fixed phrase such as "no doubt" is one token, whose words a no-break space joins.
const readable = (term) => term.replaceAll("\u00a0", " ");
const spellings = lookup?.terms.map((term) => readable(term).replace(/ \((negated|[JVNO])\)$/, ""));
const columns = new Map(lookup?.terms.map((term, at) => [term, at]));
const weightOf = (domain, term) => (domain.thousandths[columns.get(term)] ?? 0) / 1000;

function choose(word) {
  search.value = word;
  search.dispatchEvent(new Event("input"));
}

// The terms to show for a phrase, and its score as a text of its own.
function read(phrase, domain) {
  const { terms, length } = termsOf(phrase, lookup.grammars[domain.spec]);
  const names = [...terms.keys()];
  if (domain.isTagged) return { names: names.flatMap((name) => [..."JVNO"].map((group) => `${name} (${group})`)) };
  const sum = names.reduce((total, name) => total + weightOf(domain, name) * terms.get(name), 0);
  const negation = length === 1 ? names.map((name) => `${name} (negated)`) : [];
  return { names: [...names, ...negation], score: domain.intercept + sum / length ** domain.lengthPower };
}

function tableOf(template, caption, rows) {
  const part = byId(template).content.cloneNode(true);
  part.querySelector("table").caption = element("caption", caption);
  for (const cells of rows) part.querySelector("tbody").insertRow().append(...cells);
  return part;
}

function cellsFor(domain, term) {
  const [weight, uses] = [weightOf(domain, term), domain.uses[columns.get(term)]];
  domain.common ??= domain.thousandths.filter((each, at) => (domain.sampled ? domain.uses[at] : each));
  const weaker = domain.common.filter((each) => Math.abs(each / 1000) < Math.abs(weight)).length;
  const isOwn = domain.own.includes(readable(term).replace(/ \([JVNO]\)$/, ""));
  return [
    element("th", isOwn ? `${domain.name} (your word)` : domain.name),
    element("td", signed(weight), sideOf(weight)),
    element("td", weight ? `${Math.floor((100 * weaker) / Math.max(domain.common.length, 1))}%` : "–"),
    element("td", uses ? percent(uses / domain.sampled) : domain.sampled ? "rare" : "–"),
  ];
}

function lookUp() {
  const [shown, phrase] = [typed(), typed().replace(/ \(negated\)$/, "")];
  const readings = lookup.domains.map((domain) => ({ domain, ...read(phrase, domain) }));
  if (shown !== phrase) for (const each of readings) Object.assign(each, { names: [shown], score: undefined });
  const found = [...new Set(readings.flatMap(({ names }) => names))].filter((term) => columns.has(term));
  const tables = found.map((term) => tableOf("lookup-table", readable(term),
    readings.filter(({ names }) => names.includes(term)).map(({ domain }) => cellsFor(domain, term))));
  const scores = readings.filter(({ score }) => score !== undefined)
    .map(({ domain, score }) => [element("th", domain.name), element("td", signed(score), sideOf(score))]);
  byId("lookup-tables").replaceChildren(...tables);
  byId("lookup-scores").replaceChildren(found.length && scores.length ? tableOf("score-table", "As a text of its own", scores) : "");
  byId("lookup-status").textContent = !shown ? "Type a word or a phrase, such as “clean” or “not very clean”."
    : found.length ? `“${shown}” in each model:`
    : `No ${lookup.omitted ? "term that this page holds" : "term with a weight"} is in “${shown}”.`;

  const choices = (test, count) => [...new Set(spellings.filter(test))].slice(0, phrase ? count : 0);
  byId("word-choices").replaceChildren(...choices((each) => each.startsWith(phrase), 20).map((each) => new Option(each)));
  const phrases = choices((each) => each !== phrase && each.includes(phrase) && each.split(" ").includes(phrase), 12).map((each) => {
    const button = element("button", each, "term");
    button.onclick = () => { choose(each); search.focus(); };
    return button;
  });
  byId("lookup-phrases").replaceChildren(phrases.length ? "Common phrases: " : "", ...phrases);
}

search.value = graphs[0]?.start ?? "";
if (lookup) {
  search.addEventListener("input", lookUp);
  lookUp();
}
