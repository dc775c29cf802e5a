// The manual says what the code does. Its pictures of the screen are checked in test/ui.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BLOCK_NAMES, fillBlocks, withoutPadding } from '../../scripts/docs/blocks.mjs';
import { listCommands } from '../../scripts/docs/commands.mjs';
import { PAGES, ROOT } from '../../scripts/docs/pages.mjs';
import { settingsSchema } from '../../src/files/settings/schema.js';
import { CAUSES } from '../../src/model/cause.js';
import { CLIENT_IDS } from '../../src/model/client.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const FENCED = /^ *```(\w*)\n([^]*?)^ *```$/gm;
const prose = (text) => text.replace(FENCED, '');
const commands = await listCommands();

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (page) =>
  [...prose(read(page)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page, text) =>
  [...prose(text).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([link, path, anchor]) => ({
    link,
    anchor,
    target: path ? join(dirname(page), path) : page,
  }));

const brokenLinks = (page, text) =>
  linksOf(page, text)
    .filter(({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)))
    .map(({ link }) => link);

/** What a page tells the reader to type: `mcptether …` in a script or in backquotes, and `fix --wrap` for short. */
function commandLines(text) {
  const scripts = [...text.matchAll(FENCED)].filter(([, language]) =>
    /^(?:sh|yaml|ini|tmux|dockerfile)$/.test(language),
  );
  const spans = [...prose(text).matchAll(/`([^`]+)`/g)].map(([, span]) =>
    commands.some(({ title }) => `mcptether ${span}`.startsWith(`${title} -`) && !span.startsWith('-'))
      ? `mcptether ${span}`
      : span,
  );
  return [...scripts.map(([, , script]) => script.replaceAll('\\\n', '')), ...spans].flatMap(
    (script) => script.replace(/(?:^| )#\s.*/gm, '').match(/(?<=^|[ (]|bin\/)mcptether [^\n|&;)>]*/gm) ?? [],
  );
}

/** The words of a line that are no command, or no flag that its command honours. */
function unknownWords(line) {
  const [, ...words] = line.split(/ -- /)[0].trim().split(/ +/);
  const isNamed = /^[a-z]+$/.test(words[0] ?? '');
  const command = commands.find(({ title }) => title === (isNamed ? `mcptether ${words[0]}` : 'mcptether'));
  if (!command) return [words[0]];
  return words.filter(
    (word) => /^--\w/.test(word) && ![...command.names, '--help', '--version'].includes(word.split('=')[0]),
  );
}

// These show what happens to a flag that does not apply.
const WRONG_ON_PURPOSE = ['mcptether status --json', 'mcptether check --wrap'];
const wrongLines = (text) =>
  commandLines(text).filter((line) => unknownWords(line).length > 0 && !WRONG_ON_PURPOSE.includes(line));

describe.each(PAGES)('%s', (page) => {
  test('is up to date: if not, run `npm run docs`', async () => {
    expect(withoutPadding(read(page))).toBe(withoutPadding(await fillBlocks(page, read(page))));
  });

  test('has links that lead somewhere', () => expect(brokenLinks(page, read(page))).toEqual([]));

  test('uses real commands and flags', () => expect(wrongLines(read(page))).toEqual([]));
});

test('those checks catch a stale block, a broken link and a wrong flag', async () => {
  const page = 'docs/reference/rules.md';
  expect(await fillBlocks(page, read(page).replace('wrong entry wins', 'stale'))).toContain('wrong entry wins');
  expect(brokenLinks(page, '[a](#orphan) [b](#orphans) [c](nowhere.md)')).toEqual(['](#orphans)', '](nowhere.md)']);
  const text = '`fix --warp` `fix --wrap`\n```sh\nmcptether chek\nmcptether check --drill -- node --test\n```\n';
  expect(wrongLines(text)).toEqual(['mcptether chek', 'mcptether fix --warp']);
});

test('every generated block is in a page, and every client has its own', () => {
  const has = (name) => (page) => read(page).includes(`<!-- generated: ${name} -->`);
  expect(BLOCK_NAMES.filter((name) => !PAGES.some(has(name)))).toEqual([]);
  const clientPages = CLIENT_IDS.filter((id) => id !== 'other').map((id) => `docs/reference/clients/${id}.md`);
  expect(PAGES.filter(has('client')).toSorted()).toEqual(clientPages.toSorted());
});

test('the index leads to every page', () => {
  const linked = ['docs/README.md', 'docs/reference/clients/README.md'].flatMap((index) => [
    index,
    ...linksOf(index, read(index)).map(({ target }) => target),
  ]);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
});

test('every cause has its remedy', () => {
  expect(CAUSES.filter((cause) => !read('docs/reference/causes.md').includes(`\`${cause}\``))).toEqual([]);
});

test('the examples of settings are valid, and so is a file of the first format', () => {
  const examples = ['settings', 'whitelists'].map(
    (page) => /```json\n([^]*?)```/.exec(read(`docs/reference/${page}.md`))[1],
  );
  for (const example of [...examples, read('test/e2e/stored/settings-1.json')]) {
    expect(settingsSchema.parse(JSON.parse(example))).toEqual(JSON.parse(example));
  }
});
