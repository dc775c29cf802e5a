import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/**
 * Starts commands from a parent that exits at once, and resolves to their pids. They stay in the box's process group, and
 * so end with the test. Their stdin is a socket, as an agent gives it, or with `stdin: 'ignore'` /dev/null.
 */
export async function startAdopted(box, commands, { env, stdin = 'pipe' } = {}) {
  const script = `
    const [commands, stdin] = JSON.parse(process.argv[1]);
    const start = ([command, ...args]) => require('child_process').spawn(command, args, { stdio: [stdin, 'ignore', 'ignore'] });
    require('fs').writeSync(1, JSON.stringify(commands.map((words) => start(words).pid)) + '\\n');
    process.exit();`;
  const parent = box.start(process.execPath, ['-e', script, JSON.stringify([commands, stdin])], { env });
  const [[line]] = await Promise.all([once(createInterface({ input: parent.stdout }), 'line'), once(parent, 'exit')]);
  return JSON.parse(line);
}

/** False under a subreaper such as `systemd --user`, which macOS does not have. */
export function hasParentOne(pid) {
  return Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(pid)])) === 1;
}
