// The viewer itself: ties the controls, the drawing and the panel together.

const REST = 80; // milliseconds without a move, after which names are placed afresh

class Viewer {
  constructor(content, stage) {
    Object.assign(this, { content, stage, camera: stage.camera, lineages: new Map(content.lineages) });
    this.actions = {
      choose: (node) => this.choose(node, { approach: true }),
      showGroup: (label, nodes) => {
        this.showList(`${label} (${formatted(nodes.length)})`, nodes);
        this.camera.reveal(nodes);
      },
      clear: () => this.clear(),
    };
    this.offerViews();
    this.open(0);
    this.listenToControls();
    this.listenToStage();
  }

  offerViews() {
    const groups = new Map([["", byId("view")]]);
    this.content.views.forEach(({ name, set }, index) => {
      if (!groups.has(set)) groups.set(set, byId("view").appendChild(element("optgroup", { label: set })));
      groups.get(set).append(new Option(name, index));
    });
    byId("switch").hidden = byId("keeper").hidden = this.content.views.length < 2;
  }

  /** Switch to a network. The chosen taxon, the colouring and a cut on q carry over. */
  open(index) {
    const before = this.scene;
    const scene = (this.scene = new Scene(this.content.views[index], this.lineages, this.content.style));
    const earlier = new Map(before?.nodes.map((node) => [node.id, node]));
    if (byId("keep").checked) {
      for (const node of scene.nodes) {
        const { x, y } = earlier.get(node.id) ?? node;
        Object.assign(node, { x, y });
      }
    }
    const unmoved = scene.nodes.every(({ id, x, y }) => earlier.get(id)?.x === x && earlier.get(id)?.y === y);
    if (!unmoved) this.camera.frame(scene.nodes);

    scene.colourBy(byId("colour").value);
    byId("colour").replaceChildren(...scene.view.colourings.map(({ name }) => new Option(name, name)));
    byId("colour").value = scene.colouring.name;
    byId("painter").hidden = scene.view.colourings.length < 2;
    if (before?.byQ && scene.byQ) scene.cut = before.cut;
    const passing = scene.stops.filter((stop) => stop <= scene.cut).length;
    Object.assign(byId("slider"), { max: scene.stops.length, value: passing });
    byId("filter").hidden = !scene.stops.length;

    const chosen = scene.nodes.find((node) => node.id === before?.chosen?.id);
    this.showKey();
    if (chosen) this.choose(chosen);
    else this.search();
  }

