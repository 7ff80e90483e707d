// One network as it now stands: what is shown and lit, how it is drawn, and what lies at a pixel.

const DIMMED = 0.15;
const NAME = { height: 16, longest: 40, most: 150, tried: 250 };
const TAGS_UP_TO_ZOOM = 3;

const rowsOf = (columns, count) =>
  Array.from({ length: count }, (_, row) =>
    Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]])));

const shortened = (text) => {
  const letters = [...text];
  const half = NAME.longest / 2;
  if (letters.length <= NAME.longest) return text;
  return [...letters.slice(0, half - 1), "…", ...letters.slice(-half)].join("");
};

class Scene {
  constructor(view, lineages, style) {
    Object.assign(this, { view, style, chosen: null, lit: null });
    this.nodes = rowsOf(view.nodes, view.nodes.id.length);
    this.edges = rowsOf(view.edges, view.edges.source.length);
    this.nodes.forEach((node, row) => {
      const lineage = lineages.get(node.id) ?? "";
      Object.assign(node, { row, lineage, edges: [], text: shortened(node.label) });
      node.words = `${node.label}\n${node.id}\n${lineage}`.toLowerCase();
    });
    this.edges.forEach((edge, row) => {
      Object.assign(edge, { row, source: this.nodes[edge.source], target: this.nodes[edge.target] });
      for (const end of [edge.source, edge.target]) {
        end.edges.push(edge);
        end.differs ||= edge.differs;
      }
    });
    this.ranked = [...this.nodes].sort((one, other) => one.rank - other.rank);
    this.inferred = this.edges.filter((edge) => !edge.loading && !edge.absent);
    this.byQ = this.inferred.some((edge) => edge.q !== null);
    // The slider's stops, strictest first. An edge without a q comes in at the last.
    for (const edge of this.inferred) edge.doubt = this.byQ ? edge.q ?? Infinity : -Math.abs(edge.weight);
    this.stops = [...new Set(this.inferred.map((edge) => edge.doubt))].sort((one, other) => one - other);
    this.cut = Infinity;
  }

  passes(edge) {
    return !(edge.doubt > this.cut);
  }

  /** The edges at a node that pass the slider, strongest first, each with its other end. */
  neighbours(node) {
    return node.edges
      .filter((edge) => this.passes(edge))
      .sort((one, other) => Math.abs(other.weight) - Math.abs(one.weight))
      .map((edge) => ({ edge, node: edge.source === node ? edge.target : edge.source }));
  }

  /** Taxa whose name, id or lineage has this text: whole names first, then their starts. */
  find(text) {
    text = text.trim().toLowerCase();
    const grade = ({ label, id }) => {
      const names = [label.toLowerCase(), id.toLowerCase()];
      return names.includes(text) ? 0 : names[0].startsWith(text) ? 1 : names[0].includes(text) ? 2 : 3;
    };
    return this.ranked.filter((node) => node.words.includes(text)).sort((one, other) => grade(one) - grade(other));
  }

  colourBy(name) {
    const { colourings } = this.view;
    this.colouring = colourings.find((each) => each.name === name) ?? colourings[0];
    this.groups = this.colouring.key.map(([label, fill, tag]) => ({ label, fill, tag, nodes: [] }));
    this.colouring.nodes.forEach((entry, row) => {
      this.groups[entry]?.nodes.push(this.nodes[row]);
      this.nodes[row].fill = this.groups[entry]?.fill ?? entry;
    });
  }

  isLit(node) {
    return !this.lit || this.lit.has(node);
  }

  isEdgeLit({ source, target }) {
    return this.chosen ? source === this.chosen || target === this.chosen : this.isLit(source) && this.isLit(target);
  }

  /** Nodes grow more slowly than the gaps between them, which leaves room for names. */
  static diameter(radius, { scale, zoom }) {
    return clamp((2 * radius * scale) / Math.max(zoom, 1) ** 0.55, 3.5, 44);
  }

  drawEdges(stage) {
    const { signs, highlight } = this.style;
    const layers = { highlights: [], edges: [], loadings: [] };
    for (const edge of this.edges.filter((each) => this.passes(each)).reverse()) {
      const [{ source, target }, lit] = [edge, this.isEdgeLit(edge)];
      const ends = { x0: source.x, y0: source.y, x1: target.x, y1: target.y };
      if (edge.differs) layers.highlights.push({ ...ends, colour: highlight, width: 9, opacity: lit ? 1 : DIMMED });
      if (edge.absent) continue;
      const forward = this.chosen && lit;
      layers[edge.loading ? "loadings" : "edges"].push({
        ...ends,
        colour: signs[edge.sign][1],
        // A hairline is several times as quick to draw, which counts when there are thousands.
        width: forward ? 1 + 1.3 * edge.width : this.edges.length > 1500 ? 1 : Math.max(1, 1.3 * edge.width),
        opacity: forward ? 0.95 : edge.opacity * (lit ? 1 : DIMMED),
      });
    }
    for (const [layer, rows] of Object.entries(layers)) stage.fill(layer, rows);
  }

  /** Give each node its pixel and its size on screen. */
  project(camera) {
    const { scale, zoom } = camera;
    const project = camera.projection();
    for (const node of this.nodes) {
      node.pixel = project(node);
      node.size = Math.max(Scene.diameter(node.radius, { scale, zoom }), node === this.chosen ? 12 : 0);
    }
  }

