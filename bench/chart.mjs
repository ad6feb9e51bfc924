// The chart of the README.

import { writeFileSync } from "node:fs";

import { figure } from "./tables.mjs";

const [PANEL, BAR, ROW, LABELS] = [430, 265, 15, 115];
const LONGEST_RATIO = 200;
const SHORTEST_RATIO = 0.1;

/** Where a ratio lies on the logarithmic scale. @param {number} ratio */
function placeOf(ratio) {
  const share = Math.log(ratio / SHORTEST_RATIO) / Math.log(LONGEST_RATIO / SHORTEST_RATIO);
  return LABELS + BAR * Math.min(Math.max(share, 0), 1);
}

/**
 * One panel for each kind of read. Each bar starts at the fastest rival's speed.
 * @param {string} file
 * @param {string[]} pages
 * @param {{title: string, ratios: number[]}[]} reads
 */
export function drawChart(file, pages, reads) {
  const height = (pages.length + 2) * ROW;
  const level = placeOf(1);
  const panels = reads.map(({ title, ratios }, place) => {
    const bars = ratios.map((ratio, row) => {
      const y = (row + 1) * ROW;
      const [left = 0, right = 0] = [level, placeOf(ratio)].sort((a, b) => a - b);
      return (
        `<text x="${LABELS - 6}" y="${y}" text-anchor="end">${pages[row]?.replace(/[^\w, -]/g, "")}</text>` +
        `<rect x="${left.toFixed(1)}" y="${y - 10}" width="${Math.max(right - left, 1).toFixed(1)}" height="12" fill="${ratio < 1 ? "#cf222e" : "#0969da"}"/>` +
        `<text x="${(right + 6).toFixed(1)}" y="${y}">${figure(ratio)}</text>`
      );
    });
    const corner = `${(place % 2) * PANEL} ${58 + (place >> 1) * height}`;
    return `<g transform="translate(${corner})"><text x="16" font-weight="bold">${title}</text>\n${bars.join("\n")}</g>`;
  });
  const size = `width="${2 * PANEL}" height="${40 + Math.ceil(reads.length / 2) * height}"`;
  const heading =
    '<text x="16" y="26" font-size="15" font-weight="bold">axref mcp, as a multiple of the fastest rival’s speed (log scale; red is slower)</text>';
  const frame = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="#1f2328"><rect ${size} fill="#fff"/>`;
  writeFileSync(file, `${[frame, heading, ...panels, "</svg>"].join("\n")}\n`);
}
