"use strict";
// Long tables: every row is in the page as data, and only a screenful is ever drawn.
for (const listing of document.querySelectorAll(".listing:has(script)")) {
  const rows = JSON.parse(listing.querySelector("script").textContent);
  const [body, search, count] = ["tbody", "input", "output"].map((s) => listing.querySelector(s));
  const [back, next] = listing.querySelectorAll(".tools button");
  const headings = [...listing.querySelectorAll("th")];
  const blank = body.rows[0].cloneNode(true), size = body.rows.length;
  const alphabet = new Intl.Collator("en", { numeric: true });
  const isNumber = (column) => headings[column]?.classList.contains("n");
  const text = rows.map((row) => row.filter((_, k) => !isNumber(k)).join("\n").toLowerCase());
  let order = [...rows.keys()], found = order, first = 0;

  const draw = () => {
    body.replaceChildren(...found.slice(first, first + size).map((index) => {
      const line = blank.cloneNode(true);
      [...line.cells].forEach((cell, k) => { cell.textContent = rows[index][k]; });
      return line;
    }));
    const [from, to, all, whole] = [first + 1, first + body.rows.length, found.length, rows.length]
      .map((number) => number.toLocaleString("en"));
    const among = found.length < rows.length ? ` that match, among ${whole}` : "";
    count.value = found.length ? `Rows ${from} to ${to} of ${all}${among}` : "No row matches.";
    back.disabled = !first;
    next.disabled = first + size >= found.length;
  };
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    found = order.filter((index) => words.every((word) => text[index].includes(word)));
    first = 0;
    draw();
  };
  const sort = (column) => {
    const was = headings[column].getAttribute("aria-sort");
    const sign = was === "ascending" || (!was && isNumber(column)) ? -1 : 1;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const cells = rows.map((row) => row[column]);
    const ranks = new Map([...new Set(cells)].sort(alphabet.compare).map((cell, k) => [cell, k]));
    const keys = cells.map((cell) =>
      isNumber(column) ? parseFloat(cell.replace(/[,<]/g, "")) : cell ? ranks.get(cell) : NaN);
    // A missing value comes last, whichever way the rest run.
    order = [...rows.keys()].sort((a, b) =>
      isNaN(keys[a]) - isNaN(keys[b]) || sign * (keys[a] - keys[b]) || a - b);
    filter();
  };
  headings.forEach((heading, k) => heading.firstChild.addEventListener("click", () => sort(k)));
  search.addEventListener("input", filter);
  back.addEventListener("click", () => { first -= size; draw(); });
  next.addEventListener("click", () => { first += size; draw(); });
  filter();
}

// Downloads come from the page itself, so they work wherever it is sent.
const held = JSON.parse(document.getElementById("held").textContent);
for (const link of document.querySelectorAll("a[download]")) {
  link.href = link.download in held ? "#" : link.closest("figure").querySelector("img").src;
  if (!(link.download in held)) continue;
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const packed = new Blob([Uint8Array.from(atob(held[link.download]), (c) => c.charCodeAt(0))]);
    const file = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: link.download }).click();
  });
}

// Other files are linked only where the page still lies in its folder. A picture is the one kind
// of file whose presence a page on disk may test.
const picture = document.querySelector("img[data-file]");
if (picture) {
  Object.assign(new Image(), { src: picture.dataset.file }).addEventListener("load", () => {
    for (const link of document.querySelectorAll("a[data-href]")) link.href = link.dataset.href;
    for (const part of document.querySelectorAll(".beside")) part.hidden = false;
    for (const part of document.querySelectorAll(".alone")) part.hidden = true;
  });
}
