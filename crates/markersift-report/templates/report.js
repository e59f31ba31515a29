// A click on a column's name sorts by it, and another click reverses that. Empty cells stay last.
const collator = new Intl.Collator(undefined, { numeric: true });
for (const head of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  head.append(button);
  button.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = (a, b) =>
      !a.textContent - !b.textContent ||
      sign * (a.dataset.number - b.dataset.number || collator.compare(a.textContent, b.textContent));
    const body = head.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => order(a.cells[head.cellIndex], b.cells[head.cellIndex])));
  });
}

// Phones and Macs hide scroll bars, so a box that holds more says so.
for (const box of document.querySelectorAll(".scroll")) {
  const hint = Object.assign(document.createElement("p"), { className: "quiet hint" });
  box.after(hint);
  new ResizeObserver(() => {
    const hidden = { sideways: box.scrollWidth - box.clientWidth, down: box.scrollHeight - box.clientHeight };
    const ways = Object.keys(hidden).filter((way) => hidden[way] > 1);
    hint.textContent = ways.length ? `Scroll ${ways.join(" and ")} for more.` : "";
  }).observe(box);
}
