import { Option } from 'commander';
import { describe, expect, test, vi } from 'vitest';
import { COMMANDS } from '../../src/commands/command-list.js';
import { FailureHandler } from '../../src/commands/failure.js';
import { command as monitor } from '../../src/commands/monitor.js';
import { createProgram, run } from '../../src/commands/program.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, register, starts, wrapped } from '../support/set-up.js';

// Every flag that release 0.1.0 took with any command, and what each command does with it.
// H: honoured. R: refused. i: ignored, with a line on stderr.
const MATRIX = `
                       monitor check demo drill status watch restart fix undo hook log tools
  --project=dir        H       H     R    H     H      H     H       H   H    R    H   H
  --client=cursor      H       H     R    H     H      H     H       H   H    R    H   H
  --server=hub         H       H     H    H     H      H     H       H   H    H    H   H
  --from=saved.json    H       H     R    R     H      R     R       R   R    R    R   R
  --read-only          H       i     H    R     i      i     R       R   R    i    i   i
  --no-probe           H       H     H    R     i      H     i       H   i    i    i   H
  --trust-project      H       H     H    H     H      H     H       H   i    i    i   H
  --whitelist=list.txt H       H     i    i     H      H     i       H   i    i    i   H
  --production         H       H     H    H     H      H     i       H   i    i    i   i
  --timeout=5          H       H     H    H     i      H     H       H   i    i    i   H
  --json               H       H     H    H     i      i     i       i   i    i    H   H
  --no-bell            H       i     H    i     i      i     i       i   i    i    i   i
  --on-event=cat       H       i     H    i     i      H     i       i   i    i    i   i
  --on-event-timeout=5 H       i     H    i     i      H     i       i   i    i    i   i`;
const [NAMES, ...ROWS] = MATRIX.trim()
  .split('\n')
  .map((line) => line.trim().split(/ +/));

const commandOf = async (name) =>
  name === 'monitor' ? monitor : (await COMMANDS.find((listed) => listed.name === name).load()).command;

/** Parses in this process, and says what would have run. */
async function parse(name, args) {
  const ran = vi.spyOn(await commandOf(name), 'run').mockResolvedValue(0);
  const said = vi.spyOn(console, 'error').mockImplementation(() => {});
  const refusal = await run(args, new FailureHandler()).catch(({ message }) => message);
  const result = {
    values: ran.mock.calls[0]?.[0],
    args: ran.mock.calls[0]?.[1].args,
    said: said.mock.calls.flat(),
    refusal,
  };
  vi.restoreAllMocks();
  return result;
}

describe.each(NAMES)('%s', (name) => {
  const words = { monitor: [], drill: ['drill', 'hub'] }[name] ?? [name];
  const cells = ROWS.map(([given, ...verdicts]) => [given, verdicts[NAMES.indexOf(name)]]);

  test.each(cells)('%s is %s, before or after the name', async (given, verdict) => {
    const [flag] = given.split('=');
    const { values: without } = await parse(name, words);
    for (const args of [
      [...words, ...given.split('=')],
      [...given.split('='), ...words],
      [given, ...words],
    ]) {
      const { values, said, refusal } = await parse(name, args);
      const effect = values && (JSON.stringify(values) === JSON.stringify(without) ? 'none' : 'passed on');
      expect({ effect, said, refusal }).toEqual(
        {
          H: { effect: 'passed on', said: [] },
          R: { said: [], refusal: `${flag} cannot be used with ${name}. Nothing was done.` },
          i: { effect: 'none', said: [`mcptether: ${flag} has no effect on ${name}.`] },
        }[verdict],
      );
    }
  });

  test('its help shows the flags that it honours, and no other', async () => {
    const program = await createProgram([name], new FailureHandler());
    const help = (program.commands.find((one) => one.name() === name) ?? program).helpInformation();
    const shown = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
    const declared = Object.entries((await commandOf(name)).flags).map(([key, { usage }]) => [key, new Option(usage)]);
    expect(shown).toEqual([...declared.map(([, { long }]) => long), '--version', '--help']);
    expect(declared.map(([, option]) => option.attributeName())).toEqual(declared.map(([key]) => key));
  });
});

