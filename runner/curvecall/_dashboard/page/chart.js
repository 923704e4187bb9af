// Draws lines and intervals as SVG at the size that they are shown, so that text keeps its size.

const MARGIN = { right: 22, top: 10, bottom: 42 };
const DIGIT_WIDTH = 10;

function shape(name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return node;
}

function ticks([low, high], most, whole) {
  const rough = (high - low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((each) => each * power >= rough) * power, whole ? 1 : 0);
  const found = [];
  for (let i = Math.ceil(low / step); i * step <= high + step / 1e6; i++) {
    found.push(Number((i * step).toPrecision(10)));
  }
  return found;
}

/** Empties the SVG and draws its axes. An axis has `range`, and perhaps `whole` and `label`. */
export function axes(svg, xAxis, yAxis) {
  const box = svg.getBoundingClientRect();
  const height = box.height - MARGIN.top - MARGIN.bottom;
  const number = (value) => String(value).replace("-", "−");
  const yTicks = ticks(yAxis.range, height / 22, yAxis.whole);
  const left = 10 + DIGIT_WIDTH * Math.max(3, ...yTicks.map((tick) => number(tick).length));
  const width = Math.max(box.width - left - MARGIN.right, 1);
  const share = ([low, high], value) => (value - low) / (high - low);
  const x = (value) => left + width * share(xAxis.range, value);
  const y = (value) => MARGIN.top + height * (1 - share(yAxis.range, value));
  const text = (at, words, anchor) => shape("text", { ...at, "text-anchor": anchor }, words);

  svg.replaceChildren();
  for (const tick of yTicks) {
    const ends = { x1: left, x2: left + width, y1: y(tick), y2: y(tick) };
    svg.append(shape("line", { ...ends, class: tick ? "grid" : "zero" }));
    svg.append(text({ x: left - 6, y: y(tick) + 5 }, number(tick), "end"));
  }
  for (const tick of ticks(xAxis.range, width / 50, xAxis.whole)) {
    svg.append(text({ x: x(tick), y: MARGIN.top + height + 19 }, number(tick), "middle"));
  }
  svg.append(text({ x: left + width / 2, y: box.height - 5 }, xAxis.label, "middle"));

  // An inner SVG clips what runs off the axes.
  const inside = { x: left - 2, y: MARGIN.top, width: width + 4, height: height + 2 };
  const area = shape("svg", { ...inside, viewBox: Object.values(inside).join(" ") });
  svg.append(area);
  const at = (a, b) => `${x(a).toFixed(1)},${y(b).toFixed(1)}`;
  const path = (d, kind, color) => {
    const node = shape("path", { d, class: `arm ${kind}` });
    node.style.setProperty("--arm", color);
    return area.appendChild(node);
  };

  return {
    /** The line has a gap wherever a value is null. */
    line(xs, ys, color, dashed, thickness) {
      const step = (value, i) => ((ys[i - 1] ?? null) === null ? `M${at(xs[i], value)}h0` : `L${at(xs[i], value)}`);
      const d = ys.map((value, i) => (value === null ? "" : step(value, i))).join("");
      path(d, dashed ? "line dashed" : "line", color).style.strokeWidth = thickness;
    },

    /** Each step is a place, a value, and its interval's two ends, which may be null. */
    intervals(steps, color) {
      const bounded = steps.filter(([, , low]) => low !== null);
      const lows = bounded.map(([place, , low]) => at(place, low));
      const highs = bounded.map(([place, , , high]) => at(place, high));
      if (bounded.length) path(`M${[...lows, ...[...highs].reverse()].join("L")}Z`, "band", color);
      path(lows.map((low, i) => `M${low}L${highs[i]}`).join(""), "bar", color);
      path(steps.map(([place, value]) => `M${at(place, value)}h0`).join(""), "dots", color);
    },
  };
}
