// Which part of the layout is on screen. It lives in the plot's ranges, which Bokeh also pans.

const MOST_ZOOM = 40;
const LEAST_ZOOM = 0.5;

class Camera {
  constructor(plot, box) {
    this.ranges = [plot.x_range, plot.y_range];
    this.box = box;
    this.measure();
    this.frame([{ x: 0, y: 0 }]);
  }

  measure() {
    const { width, height } = this.box.getBoundingClientRect();
    [this.width, this.height] = [Math.max(width, 1), Math.max(height, 1)];
  }

  /** Pixels for one unit of the layout. */
  get scale() {
    return this.width / (this.ranges[0].end - this.ranges[0].start);
  }

  /** 1 when the whole network just fits. */
  get zoom() {
    return this.scale / this.fitting(this.everything).scale;
  }

  get centre() {
    const [x, y] = this.ranges.map((range) => (range.start + range.end) / 2);
    return { x, y };
  }

  /** A function from a point of the layout to pixels. */
  projection() {
    const { scale, ranges: [x, y] } = this;
    const [left, top] = [x.start, y.end];
    return (point) => ({ x: (point.x - left) * scale, y: (top - point.y) * scale });
  }

  toLayout({ x, y }) {
    return { x: this.ranges[0].start + x / this.scale, y: this.ranges[1].end - y / this.scale };
  }

  look({ x, y }, scale) {
    const [across, up] = [this.width / scale / 2, this.height / scale / 2];
    this.ranges[0].setv({ start: x - across, end: x + across });
    this.ranges[1].setv({ start: y - up, end: y + up });
  }

  static bounds(points) {
    const [xs, ys] = [points.map((point) => point.x), points.map((point) => point.y)];
    return [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  }

  /** The centre and scale that show these bounds, with a margin for names. */
  fitting([left, right, bottom, top]) {
    const [across, up] = [Math.max(this.width * 0.84, 1), Math.max(this.height - 80, 1)];
    const scale = Math.min(across / (right - left), up / (top - bottom));
    const centre = { x: (left + right) / 2, y: (bottom + top) / 2 };
    return { centre, scale: Number.isFinite(scale) ? scale : 1 };
  }

  /** Take these points for the whole network, and show them. */
  frame(points) {
    this.everything = Camera.bounds(points);
    this.fit();
  }

  fit() {
    const { centre, scale } = this.fitting(this.everything);
    this.look(centre, scale);
  }

  /** Show the whole network if any of these points is out of sight. */
  reveal(points) {
    const outside = ({ x, y }) => x < 0 || x > this.width || y < 0 || y > this.height;
    if (points.map(this.projection()).some(outside)) this.fit();
  }

  /** Move to a few points, close enough for their names but not so close that they stand alone. */
  approach(points, mostZoom) {
    if (mostZoom <= 1.5) return this.reveal(points);
    const { centre, scale } = this.fitting(Camera.bounds(points));
    const most = this.fitting(this.everything).scale * mostZoom;
    this.look(centre, points.length > 1 ? Math.min(scale, most) : most);
  }

  /** Zoom, with the given pixel staying where it is. */
  zoomBy(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    factor = clamp(this.zoom * factor, LEAST_ZOOM, MOST_ZOOM) / this.zoom;
    const [fixed, { x, y }] = [this.toLayout(pixel), this.centre];
    const centre = { x: fixed.x + (x - fixed.x) / factor, y: fixed.y + (y - fixed.y) / factor };
    this.look(centre, this.scale * factor);
  }

  moveBy(right, down) {
    this.look(this.toLayout({ x: this.width / 2 + right, y: this.height / 2 + down }), this.scale);
  }

  /** After a change of size, keep the centre and the zoom. */
  resize() {
    const { centre, zoom } = this;
    this.measure();
    this.look(centre, zoom * this.fitting(this.everything).scale);
  }
}
