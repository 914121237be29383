// Finding words however the text was tokenised, and relations by name.

const MOST_FOUND = 500; // in the text; one letter would list a long document's every word

const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}]`; // of a spaced script
const GAP = String.raw`[\s\u200c]*`; // Persian parts words with U+200C as well
const ALIKE = ["'’‘", '"“”„', "-‐‑–", "یي", "کك"];

function search(query) {
  CSS.highlights?.clear();
  if (!query.trim()) return diagrams.length > 1 ? listDifferences() : (byId("found").hidden = true);
  const inText = findWords(diagrams[0], patternFor(query));
  const heading = inText.length < MOST_FOUND ? "In the text" : "The first in the text";
  const groups = { [heading]: inText };
  for (const diagram of diagrams)
    groups[diagram.title ? `Relations: ${diagram.title}` : "Relations"] = findRelations(diagram, query);
  listPlaces(groups, "result");
  CSS.highlights?.set("found", new Highlight(...inText.map(({ range }) => range)));
}

/**
 * Spaces never count, except those inside a word of the query, which only a match of whole words may have.
 * So `I'm` finds `I 'm` and `don't` finds `do n't`, but `so` does not find `is on`.
 */
function patternFor(query) {
  const characters = [...query.replace(new RegExp(GAP, "gu"), "")];
  const wordStarts = query.match(new RegExp(`(?:${LETTER})+|[^\\s\\u200c]`, "gu")) ?? [];
  const asTyped = wordStarts.map((word) => [...word].map(characterPattern).join("")).join(GAP);
  const asWholeWords = `(?<!${LETTER})${characters.map(characterPattern).join(GAP)}(?!${LETTER})`;
  return new RegExp(characters.length ? `${asTyped}|${asWholeWords}` : "(?!)", "giu");
}

function characterPattern(character) {
  const alike = ALIKE.find((group) => group.includes(character)) ?? character;
  return `[${[...alike].map((each) => `\\u{${each.codePointAt(0).toString(16)}}`).join("")}]`;
}

function findWords(diagram, pattern) {
  const text = diagram.prose.textContent;
  const pointAt = pointFinder(diagram.prose);
  const found = [];
  for (const { 0: words, index } of text.matchAll(pattern)) {
    const [start, last] = [pointAt(index), pointAt(index + words.length - 1)];
    const range = new Range();
    range.setStart(start.node, start.offset);
    range.setEnd(last.node, last.offset + 1);
    const subject = diagram.edus[start.node.parentElement.closest(".edu").dataset.number - 1];
    const label = `${subject.name}: ${text.slice(index, index + QUOTED)}`;
    if (found.push({ subject, range, label }) === MOST_FOUND) break;
  }
  return found;
}

/** Gives a function from ever later positions in the element's text to a text node and an offset in it. */
function pointFinder(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let [node, start] = [walker.nextNode(), 0];
  return (index) => {
    for (; index >= start + node.length; node = walker.nextNode()) start += node.length;
    return { node, offset: index - start };
  };
}

function findRelations(diagram, query) {
  const plain = (name) => name.toLowerCase().replace(/[\s_-]+/g, "-");
  return diagram.links
    .filter((link) => plain(link.relation).includes(plain(query.trim())))
    .map((link) => ({ subject: link, label: `${link.name ?? link.parent.name}: ${link.relation}` }));
}
