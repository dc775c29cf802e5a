// The invariant of every repair, over generated homes. `SEED` and `RUNS` try others.
import { existsSync, lstatSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repairInputReader } from '../../src/monitor/actions/repair-input.js';
import { Monitor } from '../../src/monitor/monitor.js';
import { proposeRepairs } from '../../src/repair/propose.js';
import { proposeUndo } from '../../src/repair/undo.js';
import { monitorOptions } from '../support/set-up.js';
import { build, CONFIGS, homes, kindOf, NAMES, tablesIn, whatRuns } from './support/homes.js';
import { INSTALLATION, setUp, textOf } from './support/set-up.js';

const commands = fc.record({
  name: fc.constantFrom(undefined, ...NAMES),
  clients: fc.constantFrom([], [], [], ['claude-code'], ['cursor'], ['qwen-code', 'cline'], ['zed', 'kiro']),
  mode: fc.constantFrom({}, { wrap: true }, { wrap: true }, { production: true }, { unwrap: true }),
  keep: fc.constantFrom(undefined, undefined, 'local', 'project', 'user'),
  shared: fc.boolean(),
  asked: fc.constantFrom('yes', 'yes', 'monitor'),
});

/** Says yes, and resolves with the preview of what was done. */
async function confirm(proposal) {
  if (proposal.kind !== 'question') return '';
  expect((await proposal.choices[0].run()).title).toMatch(/^(?:Repaired|Changed|Undone)/);
  return textOf(proposal);
}

async function fix(box, { name, clients, mode, ...options }) {
  const production = mode.production === true;
  const monitor = new Monitor(monitorOptions(box, { followAgents: false, probing: 'never', clients, production }));
  try {
    const readInput = repairInputReader(monitor);
    const serverIds = name && (await readInput()).servers.filter((server) => server.name === name).map(({ id }) => id);
    return await confirm(await proposeRepairs(readInput, box.host, INSTALLATION, { ...options, ...mode, serverIds }));
  } finally {
    await monitor.close();
  }
}

/** Each file's text, whether it is a symbolic link, and which other paths lead to it. */
function stateOf(box) {
  const files = CONFIGS.map(box.path).filter((file) => existsSync(file));
  return files.map((file) => ({
    file,
    text: box.read(file),
    isLink: lstatSync(file).isSymbolicLink(),
    sameAs: files.filter((other) => statSync(other).ino === statSync(file).ino),
  }));
}

const entriesBut = (box, name) =>
  CONFIGS.flatMap((file) => tablesIn(box, file).map((table) => ({ ...table, [name]: undefined })));

function expectNothingLost(before, after, preview) {
  for (const [client, servers] of Object.entries(before)) {
    for (const [name, ran] of Object.entries(servers)) {
      const runs = after[client][name];
      expect(runs, `${client} keeps ${name}`).toBeDefined();
      if (kindOf(runs) !== kindOf(ran)) expect(preview).toMatch(new RegExp(`${name} will run as|takes over`));
      expect(Object.keys(runs.env ?? {})).toEqual(expect.arrayContaining(Object.keys(ran.env ?? {})));
    }
  }
}

/** A line that the user wrote may be past the ban already, in a loop or a wrapper. A repair never writes one. */
function expectBanKept(servers, written, { policy }) {
  const banned = Object.values(servers).filter(
    (one) => policy?.key === 'deniedMcpServers' && kindOf(one) === policy.kind,
  );
  for (const { args } of banned) expect(written.map((one) => one.args)).toContainEqual(args);
}

test('a repair harms no client, a second one changes nothing, and undo restores every byte', async () => {
  let repaired = 0;
  const numRuns = Number(process.env.RUNS ?? 60);
  const property = fc.asyncProperty(homes, commands, async (home, command) => {
    const box = setUp();
    build(box, home);
    const [original, before, bystanders] = [stateOf(box), whatRuns(box, home), entriesBut(box, command.name)];
    const written = CONFIGS.flatMap((file) => tablesIn(box, file).flatMap(Object.values));

    const preview = await fix(box, command);
    const after = whatRuns(box, home);
    expectNothingLost(before, after, preview);
    expectBanKept(after.claude, written, home);
    if (command.name) expect(entriesBut(box, command.name)).toEqual(bystanders);
    const result = stateOf(box);
    expect(result).toMatchObject(original.map(({ file, isLink, sameAs }) => ({ file, isLink, sameAs })));

    // With nothing to repair, the screen goes on to offer each scope to keep.
    await fix(box, { ...command, asked: 'yes' });
    expect(stateOf(box)).toEqual(result);

    await confirm(await proposeUndo(box.host));
    expect(stateOf(box)).toEqual(original);
    if (preview) repaired += 1;
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 11), numRuns, endOnFailure: true });
  expect(repaired).toBeGreaterThan(numRuns / 3);
}, 600_000);
