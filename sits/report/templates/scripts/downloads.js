"use strict";

// As in sits.tables.write_csv: an apostrophe stops a spreadsheet from evaluating the cell.
function escapeFormula(text) {
  const isNumber = /^[+-]\d[\d,]*(\.\d+)?%?$/.test(text);
  return !isNumber && /^'*(\t|\s*[=+\-@])/.test(text) ? `'${text}` : text;
}

function formatDelimited(rows, delimiter) {
  const formatField = (value) => {
    const text = escapeFormula(String(value));
    return text.includes(delimiter) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => `${row.map(formatField).join(delimiter)}\n`).join("");
}

function downloadText(fileName, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type: `${type};charset=utf-8` }));
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const getPlainText = (node) => node.textContent.replace(/\s+/g, " ").trim();

// The section's id and the card's heading, reduced to letters, digits and hyphens.
function getFileStem(node) {
  const heading = node.closest(".card")?.querySelector("h3")?.firstChild.textContent ?? "";
  const stem = `${node.closest("section").id} ${heading}`.match(/[\p{L}\p{M}\p{N}]+/gu).join("-");
  return [...stem].slice(0, 60).join("");
}

// All rows, including those on other pages. `data-value` overrides a cell's text.
function getTableRows(table) {
  const body = table.tBodies[0];
  return [...table.tHead.rows, ...(pagers.get(body)?.allItems ?? body.rows)].map((row) =>
    [...row.cells].filter((cell) => !cell.matches(".axis")).map((cell) => cell.dataset.value ?? getPlainText(cell)));
}

// `getContent` returns an object that maps MIME types to strings or blobs.
function createCopyButton(getContent) {
  const button = createButton("Copy", async () => {
    try {
      await navigator.clipboard.write([new ClipboardItem(getContent())]);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused to copy; use the download";
    }
    setTimeout(() => (button.textContent = "Copy"), 3000);
  }, "link");
  button.ariaLive = "polite";
  return button;
}

function getTableContent(table) {
  const rows = getTableRows(table);
  const renderRow = (row) => createElement("tr", {}, ...row.map((text) => createElement("td", {}, escapeFormula(text))));
  return {
    "text/plain": formatDelimited(rows, "\t"),
    "text/html": createElement("table", {}, ...rows.map(renderRow)).outerHTML,
  };
}

function getImageContent(image) {
  const bytes = Uint8Array.from(atob(image.src.split(",")[1]), (character) => character.charCodeAt(0));
  return { "image/png": new Blob([bytes], { type: "image/png" }) };
}

// Values of `data-export` -> the controls for the exported element.
const exporters = {
  table: (node) => [
    createCopyButton(() => getTableContent(node.querySelector("table"))),
    createButton("Download CSV", () => {
      const rows = getTableRows(node.querySelector("table"));
      downloadText(`${getFileStem(node)}.csv`, "text/csv", formatDelimited(rows, ","));
    }, "link"),
  ],
  figure: (node) => {
    const image = node.querySelector("img");
    return [
      createCopyButton(() => getImageContent(image)),
      createElement("a", { href: image.src, download: `${node.dataset.name}.png` }, "Download PNG"),
    ];
  },
  text: (node) => {
    const getText = () => `${[...node.querySelectorAll("p, h3, li")].map(getPlainText).join("\n\n")}\n`;
    return [
      createCopyButton(() => ({ "text/plain": getText() })),
      createButton("Download text", () => downloadText(`${getFileStem(node)}.txt`, "text/plain", getText()), "link"),
    ];
  },
};

// Each exported element is followed by a `.tools` element, which may hold links already.
function addExportControls(root) {
  for (const node of root.querySelectorAll("[data-export]")) {
    if (!(node.dataset.export in exporters)) continue;
    node.nextElementSibling.prepend(...exporters[node.dataset.export](node));
    delete node.dataset.export;
  }
}

addExportControls(document);
document.addEventListener("pagechange", (event) => addExportControls(event.target));
