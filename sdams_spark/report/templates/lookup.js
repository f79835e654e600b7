// Shows what each model makes of the typed word. Text only ever enters the page as textContent.
"use strict";
const byId = (id) => document.getElementById(id);
const { lookup, graphs } = JSON.parse(byId("word-data").textContent);
const search = byId("word");
const typed = () => search.value.normalize("NFKC").toLowerCase().replaceAll("’", "'").trim().split(/\s+/).join(" ");
const signed = (weight) => (weight > 0 ? "+" : "") + weight.toFixed(2);
const sideOf = (weight) => (weight > 0 ? "positive" : weight < 0 ? "negative" : "");
const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
const spellings = lookup?.terms.map((term) => term.replace(/ \((negated|[JVNO])\)$/, ""));

function choose(word) {
  search.value = word;
  search.dispatchEvent(new Event("input"));
}

// The terms that a phrase stands for: "clean" is itself and its negation, "not clean" only that.
function termsFor(phrase) {
  const spelt = (words) => [...spellings.keys()].filter((at) => spellings[at] === words);
  const negated = (words) => spelt(words).filter((at) => lookup.terms[at].endsWith("(negated)"));
  const itself = spelt(phrase).sort((a, b) => lookup.terms[a].length - lookup.terms[b].length);
  const spelledOut = phrase.replace(/^\w+n'?t /, "not ");
  const negators = lookup.negators.filter((negator) => spelledOut.startsWith(`${negator} `));
  const rests = phrase.endsWith(" (negated)") ? [phrase.replace(" (negated)", "")] : negators.map((each) => spelledOut.slice(each.length + 1));
  return [...rests.flatMap(negated), ...itself];
}

function percent(share) {
  return `${(100 * share).toFixed(share < 0.001 ? 2 : share < 0.1 ? 1 : 0)}%`;
}

function rowFor(domain, at) {
  const [term, weight, uses] = [lookup.terms[at], domain.weights[at], domain.uses[at]];
  domain.common ??= domain.weights.filter((each, number) => (domain.sampled ? domain.uses[number] : each));
  const weaker = domain.common.filter((each) => Math.abs(each) < Math.abs(weight)).length;
  const isOwn = domain.own.includes(term) || (!term.endsWith("(negated)") && domain.own.includes(spellings[at]));
  const row = document.createElement("tr");
  row.append(
    element("th", isOwn ? `${domain.name} (your word)` : domain.name),
    element("td", signed(weight), sideOf(weight)),
    element("td", weight ? `${Math.floor((100 * weaker) / Math.max(domain.common.length, 1))}%` : "–"),
    element("td", uses && domain.sampled ? percent(uses / domain.sampled) : domain.sampled ? "rare" : "–"),
  );
  return row;
}

function tableFor(at) {
  const part = byId("lookup-table").content.cloneNode(true);
  part.querySelector("table").caption = element("caption", lookup.terms[at]);
  part.querySelector("tbody").append(...lookup.domains.map((domain) => rowFor(domain, at)));
  return part;
}

function lookUp() {
  const word = typed();
  const found = termsFor(word);
  byId("lookup-tables").replaceChildren(...found.map(tableFor));
  byId("lookup-status").textContent = !word ? "Type a word, such as “clean” or “not clean”."
    : found.length ? `“${word}” in each model:`
    : `“${word}” is not among the ${spellings.length.toLocaleString("en")} commonest terms.`;

  const choices = (test, count) => [...new Set(spellings.filter(test))].slice(0, word ? count : 0);
  byId("word-choices").replaceChildren(...choices((each) => each.startsWith(word), 20).map((each) => new Option(each)));
  const phrases = choices((each) => each !== word && each.split(" ").includes(word), 12).map((phrase) => {
    const button = element("button", phrase, "term");
    button.onclick = () => { choose(phrase); search.focus(); };
    return button;
  });
  byId("lookup-phrases").replaceChildren(phrases.length ? "Common phrases: " : "", ...phrases);
}

search.value = graphs[0]?.start ?? "";
if (lookup) {
  search.addEventListener("input", lookUp);
  lookUp();
}
