"use strict";

// Row -> 1 if the reader says that the turn starts a new topic, 0 if not. The storage key depends
// on the transcripts alone, so marks survive a new fit and never attach to other turns.
const STORAGE_KEY = `sits-marks-${digest}`;
let marks = new Map();
let isStorageAvailable = true;

function loadMarks() {
  try {
    if (isStorageAvailable) marks = new Map(JSON.parse(localStorage.getItem(STORAGE_KEY)));
  } catch {
    isStorageAvailable = false;
  }
}

function saveMarks() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...marks]));
  } catch {
    isStorageAvailable = false;
  }
  document.dispatchEvent(new Event("markschange"));
}

// Sets the mark of `row` to `label`, or removes it if it already has that label.
function toggleMark(row, label) {
  if (isFirstTurn(row)) return;
  if (marks.get(row) === label) marks.delete(row);
  else marks.set(row, label);
  saveMarks();
}

function getMarkKind(row) {
  if (!marks.has(row)) return "";
  if (isShift(row)) return marks.get(row) ? "right" : "wrong";
  return marks.get(row) ? "added" : "no shift";
}

const getMarkedRows = () => [...marks.keys()].sort((a, b) => a - b);

function downloadMarks() {
  const rows = getMarkedRows().map((row) => [turns.conversation[row], turns.turn[row], marks.get(row), 0]);
  downloadText("marks.csv", "text/csv", formatDelimited([["conversation", "turn", "new_topic", "blind"], ...rows], ","));
}

function renderMarkSummary() {
  const kinds = Map.groupBy(marks.keys(), getMarkKind);
  const counts = ["right", "wrong", "added", "no shift"].filter((kind) => kinds.has(kind)).map((kind) => `${kinds.get(kind).length} ${kind}`);
  const summary = `${formatCount(marks.size, "mark")}: ${counts.join(", ")}.`;
  const warning = isStorageAvailable ? "" : " This browser does not store them: download them before you leave.";
  for (const node of document.querySelectorAll(".mark-summary")) node.textContent = summary + warning;
  for (const node of document.querySelectorAll(".with-marks")) node.hidden = !marks.size;
  renderMarkedDots();
}

function renderMarkedDots() {
  for (const dot of timelineList.querySelectorAll(".shift")) dot.dataset.mark = getMarkKind(Number(dot.dataset.row));
}

for (const button of document.querySelectorAll(".download-marks")) button.onclick = downloadMarks;
document.getElementById("clear-marks").onclick = () => {
  if (!confirm(`Delete ${formatCount(marks.size, "mark")}?`)) return;
  marks.clear();
  saveMarks();
};
document.addEventListener("markschange", renderMarkSummary);
timelineList.addEventListener("pagechange", renderMarkedDots);
addEventListener("storage", () => { // Another tab changed the marks
  loadMarks();
  document.dispatchEvent(new Event("markschange"));
});
loadMarks();
renderMarkSummary();
