"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const PIPES = ["S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"];
const COLOURS = {S: "#8a94a0", V: "#2e9e6b", M: "#d9573b", MTE1: "#a06bd1", MTE2: "#2f81d6", MTE3: "#d69a2f", FIX: "#1fa5b5"};
const byId = id => document.getElementById(id);

/** Text goes in only as text. @returns {Element} */
function add(/** @type {Element} */ parent, /** @type {string} */ tag, text = "", attributes = {}) {
  const child = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  child.textContent = text;
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return child;
}

/** @returns {string} */
function formatTime(/** @type {number} */ us, digits = 4) {
  const [value, unit] = us >= 1e7 ? [us / 1e6, "s"] : us >= 1e4 ? [us / 1e3, "ms"] : us >= 1 || us === 0 ? [us, "µs"] : [us * 1e3, "ns"];
  return `${Number(value.toPrecision(digits))} ${unit}`;
}
const percent = (/** @type {number} */ time) => `${(100 * time / data.time).toFixed(0)}%`;

function addBar(/** @type {Element} */ row, /** @type {number} */ time, /** @type {string} */ pipe) {
  const style = `width:${Math.min(100, 100 * time / data.time)}%;background:${COLOURS[pipe]}`;
  add(add(add(row, "td"), "div", "", {class: "bar"}), "div", "", {style});
}

function showHeader() {
  document.title = `${data.kernel}: Belay profile`;
  byId("kernel").textContent = data.kernel;
  byId("subtitle").textContent = `${data.blocks} block${data.blocks === 1 ? "" : "s"} on ${data.soc}. Predicted by a model, not measured.`;
  for (const [figure, label] of [[formatTime(data.time), `predicted time; likely ${data.range.map(time => formatTime(time, 3)).join(" to ")}`],
                                 [formatTime(data.bound.time), `busiest pipe: ${data.bound.name}`],
                                 [percent(data.hbmShare * data.time), "of HBM's bandwidth"]]) {
    const box = add(byId("figures"), "div");
    add(box, "b", figure);
    box.append(label);
  }
  for (const text of data.advice) add(byId("notes"), "li", text);
  for (const text of data.caveats) add(byId("notes"), "li", `Caution: ${text}`, {class: "caveat"});
}

function showPipes() {
  const head = add(byId("pipes"), "tr");
  for (const name of ["Pipe", "Busy", "Use", "", "Waits for"]) add(head, "th", name, /Busy|Use/.test(name) ? {class: "number"} : {});
  for (const pipe of data.pipes) {
    const row = add(byId("pipes"), "tr");
    add(row, "td", `${pipe.kind} ${pipe.pipe}`);
    add(row, "td", formatTime(pipe.busy, 3), {class: "number"});
    add(row, "td", percent(pipe.busy), {class: "number"});
    addBar(row, pipe.busy, pipe.pipe);
    const waits = pipe.waits.filter(wait => wait.time >= data.time / 100).sort((a, b) => b.time - a.time);
    add(row, "td", waits.map(wait => `${wait.cause} ${percent(wait.time)}`).join(", "));
  }
}

