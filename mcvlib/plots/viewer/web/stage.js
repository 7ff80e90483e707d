// The Bokeh plot, and what the mouse, fingers and keys do on it.

const CLICK_SLACK = 6; // pixels that a press may move and still be a click
const STEP = { zoom: 1.5, move: 60 };

class Stage {
  static async open(box) {
    if (!window.Bokeh) await Stage.borrowLibrary();
    const views = await Bokeh.embed.embed_item(JSON.parse(byId("plot").textContent), box);
    return new Stage(box, [...views][0]);
  }

  /** Run the copy of BokehJS that another viewer on the same page holds. */
  static async borrowLibrary() {
    const host = parent.document;
    if (host.readyState === "loading") {
      await new Promise((done) => host.addEventListener("DOMContentLoaded", done));
    }
    for (const frame of host.querySelectorAll("iframe.mcv-viewer")) {
      const library = new DOMParser().parseFromString(frame.srcdoc, "text/html").getElementById("library");
      if (library) return document.body.append(element("script", {}, library.textContent));
    }
    throw new Error("One viewer on this page must be made with library=True.");
  }

  constructor(box, view) {
    Object.assign(this, { box, view, plot: view.model });
    this.camera = new Camera(this.plot, view.el);
  }

  named(name) {
    return this.plot.document.get_model_by_name(name);
  }

  /** Replace what a layer draws. Each row has the columns that plot.py gives that layer. */
  fill(layer, rows) {
    const source = this.named(layer);
    const columns = Object.keys(source.data).map((key) => [key, rows.map((row) => row[key])]);
    source.data = Object.fromEntries(columns);
  }

  /** Let Bokeh take in new data. Its own `ready` never resolves once it has skipped a frame. */
  async settled() {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  }

  /** The drawing as an svg element. */
  toSvg() {
    const text = this.view.export("svg").ctx.get_serialized_svg();
    const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    // Bokeh repeats each name as an unseen outline, which would get in an editor's way.
    for (const outline of svg.querySelectorAll('text[fill="none"]')) outline.remove();
    return svg;
  }

  pixel(event) {
    const { left, top } = this.view.el.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** While all of the network is in sight, a finger scrolls the page, and only a mouse pans. */
  allowPan(mouse = this.byMouse) {
    this.byMouse = mouse;
    this.named("pan").active = Boolean(mouse) || this.camera.zoom > 1.05;
    this.plot.toolbar.active_changed.emit(); // Only then does Bokeh tell the browser who has the finger.
  }

  /** `on` has moved(), hover(pixel), click(pixel, slack), and grab(pixel) -> drag(point) or null. */
  listen(on) {
    for (const range of this.camera.ranges) range.change.connect(on.moved);
    new ResizeObserver(() => {
      // A notebook hides the outputs that are out of sight.
      if (this.view.el.clientWidth) this.camera.resize();
    }).observe(this.view.el);
    this.listenToPointers(on);
    this.listenToZoom();
    this.listenToKeys();
  }

  listenToPointers(on) {
    const { box, camera } = this;
    let press = null;
    box.addEventListener("pointerdown", (event) => {
      const [pixel, finger] = [this.pixel(event), event.pointerType === "touch"];
      press = event.isPrimary && !event.button ? { pixel, drag: finger ? null : on.grab(pixel) } : null;
      this.allowPan(!finger);
      if (press?.drag) {
        event.stopPropagation();
        box.setPointerCapture(event.pointerId);
      }
    }, { capture: true });
    box.addEventListener("pointermove", (event) => {
      const pixel = this.pixel(event);
      if (press) press.moved ||= Math.hypot(pixel.x - press.pixel.x, pixel.y - press.pixel.y) > CLICK_SLACK;
      if (press?.moved) press.drag?.(camera.toLayout(pixel));
      on.hover(press || event.pointerType === "touch" ? null : pixel);
    });
    box.addEventListener("pointerup", (event) => {
      if (press && !press.moved) on.click(press.pixel, event.pointerType === "touch" ? 14 : 3);
      press = null;
    });
    box.addEventListener("pointercancel", () => (press = null));
    box.addEventListener("pointerleave", () => on.hover(null));
    // Two fingers zoom the network, not the page.
    box.addEventListener("touchmove", (event) => {
      if (event.cancelable && event.touches.length > 1) event.preventDefault();
    }, { passive: false });
  }

  listenToZoom() {
    const { box, camera } = this;
    let timer, spread;
    // The wheel belongs to the page. A pinch on a trackpad comes as the wheel with Ctrl.
    box.addEventListener("wheel", (event) => {
      const zooming = event.ctrlKey || event.metaKey;
      byId("hint").hidden = zooming;
      clearTimeout(timer);
      timer = setTimeout(() => (byId("hint").hidden = true), 1200);
      if (!zooming) return;
      event.preventDefault();
      camera.zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), this.pixel(event));
    }, { passive: false });
    this.plot.on_event("pinchstart", { execute: () => (spread = 1) });
    this.plot.on_event("pinch", {
      execute: ({ scale, sx, sy }) => {
        camera.zoomBy(scale / spread, { x: sx, y: sy });
        spread = scale;
      },
    });
    byId("zoom-in").onclick = () => camera.zoomBy(STEP.zoom);
    byId("zoom-out").onclick = () => camera.zoomBy(1 / STEP.zoom);
    byId("fit").onclick = () => camera.fit();
  }

  listenToKeys() {
    const { camera } = this;
    this.keys = {
      ArrowLeft: () => camera.moveBy(-STEP.move, 0),
      ArrowRight: () => camera.moveBy(STEP.move, 0),
      ArrowUp: () => camera.moveBy(0, -STEP.move),
      ArrowDown: () => camera.moveBy(0, STEP.move),
      "+": () => camera.zoomBy(STEP.zoom),
      "=": () => camera.zoomBy(STEP.zoom),
      "-": () => camera.zoomBy(1 / STEP.zoom),
      0: () => camera.fit(),
    };
    this.box.addEventListener("keydown", (event) => {
      const action = this.keys[event.key.length > 1 ? event.key : event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }
}
