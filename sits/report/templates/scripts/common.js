"use strict";

// String children become text nodes, so a transcript's content is never parsed as markup.
function createElement(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function createButton(label, onclick, className = "control") {
  return createElement("button", { type: "button", className, onclick }, label);
}

const formatInteger = new Intl.NumberFormat("en").format;
const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatPercent = (share) => `${Math.round(100 * share)}%`;

// Normalises case, accents and apostrophes for matching.
function foldText(text) {
  const lowerCase = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(lowerCase)) return lowerCase;
  return lowerCase.normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/[‘’]/g, "'").replaceAll("ς", "σ");
}

for (const heading of document.querySelectorAll("section[id] > h2")) {
  const link = createElement("a", { href: `#${heading.parentNode.id}` }, heading.textContent);
  document.querySelector("nav").append(link);
}
