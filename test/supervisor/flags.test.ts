import { expect, test } from 'vitest';
import { parseFlags } from '../../src/supervisor/flags.js';
import { scratch } from '../support/scratch.js';

const parse = (line) => parseFlags(line.split(' '));

test("times and sizes take units, and everything after -- is the server's", () => {
  const line = '--name=hub --hang-timeout 0.5 --call-timeout=2m --max-backoff 50ms --max-rss 1.5G --max-message 8';
  expect(parse(`${line} -- x --help --`).settings).toEqual({
    name: 'hub',
    command: ['x', '--help', '--'],
    hangTimeout: 500,
    callTimeout: 120_000,
    maxBackoff: 50,
    maxRss: 1.5 * 2 ** 30,
    maxMessage: 8 * 2 ** 20,
    startTimeout: 60_000,
    restartWait: 30_000,
  });
});

test.each([
  ['--nmae hub -- x', 'Did you mean --name?'],
  [
    '--name hub --timeout 3 -- x',
    'Did you mean --hang-timeout or --call-timeout or --start-timeout or --idle-timeout?',
  ],
  ['--name hub -y -- x', "The server's own options go after --."],
  ['--name hub npx server', 'wrap --name hub -- npx'],
  ['--name hub --', "the server's command is missing"],
  ['-- x', '--name is missing'],
  ['--name --max-rss 1G -- x', '--name needs a value'],
  ['--name hub --hang-timeout -1 -- x', 'takes a time such as 30, 500ms or 2m, not "-1"'],
  ['--name hub --max-rss 1constructor -- x', 'takes a size'],
  ['--name hub --lazy=false -- x', '--lazy takes no value'],
  ['--name hub --faststart -- x', 'Did you mean --fast-start?'],
  ['--name hub --watch --lazy -- x', '--watch needs a value'],
  ['--name hub --watch src --url https://example.com/mcp', '--watch is for a server that runs here'],
  ['--name hub --max-message 0 -- x', 'at least 1K'],
  ['--name hub --max-message 1G -- x', 'at most 500M'],
])('%s is refused with advice', (line, advice) => {
  expect(parse(line).message).toContain(advice);
});

test('a mistake exits with 2, and help with 0', async () => {
  const { mcptether } = scratch();
  const [wrong, help] = await Promise.all([mcptether(['wrap', '--max-rs', '1']), mcptether(['wrap', '--help'])]);
  expect(wrong).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('Did you mean --max-rss?') });
  expect(help).toEqual({ code: 0, stdout: expect.stringContaining('Examples:'), stderr: '' });
});
