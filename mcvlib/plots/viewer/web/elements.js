// Making elements. Text only ever enters the page as text nodes, so a name can hold anything.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A value as a reader wants it: three digits, and a dash for one that is missing. */
function formatted(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value ?? "–";
  if (Number.isInteger(value)) return value.toLocaleString("en");
  return Math.abs(value) < 1e-3 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

const counted = (count, one, many = `${one}s`) => `${formatted(count)} ${count === 1 ? one : many}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const ruler = element("canvas").getContext("2d");

function textWidth(text, style = "normal") {
  ruler.font = `${style} 12px sans-serif`;
  return ruler.measureText(text).width;
}

const OUTLINES = {
  circle: "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  square: "M-5-5h10v10h-10z",
  triangle: "M0-6L6 5H-6z",
  diamond: "M0-7L5 0L0 7L-5 0z",
  hex: "M-6 0l3-5h6l3 5l-3 5h-6z",
  inverted_triangle: "M0 6L6-5H-6z",
  star: "M0-7L1.7-2.2H6.7L2.7 .9L4.1 5.7L0 2.8L-4.1 5.7L-2.7 .9L-6.7-2.2H-1.7z",
  line: "M-8 0H8",
};

/** The symbol of an entry in the key. */
function swatch({ shape = "circle", fill = "none", rim = "none", width = 1.5, dash = "none", size = 12 }) {
  const side = Math.max(18, size + 2);
  const path = svgElement("path", {
    d: OUTLINES[shape], fill, stroke: rim, "stroke-width": width, "stroke-dasharray": dash,
    transform: `translate(${side / 2} ${side / 2}) scale(${size / 12})`,
  });
  return svgElement("svg", { width: side, height: side, "aria-hidden": true }, path);
}
