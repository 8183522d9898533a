// Draws the speeds of the `peers` suite as an SVG that reads on a light and on a dark page.
const COLOURS = { Catena: '#0b7285', DuckDB: '#868e96', Polars: '#868e96', qsv: '#868e96', 'csv-parse': '#868e96' };
const [WIDTH, BARS_AT, BARS_WIDTH, ROW, GAP, TOP] = [720, 200, 460, 16, 14, 44];

export function chartOf(results) {
  const fastest = Math.max(...Object.values(results).map(({ Catena }) => Catena.speed));
  const text = (x, y, content, more = '') => `<text x="${x}" y="${y}"${more}>${content}</text>`;
  const shapes = [text(16, 26, 'Input MB per CPU-second, on one core', ' font-size="14" font-weight="bold"')];
  let y = TOP;
  for (const [workload, contenders] of Object.entries(results)) {
    shapes.push(text(16, y + 11, workload, ' font-weight="bold"'));
    for (const [name, { speed }] of Object.entries(contenders).filter(([contender]) => contender in COLOURS)) {
      const width = Math.round((speed / fastest) * BARS_WIDTH);
      shapes.push(
        text(BARS_AT - 8, y + 11, name, ' text-anchor="end"'),
        `<rect x="${BARS_AT}" y="${y}" width="${width}" height="${ROW - 3}" fill="${COLOURS[name]}"/>`,
        text(BARS_AT + width + 6, y + 11, Math.round(speed)),
      );
      y += ROW;
    }
    y += GAP;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y}" width="${WIDTH}" font-family="sans-serif" font-size="12" fill="#212529">`,
    '<title>Catena and its peers on six workloads</title>',
    `<rect width="${WIDTH}" height="${y}" rx="6" fill="#fff"/>`,
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
