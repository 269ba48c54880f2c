"use strict";

// Column-oriented tables from Excerpt.serialise_for_script. A turn is identified by its row in
// `turns`, and the other tables refer to it in their column `row`.
const { turns, segments, replies, digest } = JSON.parse(document.getElementById("data").textContent);

const isSameConversation = (row, otherRow) => turns.conversation[row] === turns.conversation[otherRow];
const isFirstTurn = (row) => !isSameConversation(row, row - 1);
const isShift = (row) => segments.row[turns.segment[row]] === row && !isFirstTurn(row);

// Returns the indices of the rows of `table` that equal `filter`. Missing columns come from `turns`.
function filterRows(table, filter) {
  const conditions = Object.entries(filter);
  const getValue = (column, index) => (column in table ? table[column][index] : turns[column][table.row[index]]);
  return [...table.row.keys()].filter((index) => conditions.every(([column, value]) => getValue(column, index) === value));
}

const createText = (tag, className, ...children) => createElement(tag, { className, dir: "auto" }, ...children);
const createName = (name) => createElement("bdi", {}, name);

function formatTurnHash(row) {
  return `#${new URLSearchParams({ conversation: turns.conversation[row], turn: turns.turn[row] })}`;
}

// Returns the row that `hash` links to, or -1.
function parseTurnHash(hash) {
  const parameters = new URLSearchParams(hash.slice(1));
  const [conversation, turn] = [parameters.get("conversation"), Number(parameters.get("turn"))];
  return turns.turn.findIndex((value, row) => value === turn && turns.conversation[row] === conversation);
}

function createTurnLink(row, ...children) {
  const link = createElement("a", { href: formatTurnHash(row) }, ...children);
  link.dataset.row = row;
  return link;
}

// The nodes of "Issue: NAME · opened by SPEAKER".
function describeSegment(segment) {
  const row = segments.row[segment];
  const opener = isFirstTurn(row) ? ["first segment"] : ["opened by ", createName(turns.speaker[row])];
  return ["Issue: ", createName(segments.issue_name[segment]), " · ", ...opener];
}

// Returns `text` as nodes, with each of the sorted [start, end) `ranges` in a <mark>.
function highlightRanges(text, ranges) {
  const nodes = [];
  let position = 0;
  for (const [start, end] of ranges) {
    if (end <= position || start >= text.length) continue;
    const clampedStart = Math.max(start, position);
    nodes.push(text.slice(position, clampedStart), createElement("mark", {}, text.slice(clampedStart, end)));
    position = end;
  }
  return [...nodes, text.slice(position)];
}

// Returns at most `length` code units of `text` from about `start`, cut at spaces where possible.
function truncateText(text, start, length) {
  let excerpt = text.slice(start, start + length).toWellFormed();
  if (start + length < text.length) excerpt = `${excerpt.replace(/\s\S{0,25}$/, "")} …`;
  return start > 0 ? `… ${/\s/.test(text[start - 1]) ? excerpt : excerpt.replace(/^\S{0,25}\s/, "")}` : excerpt;
}