test('a value that is also the name of a command stays a value, and repeats on both sides add up', async () => {
  const { values, args } = await parse('fix', ['--server', 'check', 'fix', 'undo', '--server', 'fix']);
  expect([values.server, args]).toEqual([['check', 'fix'], ['undo']]);
});

test.each([
  ['fix --read-only --from s.json --wrap --yes', '--from, --read-only cannot be used with fix'],
  ['--read-only fix --wrap --yes', '--read-only cannot be used with fix'],
  ['drill hub --no-probe', '--no-probe cannot be used with drill'],
  ['check --from s.json --server other', '--server cannot be used with --from'],
  ['--project . --client cursor --from s.json', '--project, --client cannot be used with --from'],
  ['check --from s.json --production --baseline s.json', '--production, --baseline cannot be used with --from'],
  ['--keep user fix --yes', "unknown option '--keep'"],
  ['--yes fix --wrap', "unknown option '--yes'"],
  ['check --wrap', "unknown option '--wrap'"],
  ['fix --wrap --unwrap --yes', 'cannot be used with'],
  ['fix --keep everywhere --yes', 'local, project, user'],
  ['--project . wrap --name hub -- true', 'wrap must come first'],
])('%s exits 2, with nothing changed or started', async (line, words) => {
  const box = scratch();
  register(box, { user: { hub: direct('hub', { MARK: box.path('starts') }) } });
  const before = box.read('~/.claude.json');
  expect(await box.mcptether(line.split(' '))).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(words) });
  expect([box.read('~/.claude.json'), starts(box)]).toEqual([before, []]);
});

test('an ignored flag costs one line on stderr, and changes neither the output nor the exit code', async () => {
  const box = scratch();
  register(box, { user: { hub: direct('hub') } });
  box.write('s.json', (await check(box, ['--no-probe'])).stdout);
  for (const [args, ignored, line] of [
    [['status'], ['--json', '--no-bell'], '--json, --no-bell have no effect on status.'],
    [['--from', 's.json'], ['--on-event', 'cat'], '--on-event has no effect without the live screen.'],
    [
      ['check', '--from', 's.json'],
      ['--timeout', '3'],
      '--timeout has no effect with --from, which shows a snapshot as it was saved.',
    ],
  ]) {
    const plain = await box.mcptether(args);
    expect(await box.mcptether([...ignored, ...args])).toEqual({ ...plain, stderr: `mcptether: ${line}\n` });
  }
});

test.each([['--server other'], ['--client cursor'], ['--project ..']])(
  'fix %s leaves the other entries alone',
  async (flag) => {
    const box = scratch();
    register(box, {
      user: flag.startsWith('--server') ? { other: direct('other') } : {},
      local: { hub: direct('hub') },
    });
    const entry = () => JSON.parse(box.read('~/.claude.json')).projects[box.project].mcpServers.hub;
    await box.mcptether([...flag.split(' '), 'fix', '--wrap', '--yes']);
    expect(entry()).toEqual(direct('hub'));
    await box.mcptether(['fix', '--wrap', '--yes']);
    expect(entry().args).toContain('wrap');
  },
);

test('restart --all leaves alone what --project, --client or --server leaves out', async () => {
  const box = scratch();
  box.write('~/other/README', '');
  register(box, { user: { hub: wrapped('hub'), idle: wrapped('idle') } });
  const agent = startAgent(box);
  await agent.connect('hub', wrapped('hub'));
  const pid = await agent.call('hub');
  for (const flag of ['--project ../other', '--client cursor', '--server idle', '--read-only']) {
    await box.mcptether(['restart', '--all', '--yes', ...flag.split(' ')]);
    expect([flag, await agent.call('hub')]).toEqual([flag, pid]);
  }
  await box.mcptether(['restart', '--all', '--yes']);
  expect(await agent.call('hub')).not.toBe(pid);
});

test.each(['help fix', '--project . help fix', '--json fix -h'])("%s shows that command's help", async (line) => {
  expect(await scratch().mcptether(line.split(' '))).toEqual({
    code: 0,
    stdout: expect.stringContaining('--unwrap'),
    stderr: '',
  });
});
