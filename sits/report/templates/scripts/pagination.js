"use strict";

const pagers = new WeakMap(); // List element -> Pager

// Shows `items` in `list` one page at a time; `renderItem` returns an item's element.
class Pager {
  constructor(list, pageSize, renderItem) {
    Object.assign(this, { list, pageSize, renderItem, items: [], offset: 0 });
    this.status = createElement("span", { role: "status" });
    this.previous = createButton("Previous", () => this.showPage(this.offset - this.pageSize));
    this.next = createButton("Next", () => this.showPage(this.offset + this.pageSize));
    this.controls = createElement("div", { className: "pager" }, this.status, this.previous, this.next);
    (list.closest(".scroll") ?? list).before(this.controls);
    pagers.set(list, this);
  }

  setItems(items) {
    this.items = items;
    this.showPage(0);
  }

  showPage(offset) {
    const focused = document.activeElement;
    const page = this.items.slice(offset, offset + this.pageSize);
    this.offset = offset;
    this.list.replaceChildren(...page.map(this.renderItem));
    const range = `${offset + 1}–${offset + page.length} of ${formatInteger(this.items.length)}`;
    this.status.textContent = page.length ? range : "Nothing found";
    this.previous.disabled = offset === 0;
    this.next.disabled = offset + this.pageSize >= this.items.length;
    if (focused.disabled) (focused === this.next ? this.previous : this.next).focus();
    this.list.dispatchEvent(new Event("pagechange", { bubbles: true }));
  }
}

// Paginates the children of `list` under a filter box. A child may be deferred: its markup, which
// the template has escaped, stays in a script element until it is first shown.
class FilteredPager extends Pager {
  constructor(list) {
    const parsed = new Map();
    const parseDeferred = (script) => createElement("template", { innerHTML: script.text }).content.firstElementChild;
    super(list, Number(list.dataset.page), (item) => {
      if (!parsed.has(item)) parsed.set(item, item.localName === "script" ? parseDeferred(item) : item);
      return parsed.get(item);
    });
    this.allItems = [...list.children];
    this.predicate = () => true;
    this.input = createElement("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
    this.input.oninput = () => this.applyFilter();
    const showAll = createButton("All", () => {
      this.pageSize = this.allItems.length;
      this.input.focus();
      showAll.remove();
      this.showPage(0);
    });
    this.controls.prepend(this.input);
    this.controls.append(showAll);
    this.controls.hidden = this.allItems.length <= this.pageSize;
    this.setItems(this.allItems);
    list.classList.add("paginated");
  }

  applyFilter() {
    const words = foldText(this.input.value).split(/\s+/);
    const containsWords = (item) => {
      const text = foldText(item.dataset.filter ?? item.textContent);
      return words.every((word) => text.includes(word));
    };
    this.setItems(this.allItems.filter((item) => this.predicate(item) && containsWords(item)));
  }
}

for (const list of document.querySelectorAll("[data-page]")) new FilteredPager(list);
