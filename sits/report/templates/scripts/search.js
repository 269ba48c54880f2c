"use strict";

const HITS_PER_PAGE = 6;
const SEARCH_DELAY_MS = 150;
const searchInput = document.getElementById("query");
const foldedTexts = turns.text.map(foldText);
const search = { terms: [], rows: [], rowSet: new Set() };

// A word matches at the start of a word or directly after the query's previous word ("health care"
// finds "healthcare"). A quoted phrase matches whole consecutive words. Scripts that are written
// without spaces match anywhere.
function parseQuery(query) {
  const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
  const escapePattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const tokens = foldText(query).replace(/[“”„]/g, '"').matchAll(/"([^"]*)"|[^\s"]+/g);
  let previousWord = "";
  return [...tokens].flatMap(([token, phrase]) => {
    const text = phrase ?? token.replace(/^\p{P}+(?=[\p{L}\p{N}])|(?<=[\p{L}\p{N}])[,.;:!?*)]+$/gu, "");
    const words = text.split(/[\s-]+/).filter(Boolean);
    if (!words.length) return [];
    const hasBoundaries = !unspaced.test(text);
    const afterPrevious = previousWord && !phrase ? `|(?<=${escapePattern(previousWord)})` : "";
    const start = hasBoundaries && /^[\p{L}\p{N}]/u.test(words[0]) ? `(?:(?<![\\p{L}\\p{N}])${afterPrevious})` : "";
    previousWord = words.at(-1);
    const end = hasBoundaries && phrase ? "(?![\\p{L}\\p{N}])" : "";
    return { words, pattern: new RegExp(start + words.map(escapePattern).join("[\\s-]+") + end, "gu") };
  });
}

function findMatchingRows(terms) {
  const words = terms.flatMap((term) => term.words);
  const rows = [];
  foldedTexts.forEach((text, row) => {
    // The substring test rejects most turns faster than the pattern would.
    if (words.every((word) => text.includes(word)) && terms.every((term) => text.search(term.pattern) >= 0)) rows.push(row);
  });
  return rows;
}

// Returns the sorted [start, end) ranges of the current query's matches in `text`.
function findMatchRanges(text) {
  const offsets = []; // Index in `folded` -> index in `text`
  let [folded, position] = ["", 0];
  for (const character of text) {
    folded += foldText(character);
    while (offsets.length < folded.length) offsets.push(position);
    position += character.length;
  }
  return search.terms
    .flatMap((term) => [...folded.matchAll(term.pattern)])
    .map((match) => [offsets[match.index], offsets[match.index + match[0].length] ?? text.length])
    .sort((a, b) => a[0] - b[0]);
}

function renderHit(row) {
  const [firstOffset] = findMatchRanges(turns.text[row])[0] ?? [0];
  const snippet = truncateText(turns.text[row], Math.max(firstOffset - 70, 0), 240);
  return createElement("li", {},
    createTurnLink(row, createName(turns.conversation[row]), `, turn ${turns.turn[row]}`), " ",
    createText("b", "", turns.speaker[row]),
    createText("p", "", ...highlightRanges(snippet, findMatchRanges(snippet))),
    createElement("p", { className: "note" }, ...describeSegment(turns.segment[row])));
}

function summariseHits(rows) {
  if (!rows.length) return ["No turn matches."];
  const counts = new Map();
  for (const row of rows) counts.set(turns.speaker[row], (counts.get(turns.speaker[row]) ?? 0) + 1);
  const conversationCount = new Set(rows.map((row) => turns.conversation[row])).size;
  const leaders = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 6);
  return [
    createElement("b", {}, formatCount(rows.length, "turn")), ` in ${formatCount(conversationCount, "conversation")}: `,
    ...leaders.flatMap(([name, count], index) => [index ? ", " : "", createName(name), ` ${formatInteger(count)}`]),
    counts.size > leaders.length ? " and others. " : ". ",
    createElement("a", { href: "#timelines" }, "See them on the timelines"), ".",
  ];
}

const hitPager = new Pager(document.getElementById("hits"), HITS_PER_PAGE, renderHit);

function runSearch() {
  search.terms = parseQuery(searchInput.value);
  search.rows = search.terms.length ? findMatchingRows(search.terms) : [];
  search.rowSet = new Set(search.rows);
  document.getElementById("hit-summary").replaceChildren(...(search.terms.length ? summariseHits(search.rows) : []));
  document.getElementById("hit-list").hidden = document.getElementById("hit-legend").hidden = !search.rows.length;
  hitPager.setItems(search.rows);

  const timelinePager = pagers.get(timelineList);
  timelinePager.predicate = (timeline) => {
    const [firstRow, lastRow] = getRowRange(timeline);
    for (let row = firstRow; row <= lastRow; row++) if (search.rowSet.has(row)) return true;
    return !search.rows.length;
  };
  timelinePager.applyFilter();
}

function downloadHits() {
  const rows = search.rows.map((row) => {
    const segment = turns.segment[row];
    const opener = isFirstTurn(segments.row[segment]) ? "" : turns.speaker[segments.row[segment]];
    return [turns.conversation[row], turns.turn[row], turns.speaker[row], segments.issue_name[segment], opener, turns.text[row]];
  });
  const header = ["conversation", "turn", "speaker", "issue", "opened_by", "text"];
  downloadText("search.csv", "text/csv", formatDelimited([header, ...rows], ","));
}

let searchTimer;
searchInput.oninput = () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(runSearch, SEARCH_DELAY_MS);
};
searchInput.form.onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(searchTimer);
  runSearch();
};
document.getElementById("download-hits").onclick = downloadHits;
timelineList.addEventListener("pagechange", () => drawHits(search.rowSet));
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, dialog")) return;
  event.preventDefault();
  searchInput.focus();
});
if (searchInput.value) runSearch(); // The browser restored the form