function showRoofline() {
  const svg = byId("roofline");
  const {units} = data.roofline;
  const memories = data.roofline.memories.filter(memory => memory.bytes > 0);
  if (!units.length || !memories.length) {
    add(svg, "text", "The kernel does no arithmetic on data from global memory.", {x: 0, y: 20});
    return;
  }
  const tera = (/** @type {number} */ perMicrosecond) => perMicrosecond / 1e6;
  const decades = (/** @type {number[]} */ values) =>
    [Math.floor(Math.log10(Math.min(...values)) - 0.3), Math.ceil(Math.log10(Math.max(...values)) + 0.2)];
  const [left, right] = decades(units.flatMap(u => memories.flatMap(m => [u.operations / m.bytes, u.peak / m.rate])));
  const [low, high] = decades(units.flatMap(u => [tera(u.operations / data.time), tera(u.peak)]));
  const x = (/** @type {number} */ v) => 56 + (Math.log10(v) - left) / (right - left) * 484;
  const y = (/** @type {number} */ v) => 232 - (Math.log10(v) - low) / (high - low) * 220;
  const power = (/** @type {number} */ d) => Number(`1e${d}`);
  for (let d = left; d <= right; ++d) {
    add(svg, "path", "", {d: `M${x(power(d))} 12V232`, stroke: "var(--rule)"});
    add(svg, "text", power(d), {x: x(power(d)), y: 246, "text-anchor": "middle"});
  }
  for (let d = low; d <= high; ++d) {
    add(svg, "path", "", {d: `M56 ${y(power(d))}H540`, stroke: "var(--rule)"});
    add(svg, "text", power(d), {x: 50, y: y(power(d)) + 4, "text-anchor": "end"});
  }
  add(svg, "text", "operations per byte", {x: 298, y: 264, "text-anchor": "middle"});
  add(svg, "text", "tera-operations per second", {transform: "translate(10 122) rotate(-90)", "text-anchor": "middle"});
  for (const unit of units) {
    const peak = tera(unit.peak);
    const colour = COLOURS[unit.name === "cube" ? "M" : "V"];
    add(svg, "text", `${unit.name} peak ${Number(peak.toPrecision(3))}`, {x: 536, y: y(peak) - 5, "text-anchor": "end"});
    memories.forEach((memory, index) => {
      const slope = tera(memory.rate);
      const from = Math.max(power(left), power(low) / slope);
      const dashed = memory.name === "L2";
      add(svg, "path", "", {d: `M${x(from)} ${y(from * slope)}L${x(peak / slope)} ${y(peak)}H540`, fill: "none", stroke: colour,
                            "stroke-width": 2, "stroke-dasharray": dashed ? "5 4" : "none"});
      const [cx, cy] = [x(unit.operations / memory.bytes), y(tera(unit.operations / data.time))];
      add(svg, "circle", "", {cx, cy, r: 5, stroke: colour, "stroke-width": 2, fill: dashed ? "none" : colour});
      add(svg, "text", `${memory.name}${dashed ? " (dashed roof)" : ""}`, {x: cx + 9, y: cy + 4 + 12 * index});
    });
  }
}

function showMemories() {
  const kib = (/** @type {number} */ bytes) => `${Number((bytes / 1024).toPrecision(4))} KiB`;
  for (const {name, size, buffers} of data.memories) {
    byId("memories").hidden = false;
    add(byId("memories"), "p", `${name}: up to ${kib(Math.max(...buffers.map(buffer => buffer.end)))} of ${kib(size)}`, {class: "muted"});
    const map = add(byId("memories"), "div", "", {class: "map"});
    const places = [...new Set(buffers.map(buffer => buffer.place))];
    for (const {begin, end, place} of buffers) {
      const colour = COLOURS[PIPES[1 + places.indexOf(place) % (PIPES.length - 1)]];
      add(map, "div", `line ${place.split(":").at(-1)}`, {title: `${place}: ${kib(end - begin)} from byte ${begin}`,
                              style: `left:${100 * begin / size}%;width:${100 * (end - begin) / size}%;background:${colour}`});
    }
  }
}

/** @type {Map<string, Element>} */
const sourceRows = new Map();

