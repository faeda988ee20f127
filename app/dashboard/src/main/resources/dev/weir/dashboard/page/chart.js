// A stream's throughput, drawn by uPlot.

import { h } from "./dom.js";
import { short, time, whole } from "./format.js";
import uPlot from "./lib/uPlot.esm.js";

const HEIGHT = 210;
const STEPS = Array.from({ length: 10 }, (_, power) => [0.5, 1, 2].map((step) => step * 10 ** power)).flat();

/** The page has one chart at a time. */
let shown = null;

export function chart(throughput) {
  const total = throughput.rows.reduce((sum, rows) => sum + rows, 0);
  const peak = (Math.max(...throughput.rows) * 1000) / throughput.step;
  return h("div.chart", {
    role: "img",
    "aria-label": `${whole(total)} rows, and at most ${short(peak)} a second`,
    own: (box) => draw(box, throughput),
  });
}

function draw(box, throughput) {
  if (shown?.box !== box) {
    shown?.sizes.disconnect();
    shown?.plot.destroy();
    const plot = new uPlot(options(), [[], []], box);
    const sizes = new ResizeObserver(() => plot.setSize({ width: box.clientWidth, height: HEIGHT }));
    sizes.observe(box);
    shown = { box, plot, sizes };
  }
  if (shown.throughput !== throughput) {
    const { start, step, rows } = throughput;
    shown.throughput = throughput;
    shown.plot.setData([rows.map((_, i) => start + i * step), rows.map((count) => (count * 1000) / step)]);
  }
}

function options() {
  const style = (name) => () => getComputedStyle(document.body).getPropertyValue(name);
  const axis = {
    stroke: style("--muted"),
    font: `12px ${style("--sans")()}`,
    ticks: { show: false },
    grid: { stroke: style("--line"), width: 1 },
  };
  return {
    width: 600,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: (plot, first, last) => [first, last + (plot.data[0][1] - first)] },
      y: { range: (_, least, most) => [0, Math.max(1, most * 1.1)] },
    },
    axes: [
      {
        ...axis,
        size: 30,
        space: 70,
        grid: { show: false },
        incrs: [60_000, 120_000, 300_000],
        values: (_, ticks) => ticks.map((tick) => time(tick).slice(-8, -3)),
      },
      { ...axis, size: 48, space: 36, incrs: STEPS, values: (_, ticks) => ticks.map(short) },
    ],
    series: [
      { label: "Time", value: (_, millis) => time(millis) },
      {
        label: "Rows a second",
        value: (_, rate) => short(rate),
        stroke: style("--accent"),
        fill: style("--accent-wash"),
        width: 1,
        paths: uPlot.paths.bars({ size: [0.75], align: 1 }),
        points: { show: false },
      },
    ],
  };
}