  listenToControls() {
    byId("view").onchange = (event) => this.open(Number(event.target.value));
    byId("colour").onchange = (event) => {
      this.scene.colourBy(event.target.value);
      this.showKey();
      this.redraw();
    };
    byId("slider").oninput = ({ target: { valueAsNumber: passing } }) => {
      const { scene } = this;
      scene.cut = passing === scene.stops.length ? Infinity : scene.stops[passing - 1] ?? -Infinity;
      if (scene.chosen) this.choose(scene.chosen);
      else this.redraw();
    };
    byId("search").oninput = () => this.search();
    byId("search").onkeydown = (event) => {
      if (event.key === "Enter") this.search();
      const first = byId("details").querySelector("td button");
      if (event.key === "Enter") first?.click();
      if (event.key === "ArrowDown" && first) {
        event.preventDefault();
        first.focus();
      }
    };
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.clear();
      if (event.key === "/" && event.target !== byId("search")) {
        event.preventDefault();
        byId("search").select();
      }
    });
    for (const format of ["png", "svg"]) byId(format).onclick = () => this.save(format);
  }

  listenToStage() {
    this.stage.listen({
      moved: () => this.moved(),
      hover: (pixel) => {
        const found = pixel ? this.scene.at(this.camera, pixel, 2) : {};
        byId("stage").classList.toggle("pointing", Boolean(found.node ?? found.edge));
        showTip(this.scene, found, pixel);
      },
      click: (pixel, slack) => {
        const { node, edge } = this.scene.at(this.camera, pixel, slack);
        if (node) this.choose(node);
        else if (edge) this.showList(edgeName(edge), [edge.source, edge.target], [edgeFacts(this.scene, edge).join(" · ")]);
        else this.clear();
      },
      grab: (pixel) => {
        const { node } = this.scene.at(this.camera, pixel, 0);
        return node && ((point) => {
          Object.assign(node, point);
          this.redraw();
        });
      },
    });
    const step = (by) => {
      const { ranked, chosen } = this.scene;
      const next = chosen ? (ranked.indexOf(chosen) + by) % ranked.length : Math.min(by, 0);
      this.choose(ranked.at(next), { approach: true });
    };
    Object.assign(this.stage.keys, { n: () => step(1), p: () => step(-1) });
  }

  choose(node, { approach = false } = {}) {
    const { scene } = this;
    const around = [node, ...scene.neighbours(node).map((each) => each.node)];
    this.light(node, around, taxonDetails(scene, node, this.actions));
    if (approach) this.camera.approach(around, Math.min(Math.sqrt(scene.nodes.length) / 5, 6));
  }

  showList(title, nodes, notes) {
    nodes = [...nodes].sort((one, other) => one.rank - other.rank);
    this.light(null, nodes, listDetails(title, nodes, this.actions, notes));
  }

  search() {
    const text = byId("search").value;
    if (!text.trim()) return this.light(null, null, []);
    const found = this.scene.find(text);
    const title = found.length ? `${counted(found.length, "taxon", "taxa")} found` : "No taxon found";
    const notes = found.length ? [] : ["Taxa too rare to pass the filter are not in the network."];
    this.light(null, found, listDetails(title, found, this.actions, notes));
    this.camera.reveal(found);
  }

  clear() {
    byId("search").value = "";
    this.search();
  }

  light(chosen, nodes, details) {
    Object.assign(this.scene, { chosen, lit: nodes && new Set(nodes) });
    const panel = byId("details");
    const hadFocus = panel.contains(document.activeElement);
    panel.replaceChildren(...details);
    panel.parentElement.scrollTop = 0;
    if (hadFocus) (panel.querySelector("h2") ?? byId("stage")).focus({ preventScroll: true });
    this.redraw();
  }

  showKey() {
    this.keyedAt = this.camera.scale;
    byId("key").replaceChildren(...keyElements(keyEntries(this.scene, this.camera), this.actions));
  }

  /** What the slider lets through, in words. */
  get cutText() {
    const { byQ, stops, cut } = this.scene;
    const last = Math.min(cut, stops.at(-1));
    if (!Number.isFinite(last)) return `${byQ ? "q" : "Weight"}: ${last > 0 ? "any" : "none shown"}`;
    return byQ ? `q ≤ ${formatted(last)}` : `|weight| ≥ ${formatted(-last)}`;
  }

  get status() {
    const { scene } = this;
    const { title, total } = scene.view;
    const shown = scene.inferred.filter((edge) => scene.passes(edge)).length;
    if (!total) return `${title}. No edges: the network is empty.`;
    return shown < total ? `${title}; ${formatted(shown)} shown (${this.cutText})` : title;
  }

  /** Draw once at the next frame, however many changes come before it. */
  redraw() {
    byId("cut").textContent = byId("slider").ariaValueText = this.cutText;
    byId("status").textContent = this.status;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.scene.drawEdges(this.stage);
      this.drawNodes();
    });
  }

  /** While the view moves, Bokeh moves what is drawn. Sizes and names follow when it rests. */
  moved() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.drawNodes(), REST);
  }

  get pending() {
    return Boolean(this.frame ?? this.timer);
  }

  drawNodes() {
    const { scene, stage, camera } = this;
    this.timer = clearTimeout(this.timer);
    scene.drawNodes(stage);
    if (scene.view.sizes.length && this.keyedAt !== camera.scale) this.showKey();
    stage.allowPan();
  }

  async save(format) {
    this.drawNodes();
    await this.stage.settled();
    // Modules that are named in the drawing need no key.
    const tagged = this.stage.named("tags").get_length();
    const entries = keyEntries(this.scene, this.camera).filter(({ tag }) => !(tag && tagged));
    await savePicture(pictureOf(this.stage, this.status, entries), `network ${this.scene.view.name}`, format);
  }
}

/** In a frame, take the height that the content needs, and a drawing that fits the window. */
function fitFrame(frame) {
  const main = document.querySelector("main");
  main.style.setProperty("--height", `${clamp(parent.innerHeight - 300, 380, 620)}px`);
  new ResizeObserver(() => {
    if (main.offsetHeight) frame.style.height = `${main.offsetHeight + 1}px`;
  }).observe(main);
}

if (window.frameElement) fitFrame(window.frameElement);
try {
  window.viewer = new Viewer(JSON.parse(byId("content").textContent), await Stage.open(byId("stage")));
} catch (error) {
  byId("status").textContent = `The network could not be drawn. ${error.message}`;
  throw error;
}
