"use strict";

const timelineList = document.querySelector("#timelines [data-page]");
const getRowRange = (timeline) => timeline.dataset.rows.split(" ").map(Number);

// The left edge of each turn and the final right edge, from 0 to 1. A turn's width is its word
// count plus one, as in timelines.py.
function computeEdges(timeline) {
  const [firstRow, lastRow] = getRowRange(timeline);
  let total = 0;
  const offsets = turns.words.slice(firstRow, lastRow + 1).map((wordCount) => (total += wordCount + 1));
  return [0, ...offsets].map((offset) => offset / total);
}

function findRowAt(track, clientX) {
  const timeline = track.closest("[data-rows]");
  const [firstRow, lastRow] = getRowRange(timeline);
  const box = track.getBoundingClientRect();
  const index = computeEdges(timeline).findLastIndex((edge) => edge <= (clientX - box.left) / box.width);
  return Math.min(firstRow + Math.max(index, 0), lastRow);
}

// Touch targets of adjacent dots overlap, so a pointer selects the dot with the nearest centre.
function findNearestDot(dot, { clientX, clientY }) {
  const computeDistance = (candidate) => {
    const box = candidate.getBoundingClientRect();
    return Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
  };
  return [...dot.parentNode.children].reduce((a, b) => (computeDistance(b) < computeDistance(a) ? b : a));
}

// Marks the rows in the set `hitRows` on the timelines of the current page.
function drawHits(hitRows) {
  for (const timeline of timelineList.children) {
    for (const marker of timeline.querySelectorAll(".hit")) marker.remove();
    const [firstRow, lastRow] = getRowRange(timeline);
    const tracks = [...timeline.querySelectorAll(".track")];
    const edges = computeEdges(timeline);
    for (let row = firstRow; row <= lastRow; row++) {
      if (!hitRows.has(row)) continue;
      const [left, right] = edges.slice(row - firstRow);
      const track = tracks.find((candidate) => candidate.dataset.name === turns.speaker[row]) ?? tracks.at(-1);
      const marker = createElement("span", { className: "hit", style: `left:${100 * left}%;width:${100 * (right - left)}%` });
      marker.dataset.row = row;
      track.append(marker);
    }
  }
}

function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Converts a timeline card to a standalone SVG document.
function formatTimelineSvg(timeline) {
  const [left, width, top, laneHeight, stemHeight] = [130, 480, 24, 26, 20];
  const tracks = [...timeline.querySelectorAll(".track")];
  const getBaseline = (lane) => top + (lane + 1) * laneHeight;
  const getX = (node) => left + (width * parseFloat(node.style.left)) / 100;
  const createLabel = (x, y, text, attributes = {}) => createSvgElement("text", { x, y, ...attributes }, text.replace(/[\0-\x1f]/g, " "));
  const createPath = (track, lane, selector, stroke, strokeWidth) => {
    const toPoint = (x, y) => `${(left + (width * x) / 100).toFixed(1)} ${(getBaseline(lane) - (stemHeight * y) / 100).toFixed(1)}`;
    const commands = track.querySelector(selector).getAttribute("d").matchAll(/M([\d.]+) 100(?:H([\d.]+)|v-(\d+))/g);
    const d = [...commands].map(([, x, endX, height]) => `M${toPoint(x, 0)}L${toPoint(endX ?? x, height ?? 0)}`).join("");
    return createSvgElement("path", { d, stroke, "stroke-width": strokeWidth });
  };
  const height = getBaseline(tracks.length);
  const svg = createSvgElement("svg", { width: 624, height, viewBox: `0 0 624 ${height}`, "font-family": "sans-serif", "font-size": 11 },
    createLabel(left, 14, getPlainText(timeline.querySelector("h3").firstChild), { "font-weight": "bold" }),
    ...tracks.flatMap((track, lane) => [
      createLabel(left - 8, getBaseline(lane), truncateText(track.dataset.name, 0, 18), { "text-anchor": "end" }),
      createPath(track, lane, ".talk", "#8a9099", 4),
      createPath(track, lane, ".stems", "#0072b2", 1),
    ]),
    ...[...timeline.querySelectorAll(".shift")].map((dot) => {
      const [lane, probability] = ["--lane", "--probability"].map((name) => Number(dot.style.getPropertyValue(name)));
      return createSvgElement("circle", { cx: getX(dot), cy: getBaseline(lane) - stemHeight * probability, r: 3, fill: "#0072b2" });
    }),
    createLabel(left - 8, height - 6, "Turn", { "text-anchor": "end" }),
    ...[...timeline.querySelectorAll(".ticks span")].map((tick) => createLabel(getX(tick), height - 6, tick.textContent)));
  return new XMLSerializer().serializeToString(svg);
}

exporters.timeline = (node) => [
  createButton("Download SVG", () => downloadText(`${getFileStem(node)}.svg`, "image/svg+xml", formatTimelineSvg(node.parentNode)), "link"),
];
addExportControls(timelineList);
