import { once } from 'node:events';
import { expect, test } from 'vitest';
import { proposeRepairs } from '../../src/repair/propose.js';
import { ProcessTable } from '../../src/os/process-table.js';
import { isRunning } from '../support/scratch.js';
import { entryOf, INSTALLATION, setUp, textOf } from './support/set-up.js';

/** Starts the words as an agent does, on a pipe, from a parent that then ends. Resolves with their pid. */
async function abandon(box, words) {
  const script = `const [command, ...args] = ${JSON.stringify(words)};
    console.log(String(require('node:child_process').spawn(command, args).pid));
    process.exit();`;
  const agent = box.start(process.execPath, ['-e', script], { env: { LINGER: '1' } });
  const [[pid]] = await Promise.all([once(agent.stdout, 'data'), once(agent, 'exit')]);
  return Number(pid);
}

test('an orphan is shown with its memory, and ended only with --end-orphans; an instance with a parent is not', async () => {
  const box = setUp();
  const words = box.server;
  box.claude({ user: entryOf(words) });
  const orphan = await abandon(box, words);
  const wanted = box.start(words[0], words.slice(1));
  await expect.poll(() => box.problems()).toContain('orphan');

  expect(await box.fix('--yes')).toContain('Add --end-orphans');
  expect(await box.fix('--end-orphans')).toMatch(new RegExp(`orphan ${orphan} of hub \\(1 process, \\d+ MiB\\)`));
  expect(isRunning(orphan)).toBe(true);
  await box.fix('--end-orphans', '--yes');
  expect([isRunning(orphan), isRunning(wanted.pid)]).toEqual([false, true]);
});

test('one that appears after the preview is left running', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  const [shown, later] = [1, 2].map(() => box.start(box.server[0], box.server.slice(1)).pid);
  const table = new ProcessTable(box.host);
  await table.refresh();
  const pids = [shown];
  const readInput = async () => {
    const input = await box.readInput()();
    const orphans = pids.map((pid) => ({
      serverId: input.servers[0].id,
      processes: [table.get(pid)],
      memory: null,
    }));
    return { ...input, orphans };
  };
  const proposal = await proposeRepairs(readInput, box.host, INSTALLATION, { endOrphans: true, asked: 'terminal' });
  expect(proposal.choices).toMatchObject([{ label: 'End 1 orphan', dangerous: true }]);
  pids.push(later);
  expect(textOf(await proposal.choices[0].run())).toContain(`Ended orphan ${shown}`);
  expect([isRunning(shown), isRunning(later)]).toEqual([false, true]);
});
