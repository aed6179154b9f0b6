// Pan and zoom for an SVG, by mouse, touch and keyboard.

const MAX_ZOOM = 40;
const FIT_SHARE = 0.95;
const CLICK_PIXELS = 5;
const KEY_PIXELS = 48;
const KEY_ZOOM = { "+": 1.6, "=": 1.6, "-": 0.625 };
const KEY_PAN = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * A *spot* is in the drawing's units, and a *place* in the survey's frame.
 * It sends `pick`, with a spot, for a click or for Enter.
 */
class MapView extends HTMLElement {
  connectedCallback() {
    this.viewport = this.querySelector(".viewport");
    this.svg = this.querySelector("svg");
    this.frame = this.dataset.frame && JSON.parse(this.dataset.frame);
    this.pointers = new Map();
    // A tablet's keyboard changes the height, which must not undo the zoom.
    this.resizing = new ResizeObserver(() => this.room[0] === this.fittedWidth || this.fit());
    this.resizing.observe(this.viewport);
    this.fit();
    const on = (type, handle) => this.viewport.addEventListener(type, handle.bind(this), { passive: false });
    on("pointerdown", this.press);
    on("pointermove", this.move);
    on("pointerup", this.release);
    on("pointercancel", this.release);
    on("wheel", this.wheel);
    on("keydown", this.key);
    this.querySelector(".zoom").addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.zoom === "fit") this.fit();
      else if (dataset.zoom) this.zoom(Number(dataset.zoom));
    });
  }

  disconnectedCallback() {
    this.resizing.disconnect();
  }

  toPlace(spot) {
    const { origin, scale, digits } = this.frame;
    return spot.map((value, axis) => Number((origin[axis] + value / scale[axis]).toFixed(digits)));
  }

  toSpot(place) {
    const { origin, scale } = this.frame;
    return place.map((value, axis) => (value - origin[axis]) * scale[axis]);
  }

  spotAt({ clientX, clientY }) {
    const { left, top } = this.viewport.getBoundingClientRect();
    const pixels = [clientX - left - this.viewport.clientLeft, clientY - top - this.viewport.clientTop];
    return pixels.map((value, axis) => (value - this.shift[axis]) / this.scale);
  }

  get size() {
    return [this.svg.viewBox.baseVal.width, this.svg.viewBox.baseVal.height];
  }

  get room() {
    return [this.viewport.clientWidth, this.viewport.clientHeight];
  }

  get middle() {
    return this.room.map((length, axis) => (length / 2 - this.shift[axis]) / this.scale);
  }

  fit() {
    const { room, size } = this;
    this.fitted = FIT_SHARE * Math.min(room[0] / size[0], room[1] / size[1]);
    this.fittedWidth = room[0];
    this.resize(this.fitted);
    this.shift = room.map((length, axis) => (length - size[axis] * this.scale) / 2);
    this.pan([0, 0]);
  }

  resize(scale) {
    this.scale = scale;
    [this.svg.style.width, this.svg.style.height] = this.size.map((length) => `${length * scale}px`);
    this.querySelector(".pins")?.style.setProperty("--pixel", 1 / scale);
  }

  /** The spot stays where it is on the screen. */
  zoom(factor, spot = this.middle) {
    const before = this.scale;
    this.resize(Math.min(Math.max(before * factor, this.fitted / 2), this.fitted * MAX_ZOOM));
    this.pan(spot.map((value) => value * (before - this.scale)));
  }

  /** Any spot can reach the middle, and the drawing cannot get lost. */
  pan(pixels) {
    const { room, size } = this;
    this.shift = this.shift.map((shift, axis) => {
      const most = room[axis] / 2;
      return Math.min(Math.max(shift + pixels[axis], most - size[axis] * this.scale), most);
    });
    this.svg.style.transform = `translate(${this.shift[0]}px, ${this.shift[1]}px)`;
  }

  describe(spot, target) {
    const place = this.frame && this.toPlace(spot);
    const words = [target?.dataset?.name, place && `x ${place[0]}, y ${place[1]}`];
    this.querySelector(".readout").textContent = words.filter(Boolean).join(" · ");
  }

  press(event) {
    if (event.button) return;
    this.travel = this.pointers.size ? Infinity : 0;
    this.pointers.set(event.pointerId, event);
    this.describe(this.spotAt(event), event.target);
    this.viewport.setPointerCapture(event.pointerId);
  }

  move(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return this.describe(this.spotAt(event), event.target);
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((one) => one !== event);
    if (other) return this.zoom(gap(event, other) / (gap(last, other) || 1), this.spotAt(other));
    this.travel += gap(event, last);
    this.pan([event.clientX - last.clientX, event.clientY - last.clientY]);
  }

  release(event) {
    const isClick = this.pointers.delete(event.pointerId) && this.travel < CLICK_PIXELS;
    if (isClick && event.type === "pointerup") this.pick(this.spotAt(event));
  }

  /** A wheel that only passes over the map scrolls the page. */
  wheel(event) {
    if (!(event.ctrlKey || event.metaKey || this.viewport.matches(":focus"))) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120), this.spotAt(event));
  }

  key(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in KEY_PAN) this.pan(KEY_PAN[key].map((sign) => sign * (event.shiftKey ? 1 : KEY_PIXELS)));
    else if (key in KEY_ZOOM) this.zoom(KEY_ZOOM[key]);
    else if (key === "0") this.fit();
    else if (key === "Enter") this.pick(this.middle);
    else return;
    event.preventDefault();
    this.describe(this.middle);
  }

  pick(spot) {
    this.dispatchEvent(new CustomEvent("pick", { detail: spot }));
  }
}

function gap(first, second) {
  return Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);
}

customElements.define("map-view", MapView);
