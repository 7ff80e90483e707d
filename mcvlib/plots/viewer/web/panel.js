// The words beside the drawing: a taxon's neighbours, search results, the key, and the tooltip.

const MOST_LISTED = 200;
const SIGN_MARKS = { 1: "+", 0: "none", "-1": "−" };

/** What is known about a row of these columns, as "name: value". */
const factsOf = (columns, row) =>
  Object.entries(columns)
    .filter(([, values]) => values[row] !== null && values[row] !== "")
    .map(([name, values]) => `${name.replaceAll("_", " ")}:\u00a0${formatted(values[row])}`);

function edgeFacts(scene, edge) {
  const differs = edge.differs ? ["differs between conditions"] : [];
  if (edge.absent) return ["no edge here", ...differs];
  return [
    scene.style.signs[edge.sign][0],
    `${edge.loading ? "loading" : "weight"}: ${formatted(edge.weight)}`,
    ...(edge.q === null ? [] : [`q: ${formatted(edge.q)}`]),
    ...factsOf(scene.view.edgeFacts, edge.row),
    ...differs,
  ];
}

const edgeName = ({ source, target }) => `${source.label} – ${target.label}`;

function table(headings, rows) {
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}

/** A row that starts with a taxon's name, which chooses that taxon. */
function taxonRow(node, cells, actions) {
  const name = element("button", { title: node.lineage, onclick: () => actions.choose(node) }, node.label);
  return element("tr", {}, ...[name, ...cells].map((cell) => element("td", {}, cell)));
}

const heading = (text, actions) =>
  element("h2", { tabIndex: -1 }, text, element("button", { onclick: actions.clear }, "Clear"));

function taxonDetails(scene, node, actions) {
  const about = [
    node.id === node.label || node.gradient ? "" : `id: ${node.id}`,
    node.lineage,
    [...(node.hub ? ["hub"] : []), ...factsOf(scene.view.nodeFacts, node.row)].join(" · "),
  ];
  const neighbours = scene.neighbours(node);
  const rows = neighbours.map(({ edge, node: other }) => {
    const sign = element("b", {}, edge.absent ? "no edge" : SIGN_MARKS[edge.sign]);
    sign.style.color = scene.style.signs[edge.sign][1];
    const row = taxonRow(other, [sign, formatted(edge.weight), ...(scene.byQ ? [formatted(edge.q)] : [])], actions);
    return Object.assign(row, { className: edge.differs ? "differs" : "", title: edgeFacts(scene, edge).join("\n") });
  });
  const hidden = node.edges.length - neighbours.length;
  const count = neighbours.filter(({ edge }) => !edge.absent && edge.loading === node.gradient).length;
  const title = node.gradient ? `Its ${counted(count, "strongest loading")}` : counted(count, "neighbour");
  return [
    heading(node.label, actions),
    ...about.filter(Boolean).map((text) => element("p", {}, text)),
    element("h3", {}, title + (hidden ? `, and ${hidden} hidden by the slider` : "")),
    ...(rows.length ? [table(["Taxon", "Sign", node.gradient ? "Loading" : "Weight", ...(scene.byQ ? ["q"] : [])], rows)] : []),
  ];
}

function listDetails(title, nodes, actions, notes = []) {
  const degree = (node) => String(node.edges.filter((edge) => !edge.absent && !edge.loading).length);
  const rows = nodes.slice(0, MOST_LISTED).map((node) => taxonRow(node, [degree(node)], actions));
  if (nodes.length > MOST_LISTED) notes = [...notes, `The first ${MOST_LISTED} are listed.`];
  return [
    heading(title, actions),
    ...notes.map((text) => element("p", {}, text)),
    ...(rows.length ? [table(["Taxon", "Edges"], rows)] : []),
  ];
}

/** The key: headings, and entries with a label, a symbol and perhaps the nodes that they stand for. */
function keyEntries(scene, camera) {
  const { nodes, edges, view, style: { ink, signs, highlight } } = scene;
  const grey = "#8c8c8c";
  const kind = (label, symbol, members) => (members.length ? [{ label, symbol, nodes: members }] : []);
  const line = (label, test, symbol) => (edges.some(test) ? [{ label, symbol: { shape: "line", width: 2.5, ...symbol } }] : []);
  const taxa = nodes.filter((node) => !node.gradient);
  return [
    ...(edges.length ? [{ heading: "Edges" }] : []),
    ...[1, -1, 0].flatMap((sign) => line(signs[sign][0], (edge) => edge.sign === sign && !edge.absent, { rim: signs[sign][1] })),
    ...line("loading", (edge) => edge.loading, { rim: grey, width: 1.5, dash: "4 3" }),
    ...line("differs between conditions", (edge) => edge.differs, { rim: highlight, width: 8 }),
    { heading: view.sizes.length ? "Nodes" : "Nodes grow with their edges" },
    ...view.shapes.flatMap(([label, shape]) => kind(label, { shape, fill: grey }, taxa.filter((node) => node.shape === shape))),
    ...kind("hub", { rim: ink }, taxa.filter((node) => node.hub)),
    ...kind("hidden gradient", { shape: "star", fill: ink }, nodes.filter((node) => node.gradient)),
    ...kind("no edges", { fill: "#c8c8c8", size: 6 }, taxa.filter((node) => !node.linked)),
    ...view.sizes.map(([label, radius]) => ({ label, symbol: { fill: grey, size: Scene.diameter(radius, camera) } })),
    { heading: `Colour: ${scene.colouring.name}${scene.groups[0]?.tag ? " (M1, M2, …)" : ""}` },
    ...scene.groups.map(({ label, fill, tag, nodes: members }) => ({ label, tag, symbol: { fill }, nodes: members })),
  ];
}

function keyElements(entries, actions) {
  return entries.map(({ heading: title, label, symbol, nodes }) => {
    if (title) return element("h3", {}, title);
    const properties = { className: label.length > 15 ? "long" : "" };
    if (nodes?.length) properties.onclick = () => actions.showGroup(label, nodes);
    return element(nodes?.length ? "button" : "span", properties, swatch(symbol), label);
  });
}

function showTip(scene, { node, edge }, pixel) {
  const tip = byId("tip");
  tip.hidden = !node && !edge;
  if (tip.hidden) return;
  const lines = node ? [node.lineage, factsOf(scene.view.nodeFacts, node.row).join(" · ")] : [edgeFacts(scene, edge).join(" · ")];
  tip.replaceChildren(element("b", {}, node ? node.label : edgeName(edge)), ...lines.map((text) => element("div", {}, text)));
  const { clientWidth, clientHeight } = byId("frame");
  const below = pixel.y + 16 + tip.offsetHeight < clientHeight;
  tip.style.left = `${clamp(pixel.x + 14, 0, clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${below ? pixel.y + 16 : pixel.y - 12 - tip.offsetHeight}px`;
}
