"use strict";

// The dialog shows a view: a transcript, { row }, or a list, { list, filter, title }. Each view is
// an entry of the browser's history, whose `depth` counts the entries since the dialog was opened.
const BATCH_SIZE = 200; // Turns or list items rendered at a time
const reader = document.getElementById("reader");
const readerBody = reader.querySelector(".body");
const [readerTitle, segmentHeading, backButton, previousButton, nextButton] =
  ["reader-title", "reader-segment", "reader-back", "previous-shift", "next-shift"].map((id) => document.getElementById(id));
const shiftRows = segments.row.filter(isShift);
let view = null;

const getArticle = (row) => document.getElementById(`row-${row}`);

// The nodes of a turn's text, with the search hits and the sentence of its shift highlighted.
function renderTurnText(row) {
  const text = turns.text[row];
  const renderPart = (start, end) => {
    const ranges = search.rowSet.has(row) ? findMatchRanges(text) : [];
    return highlightRanges(text.slice(start, end), ranges.map((range) => range.map((offset) => offset - start)));
  };
  if (!isShift(row)) return renderPart(0);
  const start = getShiftOffset(row);
  const end = start + (/^.{12,}?([.!?]["”’)]*(?=\s)|[。！？])/s.exec(text.slice(start))?.[0].length ?? text.length);
  const sentence = createElement("span", { className: "opening", title: "The shift is placed at this sentence" }, ...renderPart(start, end));
  return [...renderPart(0, start), sentence, ...renderPart(end)];
}

// `shift_offset` counts code points, and JavaScript strings are indexed by UTF-16 code units.
function getShiftOffset(row) {
  return [...turns.text[row]].slice(0, segments.shift_offset[turns.segment[row]]).join("").length;
}

function renderMarkButtons(row) {
  const choices = isShift(row) ? [["Right", 1], ["Wrong", 0]] : [["Add a shift", 1], ["No shift", 0]];
  return choices.map(([name, label]) => {
    const button = createButton(name, () => toggleMark(row, label), "control mark");
    button.value = label;
    return Object.assign(button, { tabIndex: -1, ariaPressed: marks.get(row) === label });
  });
}

function renderTurn(row) {
  const probability = isFirstTurn(row) ? 0 : turns.shift_probability[row];
  const link = Object.assign(createTurnLink(row, `turn ${turns.turn[row]}`), { tabIndex: -1, title: "Link to this turn" });
  const article = createElement("article", { id: `row-${row}`, tabIndex: -1, className: isShift(row) ? "boundary" : "" },
    createElement("header", {},
      createText("b", "", turns.speaker[row]),
      createElement("span", { className: "note" }, link, probability >= 0.05 ? ` · shift ${formatPercent(probability)}` : ""),
      createElement("span", { className: "marks" }, ...(isFirstTurn(row) ? [] : renderMarkButtons(row)))),
    createText("p", "", ...renderTurnText(row)));
  if (isShift(row)) article.prepend(createElement("div", { className: "label" }, "New topic: ", createName(segments.keywords[turns.segment[row]])));
  article.dataset.turn = row;
  return article;
}

function renderListItem(row, note, ...content) {
  const link = createTurnLink(row, createName(turns.conversation[row]), `, turn ${turns.turn[row]}`);
  const header = createElement("header", {}, createText("b", "", turns.speaker[row]), createElement("span", { className: "note" }, link, note));
  return createElement("article", {}, header, ...content);
}

function renderReply(index) {
  const [row, addresseeRow] = [replies.row[index], replies.addressee_row[index]];
  const note = ` · ${replies.label[index]}s, ${formatPercent(replies.probability[index])} sure`;
  const item = renderListItem(row, note, createText("p", "", `“${truncateText(replies.quote[index] || turns.text[row], 0, 440)}”`));
  if (addresseeRow >= 0) {
    const text = turns.text[addresseeRow];
    const ending = truncateText(text, Math.max(text.length - 200, 0), 200);
    item.prepend(createText("p", "note answered", createName(turns.speaker[addresseeRow]), `: ${ending}`));
  }
  return item;
}

function renderSegment(segment) {
  const row = segments.row[segment];
  const note = `–${segments.last_turn[segment]}${isShift(row) ? ` · shift ${formatPercent(turns.shift_probability[row])}` : ""}`;
  return renderListItem(row, note,
    createText("p", "", truncateText(turns.text[row], getShiftOffset(row), 240)),
    createText("p", "note", `Issue: ${segments.issue_name[segment]} · keywords: ${segments.keywords[segment]}`));
}

const renderMark = (row) => renderListItem(row, ` · ${getMarkKind(row)}`, createText("p", "", truncateText(turns.text[row], 0, 240)));

// Values of `data-list` -> the function that selects the items and the one that renders an item.
const lists = {
  replies: [(filter) => filterRows(replies, filter), renderReply],
  segments: [(filter) => filterRows(segments, filter), renderSegment],
  marks: [getMarkedRows, renderMark],
};

// Renders a batch from `index` in the direction `step`, followed by a button for the next batch.
function extendBody(renderItem, hasIndex, index, step) {
  const insert = (node) => (step > 0 ? readerBody.append(node) : readerBody.prepend(node));
  for (let count = 0; count < BATCH_SIZE && hasIndex(index); count++, index += step) insert(renderItem(index));
  if (!hasIndex(index)) return;
  const button = createButton(step > 0 ? "More" : "Earlier", () => {
    const height = readerBody.scrollHeight;
    button.remove();
    extendBody(renderItem, hasIndex, index, step);
    if (step < 0) readerBody.scrollTop += readerBody.scrollHeight - height;
    readerBody.focus();
  });
  insert(button);
}

function showSegmentHeading(row) {
  const segment = turns.segment[row];
  if (segmentHeading.dataset.segment === String(segment)) return;
  segmentHeading.dataset.segment = segment;
  segmentHeading.replaceChildren(
    createElement("b", {}, `Turns ${turns.turn[segments.row[segment]]}–${segments.last_turn[segment]}: `, createName(segments.keywords[segment])),
    createElement("span", { className: "note" }, ...describeSegment(segment)));
}

// The current turn if it is in the viewport, and otherwise the first turn that is.
function findVisibleRow() {
  const { top, bottom } = readerBody.getBoundingClientRect();
  const isVisible = (article) => {
    const box = article.getBoundingClientRect();
    return box.bottom > top + 8 && box.top < bottom - 8;
  };
  const article = [getArticle(view.row), ...readerBody.querySelectorAll("article")].find(isVisible);
  return article ? Number(article.dataset.turn) : view.row;
}

// Only the current turn's link and buttons are in the tab order.
function setCurrentTurn(row) {
  for (const article of [readerBody.querySelector("[aria-current]"), getArticle(row)].filter(Boolean)) {
    const isCurrent = article === getArticle(row);
    article.ariaCurrent = isCurrent ? "true" : null;
    for (const control of article.querySelectorAll("a, button")) control.tabIndex = isCurrent ? 0 : -1;
  }
  updateTranscriptControls(row);
}

function updateTranscriptControls(row) {
  showSegmentHeading(row);
  previousButton.ariaDisabled = !(shiftRows[0] < row);
  nextButton.ariaDisabled = !(shiftRows.at(-1) > row);
}

function showTranscript(row) {
  readerTitle.textContent = turns.conversation[row];
  if (!getArticle(row)) {
    readerBody.replaceChildren();
    const hasRow = (otherRow) => isSameConversation(otherRow, row);
    extendBody(renderTurn, hasRow, row, 1);
    extendBody(renderTurn, hasRow, row - 1, -1);
  }
  setCurrentTurn(row);
  const article = getArticle(row);
  article.scrollIntoView();
  article.querySelector("mark, .opening")?.scrollIntoView({ block: "nearest" });
  if (![previousButton, nextButton].includes(document.activeElement)) article.focus({ preventScroll: true });
}

function showList({ list, filter, title, selectedIndex = 0 }) {
  const [selectItems, renderItem] = lists[list];
  const items = selectItems(filter);
  readerTitle.textContent = `${title} (${formatInteger(items.length)})`;
  readerBody.replaceChildren();
  extendBody((index) => renderItem(items[index]), (index) => index < items.length, 0, 1);
  while (readerBody.querySelectorAll("article").length <= selectedIndex && readerBody.lastChild?.localName === "button") readerBody.lastChild.click();
  readerBody.scrollTop = 0;
  (readerBody.children[selectedIndex]?.querySelector("a") ?? readerBody).focus();
}

function showView(newView) {
  view = newView;
  document.documentElement.classList.toggle("reading", Boolean(view));
  if (!view) {
    reader.close();
    readerBody.replaceChildren();
    return;
  }
  for (const node of reader.querySelectorAll(".in-transcript")) node.hidden = Boolean(view.list);
  backButton.hidden = view.depth < 2;
  if (!reader.open) reader.showModal();
  if (view.list) showList(view);
  else showTranscript(view.row);
}

// Moving within a transcript replaces the history entry, so that one Back leaves the transcript.
function storeView(target) {
  const isReplacement = view && !view.list && !target.list;
  const newView = { ...target, depth: (view?.depth ?? 0) + (isReplacement ? 0 : 1) };
  history[isReplacement ? "replaceState" : "pushState"](newView, "", target.list ? "#list" : formatTurnHash(target.row));
  return newView;
}

const openView = (target) => showView(storeView(target));

function moveToShift(step) {
  const row = findVisibleRow();
  const target = step > 0 ? shiftRows.find((shiftRow) => shiftRow > row) : shiftRows.findLast((shiftRow) => shiftRow < row);
  if (target !== undefined) openView({ row: target });
}

function moveToTurn(step) {
  const row = findVisibleRow();
  if (isSameConversation(row, row + step)) openView({ row: row + step });
}

function markCurrentTurn(label) {
  if (findVisibleRow() === view.row) toggleMark(view.row, label);
}

// Restores the view of the current history entry. A link to a turn gets an entry for the closed
// dialog before it, so that Back and Close stay on the page.
function restoreView() {
  const linkedRow = parseTurnHash(location.hash);
  if (history.state?.depth && (history.state.list || history.state.row === linkedRow)) return showView(history.state);
  showView(null);
  if (linkedRow < 0) return;
  history.replaceState(null, "", location.href.split("#")[0]);
  openView({ row: linkedRow });
}

document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  let target = event.target.closest("[data-row], [data-list], .track");
  if (!target) return;
  event.preventDefault();
  if (target.matches(".shift") && event.detail) target = findNearestDot(target, event);
  if (view?.list) {
    const selectedIndex = [...readerBody.children].indexOf(target.closest("article"));
    history.replaceState({ ...view, selectedIndex }, "");
  }
  const { list, where = "{}", row } = target.dataset;
  if (list) openView({ list, filter: JSON.parse(where), title: target.title });
  else openView({ row: row ? Number(row) : findRowAt(target, event.clientX) });
});

readerBody.addEventListener("click", (event) => {
  const row = event.target.closest("[data-turn]")?.dataset.turn;
  if (row === undefined || Number(row) === view.row) return;
  view = storeView({ row: Number(row) });
  setCurrentTurn(view.row);
});
readerBody.addEventListener("scroll", () => view && !view.list && updateTranscriptControls(findVisibleRow()));

const SCROLL_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"];
const SHORTCUTS = {
  n: () => moveToShift(1),
  p: () => moveToShift(-1),
  j: () => moveToTurn(1),
  k: () => moveToTurn(-1),
  1: () => markCurrentTurn(1),
  0: () => markCurrentTurn(0),
};
document.addEventListener("keydown", (event) => {
  if (!view || event.ctrlKey || event.metaKey || event.altKey) return;
  // The key's default action then scrolls the newly focused element.
  if (SCROLL_KEYS.includes(event.key) && !readerBody.contains(event.target)) readerBody.focus();
  if (!view.list) SHORTCUTS[event.key.toLowerCase()]?.();
});

// A text selection that ends over the backdrop also fires a click on the dialog.
let isPressOnBackdrop = false;
reader.addEventListener("pointerdown", (event) => (isPressOnBackdrop = event.target === reader));
reader.addEventListener("click", (event) => event.target === reader && isPressOnBackdrop && reader.close());
reader.addEventListener("close", () => view && !reader.open && history.go(-view.depth));
backButton.onclick = () => history.back();
previousButton.onclick = () => moveToShift(-1);
nextButton.onclick = () => moveToShift(1);
document.addEventListener("markschange", () => {
  for (const button of readerBody.querySelectorAll(".mark")) {
    button.ariaPressed = marks.get(Number(button.closest("article").dataset.turn)) === Number(button.value);
  }
});
addEventListener("popstate", restoreView);
restoreView();
