// The view as a file: the drawing under its title, with the key beside it.

const PICTURE = { top: 30, margin: 12, row: 20, sharpness: 3 };

function pictureOf(stage, title, entries) {
  const { top, margin, row } = PICTURE;
  const { width, height } = stage.camera;
  const text = (words, x, y, weight = "normal") =>
    svgElement("text", { x, y, "font-family": "sans-serif", "font-size": 12, "font-weight": weight, fill: "#2b2b2b" }, words);
  const drawing = stage.toSvg();
  drawing.setAttribute("y", top);
  const parts = [text(title, margin, 20, "bold"), drawing];

  let [x, y, right] = [width + margin, top, textWidth(title, "bold") + margin];
  for (const { heading: words, label, symbol } of entries) {
    if (y + row > top + height) [x, y] = [right + margin, top];
    const mark = symbol && swatch(symbol);
    const side = mark ? Number(mark.getAttribute("width")) : 0;
    const tall = Math.max(row, side);
    if (mark) {
      mark.setAttribute("x", x);
      mark.setAttribute("y", y + (tall - side) / 2);
      parts.push(mark);
    }
    const left = x + (mark ? side + 5 : 0);
    parts.push(text(words ?? label, left, y + tall / 2 + 4, words ? "bold" : "normal"));
    right = Math.max(right, left + textWidth(words ?? label, "bold"));
    y += tall;
  }
  const size = { width: Math.ceil(right + margin), height: Math.ceil(top + height + margin) };
  return svgElement("svg", size, svgElement("rect", { ...size, fill: "white" }), ...parts);
}

async function savePicture(svg, name, format) {
  const source = new XMLSerializer().serializeToString(svg);
  let file = new Blob([source], { type: "image/svg+xml" });
  if (format === "png") {
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
    await image.decode();
    const [width, height] = [image.width, image.height].map((side) => side * PICTURE.sharpness);
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    file = await new Promise((done) => canvas.toBlob(done));
  }
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