function showSource() {
  const kContext = 3;
  for (const file of new Set(data.lines.map(line => line.file))) {
    const lines = data.lines.filter(line => line.file === file);
    const text = Object.hasOwn(data.sources, file) ? data.sources[file] : [];
    add(byId("source"), "h3", file || "Inside libraries");
    const table = add(byId("source"), "table");
    const head = add(table, "tr");
    for (const name of ["Critical path", "", "Busy", "Pipe", "Waits", "Count", "Line", ""]) add(head, "th", name);
    const addRow = (/** @type {any[]} */ own, /** @type {number|string} */ number, /** @type {string} */ code) => {
      const row = add(table, "tr");
      const [critical, busy, waited] = ["critical", "busy", "waited"].map(key => own.reduce((sum, line) => sum + line[key], 0));
      add(row, "td", critical ? percent(critical) : "", {class: "number"});
      critical ? addBar(row, critical, own[0].pipe) : add(row, "td");
      add(row, "td", busy ? `${own[0].estimate ? "estimate: " : ""}${formatTime(busy, 3)}` : "", {class: "number"});
      add(row, "td", busy || waited ? own[0].pipe : "");
      add(row, "td", waited ? formatTime(waited, 3) : "", {class: "number"});
      add(row, "td", own.find(line => line.count)?.count ?? "", {class: "number"});
      add(row, "td", number, {class: "number muted"});
      add(row, "td", code);
      if (own.length) sourceRows.set(own[0].place, row);
    };
    if (!text.length) for (const line of lines) addRow([line], line.line || "", line.api);
    const near = new Set(lines.flatMap(line => Array.from({length: 2 * kContext + 1}, (_, i) => line.line - kContext + i)));
    text.forEach((code, index) => {
      if (near.has(index + 1)) addRow(lines.filter(line => line.line === index + 1), index + 1, code);
      else if (near.has(index) && index > 0) addRow([], "…", "");
    });
  }
}

/** @typedef {{start: number, end: number, line: any, waits: boolean}} Slice */
class Timeline {
  static LEFT = 110;
  static TOP = 22;

  constructor() {
    this.canvas = byId("timeline");
    /** @type {Map<string, Slice[][]>} by core, then by pipe */
    this.cores = new Map();
    for (let i = 0; i < data.slices.length; i += 5) {
      const [core, pipe, line, start, length] = data.slices.slice(i, i + 5);
      if (!this.cores.has(data.tracks[core])) this.cores.set(data.tracks[core], PIPES.map(() => []));
      const slices = this.cores.get(data.tracks[core])[pipe];
      slices.push({start: start / data.clockMhz, end: (start + length) / data.clockMhz, line: data.lines[line < 0 ? -1 - line : line], waits: line < 0});
    }
    for (const name of this.cores.keys()) add(byId("core"), "option", name);
    if (this.cores.size > 1) add(byId("core"), "option", "all");
    if (data.slicesLeftOut) {
      byId("cut").hidden = false;
      byId("cut").textContent = `The timeline was cut: it shows the start of each block, and leaves out ${data.slicesLeftOut} later slices. The figures cover everything.`;
    }
    this.listen();
    this.chooseRows();
    const shown = this.rows.reduce((last, row) => Math.max(last, row.slices.at(-1).end), 0);
    this.show(0, data.slicesLeftOut && shown ? shown : data.time);
  }

  chooseRows() {
    const chosen = byId("core").value;
    this.rows = [...this.cores].filter(([name]) => chosen === "all" || name === chosen).flatMap(([name, pipes]) =>
      pipes.map((slices, pipe) => ({label: `${name} ${PIPES[pipe]}`, pipe: PIPES[pipe], slices})).filter(row => row.slices.length));
    this.rowHeight = chosen === "all" ? 14 : 30;
  }

