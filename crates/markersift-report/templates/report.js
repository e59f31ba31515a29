const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const tool = (textContent, onclick) => make("button", { textContent, onclick });
const tools = (...parts) => {
  const bar = make("div", { className: "tools" });
  bar.append(...parts);
  return bar;
};
const download = (name, href) => make("a", { download: name, href }).click();
const dataUrl = (type, text) => `data:${type};charset=utf-8,${encodeURIComponent(text)}`;

// A click on a column's name sorts by it, and another click reverses that. Empty cells stay last.
const collator = new Intl.Collator(undefined, { numeric: true });
for (const head of document.querySelectorAll("th")) {
  // The name stays outside the button, since a browser does not repeat buttons on later printed pages.
  head.append(make("button", { ariaLabel: `Sort by ${head.textContent}` }));
  head.addEventListener("click", () => {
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
  const hint = make("p", { className: "quiet hint" });
  box.after(hint);
  new ResizeObserver(() => {
    const hidden = { sideways: box.scrollWidth - box.clientWidth, down: box.scrollHeight - box.clientHeight };
    const ways = Object.keys(hidden).filter((way) => hidden[way] > 1);
    hint.textContent = ways.length ? `Scroll ${ways.join(" and ")} for more.` : "";
  }).observe(box);
}

// A figure's legend and charts as one drawing at their own sizes, with a line on what it leaves out.
function sheet(figure) {
  const size = (svg, side) => Number(svg.getAttribute(side));
  const charts = [...figure.querySelectorAll(".charts svg")];
  const room = Math.min(900, Math.max(420, charts.reduce((sum, svg) => sum + size(svg, "width"), 0)));
  let [body, width, height] = ["", room, 0];
  for (const parts of [figure.querySelectorAll(".keys svg"), charts]) {
    let [left, top] = [0, height];
    for (const svg of parts) {
      if (left + size(svg, "width") > room) [left, top] = [0, height];
      body += `<g transform="translate(${left} ${top})">${new XMLSerializer().serializeToString(svg)}</g>`;
      left += size(svg, "width");
      [width, height] = [Math.max(width, left), Math.max(height, top + size(svg, "height"))];
    }
  }
  for (const line of figure.dataset.omissions.split(/(?<=\.) /).filter(Boolean)) {
    height += 20;
    const text = make("p", { textContent: line }).innerHTML;
    body += `<text x="6" y="${height - 6}" font-family="Helvetica, Arial, sans-serif" font-size="12">${text}</text>`;
  }
  const paper = `<rect width="${width}" height="${height}" fill="white"/>`;
  return dataUrl("image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${paper}${body}</svg>`);
}

async function png(figure) {
  const image = make("img", { src: sheet(figure) });
  await image.decode();
  const scale = 300 / 96;
  const canvas = make("canvas", { width: image.width * scale, height: image.height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

for (const figure of document.querySelectorAll("figure")) {
  figure.append(tools(
    tool("Save SVG", () => download(`${figure.id}.svg`, sheet(figure))),
    tool("Save PNG", async () => download(`${figure.id}.png`, await png(figure))),
  ));
}

// The rows that a search has left, as text that no spreadsheet runs as a formula.
function asText(table, columns) {
  const safe = (text) => (/^\s*[=+\-@]./.test(text) && !isFinite(text) ? `'${text}` : text);
  const quoted = (text) => (text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text);
  const line = (row) => columns([...row.cells]).map((cell) => quoted(safe(cell.textContent.replace(/\s/g, " ")))).join("\t");
  return [...table.rows].filter((row) => !row.hidden).map(line);
}

for (const table of document.querySelectorAll("table.panel, table.missed, table.effects, table.formula, table.markers")) {
  const search = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table" });
  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of table.tBodies[0].rows) row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
  };
  const names = Number(table.classList.contains("panel"));
  table.parentNode.before(tools(
    search,
    tool("Copy names", () => navigator.clipboard.writeText(asText(table, (cells) => [cells[names]]).slice(1).join("\n"))),
    tool("Download", () => download(`${table.classList[0]}.tsv`, dataUrl("text/tab-separated-values", `${asText(table, (cells) => cells).join("\n")}\n`))),
  ));
}
