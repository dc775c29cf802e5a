// Draws what `tmux capture-pane -e -p` prints as a PNG, or several screens as a GIF. Needs the DejaVu Sans Mono font.
import { Resvg } from '@resvg/resvg-js';
import xterm from '@xterm/headless';
import gifenc from 'gifenc';

const FONT_SIZE = 15;
const CELL = { width: 9, height: 19 };
const MARGIN = 14;
const SCALE = 2;

/** Black, red, green, yellow, blue, magenta, cyan and white. The bright eight are drawn as these. */
const THEMES = {
  dark: {
    background: '#15181e',
    foreground: '#d8dde6',
    palette: ['#3b4252', '#f2727c', '#8fce7d', '#e9c46f', '#6cb0f5', '#c792ea', '#5cc5d6', '#d8dde6'],
  },
  light: {
    background: '#fcfcfa',
    foreground: '#24292f',
    palette: ['#24292f', '#cf222e', '#1a7f37', '#9a6700', '#0969da', '#8250df', '#137a8c', '#8c959f'],
  },
};

const hex = (channels) => `#${channels.map((value) => Math.round(value).toString(16).padStart(2, '0')).join('')}`;
const channelsOf = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));

function indexed(index, palette) {
  if (index < 16) return palette[index % 8];
  if (index >= 232) return hex([1, 1, 1].map(() => 8 + (index - 232) * 10));
  return hex([36, 6, 1].map((place) => Math.floor((index - 16) / place) % 6).map((level) => level && 55 + level * 40));
}

function coloursOf(cell, { foreground, background, palette }) {
  const colour = (isDefault, isRgb, value, otherwise) => {
    if (isDefault) return otherwise;
    return isRgb ? `#${value.toString(16).padStart(6, '0')}` : indexed(value, palette);
  };
  const pair = [
    colour(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor(), foreground),
    colour(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor(), background),
  ];
  const [ink, paper] = cell.isInverse() ? pair.reverse() : pair;
  const faded = hex(channelsOf(ink).map((value, at) => value * 0.6 + channelsOf(paper)[at] * 0.4));
  return { ink: cell.isDim() ? faded : ink, paper };
}

const rectangle = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

/** A font's box lines stop short of the cell's edge, so they are drawn as terminals draw them: by hand. */
function shapeOf(character, x, y, ink) {
  const [right, bottom] = [x + CELL.width, y + CELL.height];
  const [cx, cy] = [x + CELL.width / 2, y + CELL.height / 2];
  const across = `M${x} ${cy}H${right}`;
  const down = `M${cx} ${y}V${bottom}`;
  const corner = (toX, toY) => `M${toX} ${cy}Q${cx} ${cy} ${cx} ${cy + Math.sign(toY - cy) * 4.5}V${toY}`;
  const strokes = {
    '─': [across, 1],
    '━': [across, 4],
    '╌': [`M${x + 1} ${cy}h2.5m2 0h2.5`, 1],
    '│': [down, 1],
    '┃': [down, 3],
    '├': [`${down}M${cx} ${cy}H${right}`, 1],
    '└': [`M${cx} ${y}V${cy}H${right}`, 1],
    '╭': [corner(right, bottom), 1],
    '╮': [corner(x, bottom), 1],
    '╰': [corner(right, y), 1],
    '╯': [corner(x, y), 1],
  };
  const [path, width] = strokes[character] ?? [];
  if (path) return `<path d="${path}" fill="none" stroke="${ink}" stroke-width="${width}"/>`;
  const height = Math.round((('▁▂▃▄▅▆▇█'.indexOf(character) + 1) * CELL.height) / 8);
  return height > 0 ? rectangle(x, bottom - height, CELL.width, height, ink) : undefined;
}

function glyphOf(cell, x, y, ink) {
  const text = cell.getChars().replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const look = `${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isItalic() ? ' font-style="oblique"' : ''}`;
  return `<text x="${x + (cell.getWidth() * CELL.width) / 2}" y="${y + 14.5}" fill="${ink}"${look}>${text}</text>`;
}

async function render({ text, columns, rows }, colours) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, convertEol: true });
  // The last line's line feed would scroll the first out of sight.
  await new Promise((resolve) => terminal.write(text.replace(/\r?\n$/, ''), resolve));

  const [papers, inks] = [[], []];
  const { active } = terminal.buffer;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const cell = active.getLine(active.baseY + row).getCell(column);
      const [x, y] = [MARGIN + column * CELL.width, MARGIN + row * CELL.height];
      const { ink, paper } = coloursOf(cell, colours);
      if (paper !== colours.background) papers.push(rectangle(x, y, CELL.width, CELL.height, paper));
      if (cell.getChars().trim()) inks.push(shapeOf(cell.getChars(), x, y, ink) ?? glyphOf(cell, x, y, ink));
    }
  }
  terminal.dispose();

  const [width, height] = [columns * CELL.width + 2 * MARGIN, rows * CELL.height + 2 * MARGIN];
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <rect width="${width}" height="${height}" rx="8" fill="${colours.background}"/>${papers.join('')}
    <g font-family="DejaVu Sans Mono" font-size="${FONT_SIZE}" text-anchor="middle">${inks.join('')}</g></svg>`;
  const font = { defaultFontFamily: 'DejaVu Sans Mono' };
  return new Resvg(svg, { font, fitTo: { mode: 'zoom', value: SCALE } }).render();
}

export async function picture(screen, theme) {
  return (await render(screen, THEMES[theme])).asPng();
}

/** The screen with a band of text below it. */
function captioned({ text, columns, rows }, caption) {
  const band = caption.padStart((columns + caption.length) >> 1).padEnd(columns);
  return { text: `${text}\x1b[0m\n\x1b[1;7;34m${band}\x1b[0m`, columns, rows: rows + 2 };
}

/** Shows each frame's `screen` for its `seconds`, above its `caption`, and then starts again. */
export async function animation(frames) {
  const gif = gifenc.GIFEncoder();
  for (const { screen, seconds, caption } of frames) {
    const { pixels, width, height } = await render(captioned(screen, caption), THEMES.dark);
    const rgba = new Uint8Array(pixels);
    const palette = gifenc.quantize(rgba, 256);
    gif.writeFrame(gifenc.applyPalette(rgba, palette), width, height, { palette, delay: seconds * 1000 });
  }
  gif.finish();
  return gif.bytes();
}