  drawNodes(stage) {
    const { width, height } = stage.camera;
    this.project(stage.camera);
    const lit = this.ranked.filter((node) => this.isLit(node));
    const order = [...this.nodes.filter((node) => !this.isLit(node)), ...[...lit].reverse()];
    stage.fill("nodes", order.map((node) => ({
      x: node.x, y: node.y, size: node.size, shape: node.shape, fill: node.fill,
      opacity: !this.isLit(node) ? DIMMED : node.linked || this.lit ? 1 : 0.6,
      rim: node.hub || node === this.chosen ? this.style.ink : "white",
      rimWidth: node === this.chosen ? 3 : node.hub ? 1.5 : node.size > 6 ? 1 : 0,
    })));
    this.drawNames(stage, lit.filter(({ pixel: { x, y } }) => x > 0 && x < width && y > 0 && y < height));
  }

  /** Boxes for a name this wide. Those that would hide fewest of the node's own edges come first. */
  static spotsBeside({ pixel, size, edges }, wide) {
    const [across, up] = [wide / 2 + 2, NAME.height / 2];
    const [side, above] = [across + size / 2 + 1, up + size / 2 + 1];
    const ways = edges.slice(0, 20).map(({ source, target }) => {
      const other = source.pixel === pixel ? target.pixel : source.pixel;
      return Math.atan2(other.y - pixel.y, other.x - pixel.x);
    });
    const corners = [1, -1].flatMap((x) => [-1, 1].map((y) => [x * across, y * above]));
    return [[side, 0], [-side, 0], [0, -above], [0, above], ...corners]
      .map(([dx, dy]) => {
        const hidden = ways.filter((way) => Math.cos(way - Math.atan2(dy, dx)) > (dx ? 0.85 : 0.3)).length;
        return { dx, dy, x: pixel.x + dx, y: pixel.y + dy, across, up, hidden };
      })
      .sort((one, other) => one.hidden - other.hidden);
  }

  /** Names go where they cover no other name and no lit node, so more appear with zoom. */
  drawNames(stage, lit) {
    const { width, height, zoom } = stage.camera;
    const boxes = [{ x: 60, y: 20, across: 70, up: 26 }]; // the zoom buttons
    const dots = lit.map(({ pixel, size }) => ({ ...pixel, across: size * 0.4, up: size * 0.4 }));
    const touches = (one) => (other) =>
      Math.abs(one.x - other.x) < one.across + other.across && Math.abs(one.y - other.y) < one.up + other.up;
    const place = (node, text, style, insist) => {
      const free = Scene.spotsBeside(node, textWidth(text, style))
        .filter(({ x, y, across, up }) => x > across && x < width - across && y > up && y < height - up)
        .filter((spot) => !boxes.some(touches(spot)));
      const spot = free.find((each) => !dots.some(touches(each))) ?? (insist && free[0]);
      if (spot) boxes.push(spot);
      return spot ? [{ x: node.x, y: node.y, dx: spot.dx, dy: spot.dy, text, style }] : [];
    };

    const tagged = this.lit || zoom > TAGS_UP_TO_ZOOM ? [] : this.groups.filter((group) => group.tag);
    stage.fill("tags", tagged.flatMap(({ nodes, tag, fill }) => {
      const [left, right, bottom, top] = Camera.bounds(nodes);
      const off = ({ x, y }) => Math.hypot(x - (left + right) / 2, y - (bottom + top) / 2);
      const middle = nodes.reduce((best, node) => (off(node) < off(best) ? node : best), nodes[0]);
      return middle ? place(middle, tag, "bold", true).map((row) => ({ ...row, colour: fill })) : [];
    }));

    // From afar, a large network shows the names of only a few.
    const pixelsEach = this.nodes.length > NAME.most ? 25_000 : 6_000;
    const most = this.lit ? NAME.most : clamp((width * height * zoom) / pixelsEach, 8, NAME.most);
    const wanted = lit.filter((node) => node.edges.length || this.lit || zoom > 1.4 || lit.length <= 30);
    const names = [];
    const first = wanted.filter((node) => node === this.chosen || node.differs);
    first.sort((one, other) => (other === this.chosen) - (one === this.chosen));
    for (const node of new Set([...first, ...wanted].slice(0, NAME.tried))) {
      if (names.length >= most) break;
      const strong = node === this.chosen || node.gradient;
      const insist = strong || this.chosen || node.differs || (node.hub && lit.length <= NAME.most);
      names.push(...place(node, node.text, strong || node.hub ? "bold" : "normal", insist));
    }
    stage.fill("names", names);
  }

  /** The node under a pixel, or else the nearest edge, or nothing. */
  at(camera, pixel, slack) {
    this.project(camera);
    const nearest = (items, distance) => {
      let [best, least] = [null, Infinity];
      for (const item of items) {
        const far = distance(item);
        if (far < least) [best, least] = [item, far];
      }
      return best;
    };
    const node = nearest(this.nodes, ({ pixel: { x, y }, size }) => {
      const far = Math.hypot(x - pixel.x, y - pixel.y);
      return far <= size / 2 + slack ? far : Infinity;
    });
    if (node) return { node };
    const edge = nearest(this.edges, (each) => {
      if (!this.passes(each) || !this.isEdgeLit(each)) return Infinity;
      const [from, to] = [each.source.pixel, each.target.pixel];
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const along = clamp(((pixel.x - from.x) * dx + (pixel.y - from.y) * dy) / (dx * dx + dy * dy), 0, 1);
      const far = Math.hypot(from.x + along * dx - pixel.x, from.y + along * dy - pixel.y);
      return far <= slack + 2 ? far : Infinity;
    });
    return edge ? { edge } : {};
  }
}
