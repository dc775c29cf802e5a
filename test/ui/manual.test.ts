import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ENTRIES, MARKS, STATES } from '../../src/ui/draw/glyphs.js';
import { KEYS } from '../../src/ui/keys.js';
import { ROOT } from '../support/scratch.js';
import { troubled } from '../support/snapshots.js';
import { drive } from './open.js';

const manual = readFileSync(join(ROOT, 'docs/screen.md'), 'utf8');
const actions = Object.fromEntries(KEYS.map(({ command }) => [command, () => {}]));

test('the manual lists exactly the keys of the key table', () => {
  const listed = /## Keys\n([^]*?)\n## /.exec(manual)[1].match(/^\| `.*/gm);
  const rows = KEYS.map(
    ({ keys, label, help }) => `| ${(label ? [label] : keys).map((key) => `\`${key}\``).join(' ')} | ${help} |`,
  );
  // The table is padded to line up.
  expect(listed.map((row) => row.replace(/ +\|/g, ' |')).toSorted()).toEqual(rows.toSorted());
});

test('the manual lists every glyph', () => {
  for (const signs of [MARKS, ENTRIES, STATES]) {
    expect(manual).toContain(
      Object.values(signs)
        .map(({ glyph, word }) => `\`${glyph}\` ${word}`)
        .join(', '),
    );
  }
});

test("the manual's picture is what the screen draws", () => {
  expect(manual).toContain(drive(troubled(), { columns: 104, rows: 23, actions }).text());
});

test('the help has every key', () => {
  const view = drive(troubled(), { columns: 90, rows: 70, actions });
  view.press('?');
  for (const { help } of KEYS) expect(view.text()).toContain(help);
});

test('no key means two things at once', () => {
  const uses = KEYS.flatMap(({ keys, modes }) => keys.flatMap((key) => modes.map((mode) => `${key} in ${mode}`)));
  expect(uses.filter((use, index) => uses.indexOf(use) !== index)).toEqual([]);
});