  listen() {
    const canvas = this.canvas;
    byId("core").onchange = () => { this.chooseRows(); this.draw(); };
    byId("reset").onclick = () => this.show(0, data.time);
    addEventListener("resize", () => this.draw());
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      this.zoom(Math.exp(Math.sign(event.deltaY) * 0.25), this.timeAt(event.offsetX));
    }, {passive: false});
    canvas.onkeydown = event => {
      const factor = {"+": 0.5, "=": 0.5, "-": 2}[event.key];
      const step = {ArrowLeft: -0.2, ArrowRight: 0.2}[event.key];
      if (factor) this.zoom(factor, this.from + this.span / 2);
      if (step) this.show(this.from + step * this.span, this.span);
    };
    canvas.onpointerdown = () => { this.dragged = 0; };
    canvas.onpointermove = event => {
      if (event.buttons) {
        this.dragged += Math.abs(event.movementX);
        this.show(this.from - event.movementX / this.scale, this.span);
      }
      const slice = this.sliceAt(event);
      byId("hover").textContent = slice
        ? `${slice.waits ? "Waits in " : ""}${slice.line.api} at ${slice.line.place}: ${formatTime(slice.end - slice.start)} from ${formatTime(slice.start, 6)}` : "";
    };
    canvas.onclick = event => {
      const row = this.dragged > 3 ? undefined : sourceRows.get(this.sliceAt(event)?.line.place);
      if (!row) return;
      document.querySelector(".chosen")?.classList.remove("chosen");
      row.classList.add("chosen");
      row.scrollIntoView({block: "center"});
    };
  }

  get scale() { return (this.canvas.clientWidth - Timeline.LEFT) / this.span; }
  timeAt(/** @type {number} */ x) { return this.from + (x - Timeline.LEFT) / this.scale; }
  sliceAt(/** @type {MouseEvent} */ event) {
    const time = this.timeAt(event.offsetX);
    return this.rows[Math.floor((event.offsetY - Timeline.TOP) / this.rowHeight)]?.slices.find(s => s.start <= time && time < s.end);
  }

  zoom(/** @type {number} */ factor, /** @type {number} */ fixed) {
    const span = Math.min(data.time, Math.max(this.span * factor, 20 / data.clockMhz));
    this.show(fixed - (fixed - this.from) * span / this.span, span);
  }

  show(/** @type {number} */ from, /** @type {number} */ span) {
    this.span = span;
    this.from = Math.max(0, Math.min(from, data.time - span));
    this.canvas.dataset.view = `${this.from.toFixed(3)} ${this.span.toFixed(3)}`;
    this.draw();
  }

  draw() {
    const {LEFT, TOP} = Timeline;
    const {canvas, rowHeight} = this;
    const height = TOP + this.rows.length * rowHeight;
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    const colour = (/** @type {string} */ name) => getComputedStyle(canvas).getPropertyValue(name);
    const scale = this.scale;
    const x = (/** @type {number} */ time) => Math.max(LEFT, LEFT + (time - this.from) * scale);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const decade = 10 ** Math.floor(Math.log10(110 / scale));
    const tick = [1, 2, 5, 10].map(n => n * decade).find(step => step * scale >= 110);
    for (let time = Math.ceil(this.from / tick) * tick; time < this.from + this.span; time += tick) {
      pen.fillStyle = colour("--rule");
      pen.fillRect(x(time), 4, 1, height);
      pen.fillStyle = colour("--muted");
      pen.fillText(formatTime(time, 8), x(time) + 4, 10);
    }
    this.rows.forEach((row, index) => {
      const top = TOP + index * rowHeight;
      pen.fillStyle = colour("--text");
      pen.fillText(row.label, 0, top + rowHeight / 2);
      for (const slice of row.slices) {
        if (slice.end < this.from || slice.start > this.from + this.span) continue;
        const left = x(slice.start);
        const width = Math.min(x(slice.end), canvas.clientWidth) - left;
        pen.fillStyle = COLOURS[row.pipe];
        // A wait is a thin line.
        if (slice.waits) pen.fillRect(left, top + rowHeight / 2, width, 1);
        else pen.fillRect(left, top + 2, width > 4 ? width - 1 : width, rowHeight - 4);
        if (slice.waits || width < 30 || pen.measureText(slice.line.api).width + 8 > width) continue;
        pen.fillStyle = "#fff";
        pen.fillText(slice.line.api, left + 4, top + rowHeight / 2);
      }
    });
  }
}

showHeader();
showPipes();
showRoofline();
showMemories();
showSource();
new Timeline();
