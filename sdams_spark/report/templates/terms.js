// From a typed phrase to a model's terms, as text/terms/composition.py finds them for `explain`.
// The grammar is the model's own, and a browser test holds the two equal in every language.
"use strict";
const LETTER = String.raw`[\p{L}\p{N}_]`;
const IDEOGRAPH = String.raw`\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff`;
const WORD = String.raw`(?:(?![${IDEOGRAPH}])[\p{L}\p{N}\u0300-\u036f])+`;
const TOKEN = new RegExp(String.raw`\d+(?:[.,:/]\d+)+|${WORD}(?:['-]${WORD})*|[\u30a1-\u30fa][\u30a1-\u30fa\u30fc]*|[${IDEOGRAPH}!?]|\p{Extended_Pictographic}|([.。]+)|([,;:()–—、]+|^-$)`, "gu");

// Python's \b and \w know every script, and JavaScript's only ASCII.
const unicodePattern = (pattern) => new RegExp(pattern
  .replaceAll("\\w", LETTER)
  .replaceAll("\\b", `(?:(?<=${LETTER})(?!${LETTER})|(?<!${LETTER})(?=${LETTER}))`), "gu");

function tokensOf(phrase, grammar) {
  const words = phrase.split(" ").flatMap((piece) => {
    if (/^[:;<]\S/.test(piece) && piece in grammar.roles) return [piece]; // An emoticon.
    for (const [from, to] of grammar.rewrites) piece = piece.replace(unicodePattern(from), to.replace(/\\(\d)/g, "$$$1"));
    return [...piece.matchAll(TOKEN)].map(([text, stop, comma]) => (stop ? "." : comma ? "," : text.replace(",", ".")));
  });
  const tokens = [];
  for (let word of words) {
    let [whole, start] = [word, tokens.length];
    while (start && (whole = grammar.joins[`${tokens[start - 1]} ${whole}`])) {
      start -= 1;
      if (!grammar.unfinished.includes(whole)) [word, tokens.length] = [whole, start];
    }
    tokens.push(word);
  }
  return tokens;
}

// By position, for each token that is a term: whether it is negated, and its stress.
function negate(roles, numbers, is) {
  const ahead = roles.map(() => 0);
  for (let at = roles.length - 2; at >= 0; at--) ahead[at] = roles[at + 1] & is.ENDS_SCOPE ? 0 : roles[at + 1] | ahead[at + 1];
  const marked = new Map();
  let [left, stress, last] = [0, 1, -1];
  roles.forEach((role, at) => {
    if (role & is.ENDS_SCOPE) [left, last, stress] = [0, -1, role & is.CONCEDES ? numbers.before_contrast : 1];
    if (!(role & is.SILENT) && (role & is.CONTENT || !left)) marked.set(at, [left > 0, stress]);
    if (role & is.CONTENT) [left, last] = [Math.max(left - 1, 0), at];
    if (role & is.MODAL && ahead[at] & is.DEGREE) [left, stress] = [0, numbers.stressed];
    else if (role & is.NEGATES && ahead[at] & is.CONTENT) left = numbers.scope;
    else if (role & is.NEGATES_BACK && last >= 0) marked.set(last, [true, stress]);
    else if (role & (is.TURNS_WORD | is.TURNS_CLAUSE) && last >= 0) {
      const reaches = (to) => !(role & is.TURNS_WORD) || (roles[to] & is.CONTENT && last - to < numbers.back_scope);
      let first = last;
      while (first && !(roles[first - 1] & is.ENDS_SCOPE) && reaches(first - 1)) first -= 1;
      for (let each = first; each < at; each++) {
        if (marked.has(each) && roles[each] & is.CONTENT) marked.get(each)[0] = !marked.get(each)[0];
        else marked.delete(each);
      }
    } else return;
    if (role & is.OPERATOR) marked.delete(at);
  });
  return marked;
}

function emphases(roles, numbers, is) {
  const sentences = [];
  roles.forEach((role, at) => {
    if (!at || (roles[at - 1] & is.ENDS_SENTENCE && !(role & is.ENDS_SENTENCE))) sentences.push([]);
    sentences.at(-1).push(role);
  });
  return sentences.flatMap((sentence, number, { length }) => {
    const place = length <= 3 ? 1 : !number ? numbers.first_sentence : number >= length - 2 ? numbers.last_sentences : 1;
    const turn = sentence.findLastIndex((role) => role & is.CONTRASTS);
    return sentence.map((_, at) => place * (turn < 0 ? 1 : at < turn ? numbers.before_contrast : numbers.after_contrast));
  });
}

// Each term's emphasis, by the name that `explain` gives it, and the number of tokens.
function termsOf(phrase, grammar) {
  const [tokens, { numbers, is }] = [tokensOf(phrase, grammar), grammar];
  const roles = tokens.map((token) => (Object.hasOwn(grammar.roles, token) ? grammar.roles[token] : is.CONTENT));
  const [marked, byPlace, terms] = [negate(roles, numbers, is), emphases(roles, numbers, is), new Map()];
  for (const [at, [isNegated, stress]] of marked) {
    const pairsUp = numbers.bigrams && stress <= 1 && marked.has(at + 1) && !((roles[at] | roles[at + 1]) & is.ALONE);
    for (const spelling of pairsUp ? [tokens[at], `${tokens[at]} ${tokens[at + 1]}`] : [tokens[at]]) {
      const name = isNegated ? `${spelling} (negated)` : spelling;
      terms.set(name, Math.max(terms.get(name) ?? 0, byPlace[at] * stress));
    }
  }
  return { terms, length: Math.max(tokens.length, 1) };
}
