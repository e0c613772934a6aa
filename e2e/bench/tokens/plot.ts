const COLOURS = ['#0b7a75', '#9a6700', '#8250df'];
const [WIDTH, HEIGHT, MARGIN] = [380, 260, 44];

/** `panels` is by title, then by agent: the share of tasks solved at each budget. */
export function plot(budgets, panels) {
  const x = (tokens) =>
    MARGIN + ((WIDTH - MARGIN - 20) * Math.log(tokens / budgets[0])) / Math.log(budgets.at(-1) / budgets[0]);
  const y = (share) => HEIGHT - MARGIN - (HEIGHT - MARGIN - 30) * share;
  const text = (left, top, words, more = '') =>
    `<text x="${left.toFixed(0)}" y="${top.toFixed(0)}" ${more}>${words}</text>`;
  const panel = ([title, agents], i) => [
    `<g transform="translate(${i * WIDTH})">`,
    text(MARGIN, 18, title, 'font-weight="bold"'),
    ...[0, 0.25, 0.5, 0.75, 1].map(
      (share) =>
        `<path d="M${MARGIN} ${y(share)}H${WIDTH - 20}" stroke="#ddd"/>${text(MARGIN - 6, y(share) + 4, `${100 * share}%`, 'text-anchor="end"')}`,
    ),
    ...budgets.map((tokens) => text(x(tokens), y(0) + 16, tokens, 'text-anchor="middle"')),
    text(WIDTH / 2, y(0) + 34, 'tokens read', 'text-anchor="middle"'),
    ...Object.entries(agents).map(([name, shares], n) => {
      const points = shares.map((share, at) => `${x(budgets[at]).toFixed(0)},${y(share).toFixed(0)}`).join(' ');
      return `<polyline points="${points}" fill="none" stroke="${COLOURS[n]}" stroke-width="2"/>${text(WIDTH - 24, y(0) - 38 + 15 * n, name, `text-anchor="end" fill="${COLOURS[n]}"`)}`;
    }),
    '</g>',
  ];
  const entries = Object.entries(panels);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH * entries.length} ${HEIGHT}" font-family="sans-serif" font-size="12">`,
    '<title>The share of tasks with a wanted line in view, by tokens read</title>',
    '<rect width="100%" height="100%" fill="white"/>',
    ...entries.flatMap(panel),
    '</svg>\n',
  ].join('\n');
}
