// Placing control points and plans on a floor's map. The forms' fields hold all that is placed.

import "./map.js";

function drawPins(map, spots, isNumbered) {
  const shape = (name, attributes) => {
    const element = document.createElementNS(map.svg.namespaceURI, name);
    for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
    return element;
  };
  const pins = spots.flatMap((spot, index) => {
    if (!spot.every(Number.isFinite)) return [];
    const pin = shape("g", { transform: `translate(${spot})` });
    pin.append(shape("circle", { r: 11, "data-pin": index }));
    if (isNumbered) pin.appendChild(shape("text", {})).textContent = index + 1;
    return [pin];
  });
  map.querySelector(".pins").replaceChildren(...pins);
}

class ControlPoints extends HTMLElement {
  connectedCallback() {
    this.map = document.querySelector("map-view");
    this.rows = this.querySelector(".placed");
    this.map.addEventListener("pick", ({ detail }) => this.add(this.map.toPlace(detail)));
    this.addEventListener("input", () => this.draw());
    this.addEventListener("click", ({ target }) => {
      if ("adds" in target.dataset) this.add();
      if ("drops" in target.dataset) this.drop(target.closest("fieldset"));
    });
    this.draw();
  }

  add(place) {
    if (this.rows.children.length >= Number(this.dataset.most)) return;
    this.rows.append(this.querySelector("template").content.cloneNode(true));
    const { x, y, longitude } = this.rows.lastElementChild.elements;
    if (place) [x.value, y.value] = place;
    this.rows.lastElementChild.scrollIntoView({ block: "nearest" });
    (place ? longitude : x).focus({ preventScroll: true });
    this.draw();
  }

  drop(row) {
    row.remove();
    this.querySelector("[data-adds]").focus({ preventScroll: true });
    this.draw();
  }

  draw() {
    const places = [...this.rows.children].map(({ elements: { x, y } }) => [x.valueAsNumber, y.valueAsNumber]);
    drawPins(this.map, places.map((place) => this.map.toSpot(place)), true);
  }
}

class PlanBounds extends HTMLElement {
  connectedCallback() {
    this.map = document.querySelector("map-view");
    this.fields = this.querySelector("form").elements;
    this.picture = this.map.querySelector(".plan");
    this.addEventListener("input", () => this.draw());
    this.map.svg.addEventListener("pointerdown", (event) => this.grab(event));
    this.picture.addEventListener("pointermove", (event) => this.drag?.(this.map.spotAt(event)));
    this.picture.addEventListener("lostpointercapture", () => (this.drag = null));
    this.draw();
  }

  /** Clockwise from the top left, so that a corner's opposite is two further on. */
  get corners() {
    const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map((edge) => this.fields[edge].valueAsNumber);
    return [[left, top], [right, top], [right, bottom], [left, bottom]].map((place) => this.map.toSpot(place));
  }

  grab(event) {
    const { pin } = event.target.dataset;
    if (event.shiftKey || event.button || !(pin || event.target === this.picture)) return;
    event.stopPropagation();
    this.picture.setPointerCapture(event.pointerId);
    const [corners, start] = [this.corners, this.map.spotAt(event)];
    this.drag = (spot) => {
      if (pin) return this.stretch(corners[Number(pin)], corners[(Number(pin) + 2) % 4], spot);
      const moved = (corner) => corner.map((value, axis) => value + spot[axis] - start[axis]);
      this.place(moved(corners[0]), moved(corners[2]));
    };
  }

  /** About the fixed corner, and in the picture's own shape. */
  stretch(corner, fixed, spot) {
    const shape = [Number(this.dataset.aspect), 1].map((length, axis) => length * Math.sign(corner[axis] - fixed[axis]));
    const height = Math.max(1, ...shape.map((length, axis) => (spot[axis] - fixed[axis]) / length));
    const moved = fixed.map((value, axis) => value + height * shape[axis]);
    this.place(...[Math.min, Math.max].map((choose) => fixed.map((value, axis) => choose(value, moved[axis]))));
  }

  place(topLeft, bottomRight) {
    const { left, top, right, bottom } = this.fields;
    [left.value, top.value] = this.map.toPlace(topLeft);
    [right.value, bottom.value] = this.map.toPlace(bottomRight);
    this.draw();
  }

  draw() {
    const { corners } = this;
    if (!corners.flat().every(Number.isFinite)) return;
    const [[left, top], , [right, bottom]] = corners;
    const { width, height } = this.picture;
    // Unlike a width, a matrix may be negative, as it is for edges that mirror the picture.
    const [across, down] = [(right - left) / width.baseVal.value, (bottom - top) / height.baseVal.value];
    this.picture.setAttribute("x", 0);
    this.picture.setAttribute("y", 0);
    this.picture.setAttribute("transform", `matrix(${across} 0 0 ${down} ${left} ${top})`);
    drawPins(this.map, corners, false);
  }
}

customElements.define("control-points", ControlPoints);
customElements.define("plan-bounds", PlanBounds);
