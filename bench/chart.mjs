// The chart that heads the README.

import { writeFileSync } from "node:fs";

import { figure } from "./tables.mjs";

const [PANEL, BAR, ROW, LABELS] = [390, 215, 19, 105];

/**
 * One panel for each page, each on its own linear scale.
 * @param {string} file
 * @param {string[]} allPages
 * @param {string[]} names ours first
 * @param {(page: string, name: string) => number} time
 */
export function drawChart(file, allPages, names, time) {
  const [pages, height] = [allPages.slice(-4), (names.length + 2) * ROW];
  const panels = pages.map((page, place) => {
    const longest = Math.max(...names.map((name) => time(page, name) || 0));
    const bars = names.map((name, row) => {
      const [y, width] = [(row + 1) * ROW, Math.max(1, (BAR * (time(page, name) || 0)) / longest)];
      return (
        `<text x="${LABELS - 6}" y="${y}" text-anchor="end">${name}</text>` +
        `<rect x="${LABELS}" y="${y - 11}" width="${width.toFixed(1)}" height="13" fill="${row ? "#9aa4af" : "#0969da"}"/>` +
        `<text x="${(LABELS + width + 6).toFixed(1)}" y="${y}"${row ? "" : ' font-weight="bold"'}>${figure(time(page, name))}</text>`
      );
    });
    const title = `<text x="${LABELS}" font-weight="bold">${page.replace(/[^\w -]/g, "")}</text>`;
    return `<g transform="translate(${(place % 2) * PANEL} ${58 + (place >> 1) * height})">${title}\n${bars.join("\n")}</g>`;
  });
  const size = `width="${2 * PANEL}" height="${40 + Math.ceil(pages.length / 2) * height}"`;
  const heading =
    '<text x="16" y="26" font-size="15" font-weight="bold">Snapshot after a small change, median ms (shorter is better)</text>';
  const frame = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="#1f2328"><rect ${size} fill="#fff"/>`;
  writeFileSync(file, `${[frame, heading, ...panels, "</svg>"].join("\n")}\n`);
}
