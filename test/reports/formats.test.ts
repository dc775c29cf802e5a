import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { githubReport } from '../../src/reports/github.js';
import { junitReport } from '../../src/reports/junit.js';
import { scratch } from '../support/scratch.js';
import { direct, register } from '../support/set-up.js';
import { finding, names, server, snapshot } from '../support/snapshots.js';

/** Every element in order, with its attributes and text. The parser throws on anything that is not well-formed. */
function parseXml(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, ...attributes, text: '' }));
  parser.on('text', (text) => elements.length > 0 && (elements.at(-1).text += text));
  parser.write(xml).close();
  return (tag) => elements.filter((element) => element.tag === tag);
}

function brokenProject(folder = '.') {
  const box = scratch();
  box.write(`${folder}/.mcp.json`, { mcpServers: { docs: direct('docs'), 'a,b:<&>': { command: 'no-such-100%' } } });
  return box;
}

test.each([
  ['<a b="c">&amp;\'', '<a b="c">&amp;\''],
  [']]><!-- --><?x?>', ']]><!-- --><?x?>'],
  ['\0\x1b\x0b', '\ufffd\ufffd\ufffd'],
  ['\ufffe\uffff', '\ufffd\ufffd'],
  ['\ud83d lone \ude00', '\ufffd lone \ufffd'],
  ['😀 名前', '😀 名前'],
  ['', ''],
])('JUnit is well-formed for the name %j', (name, read) => {
  const findings = [
    finding(name, 'tool-not-whitelisted', { message: `${name}.`, fix: name, tools: [name, 'x'], file: `/${name}` }),
    finding(name, 'orphan', { message: name }),
  ];
  const all = parseXml(junitReport(snapshot({ servers: [server(name)], findings })).join('\n'));
  expect([all('testsuite')[1].name, all('failure')[0].message]).toEqual([read, `${read}.`]);
});

test('JUnit fails a step with an error, skips one that was not judged, and counts both', async () => {
  const { code, stdout } = await brokenProject().mcptether(['check', '--trust-project', '--format', 'junit']);
  const all = parseXml(stdout);
  expect([code, all('failure')]).toMatchObject([
    1,
    [{ type: 'command-not-found', text: expect.stringMatching(/Fix: [^]*\.mcp\.json:\d+/) }],
  ]);
  expect(all('testsuites')).toMatchObject([{ tests: '11', failures: '1', skipped: String(all('skipped').length) }]);
  expect(all('skipped').map(({ message }) => message)).toContain('No whitelist applies.');
});

test('JUnit with no servers has no case that passes', () => {
  expect(parseXml(junitReport(snapshot()).join('\n'))('testsuites')).toMatchObject([{ tests: '1', skipped: '1' }]);
});

test.each([
  ['GITHUB_WORKSPACE', (box) => ({ GITHUB_WORKSPACE: box.project })],
  ['the git root', (box) => void box.write('.git/HEAD', '')],
])('an annotation has its line, and its file relative to %s', async (_, prepare) => {
  const box = brokenProject('apps/x,y');
  const options = { cwd: box.path('apps/x,y'), env: prepare(box) };
  const { code, stdout } = await box.mcptether(['check', '--trust-project', '--format', 'github'], options);
  const line =
    box
      .read('apps/x,y/.mcp.json')
      .split('\n')
      .findIndex((text) => text.includes('a,b')) + 1;
  const [first] = stdout.split('\n');
  expect([code, first.split('::')[1]]).toEqual([
    1,
    `error file=apps/x%2Cy/.mcp.json,line=${line},title=a%2Cb%3A<&>%3A command-not-found`,
  ]);
  expect(first).toMatch(/no-such-100%25.*%0AFix: /);
});

test('a file outside the workspace is named in the message, with every tool, and no name starts a line', () => {
  const name = '\n::add-mask::x';
  const findings = [finding(name, 'tool-not-whitelisted', { tools: names(2) }), finding(null, 'tool-limit')];
  expect(githubReport(snapshot({ servers: [server(name)], findings }), '/home/de')).toEqual([
    '::error title=%0A%3A%3Aadd-mask%3A%3Ax%3A tool-not-whitelisted::Found tool-not-whitelisted.%0ATools: tool_1, tool_2%0AFix: Mend tool-not-whitelisted.%0AIn /home/dev/.claude.json:12',
    '::warning title=tool-limit::Found tool-limit.%0AFix: Mend tool-limit.',
    'mcptether: ✖ 1 error  ▲ 1 warning',
  ]);
});

test('--format json is --json, and two different formats are refused', async () => {
  const box = scratch();
  expect(JSON.parse((await box.mcptether(['check', '--json', '--format', 'json'])).stdout).version).toBe(1);
  expect(await box.mcptether(['check', '--json', '--format', 'junit'])).toMatchObject({ code: 2, stdout: '' });
  expect((await box.mcptether(['check', '--format', 'xml'])).stderr).toContain('text, json, junit, github');
});

test('status --exit-code is 1 with an error finding, and plain status stays 0', async () => {
  const box = scratch();
  const codeOf = async (...args) => (await box.mcptether(['status', ...args])).code;
  register(box, { user: { hub: direct('hub') } });
  expect(await codeOf('--exit-code')).toBe(0);
  register(box, { user: { hub: { command: 'no-such-program' } } });
  expect([await codeOf(), await codeOf('--exit-code'), await codeOf('--exit-code', '--server', 'hub')]).toEqual([
    0, 1, 1,
  ]);
});
