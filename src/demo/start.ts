import { spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { Host } from '../model/host.js';
import type { Installation } from '../repair/launcher.js';
import { writeDemoHome } from './home.js';
import { writeYesterdaysLogs } from './yesterday.js';

type Demo = {
  readonly host: Host;
  /** Starts the script of crashes. Until then the servers are healthy. Later calls do nothing. */
  readonly startCrashes: () => void;
  /** Resolves once the scripted agent has made each of its servers crash. */
  readonly scriptFinished: Promise<unknown>;
  /** Ends every process and removes the home. */
  readonly end: () => Promise<void>;
};

export function startDemo(realHost: Host, { node, cli }: Installation): Demo {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'mcptether-demo-')));
  const cwd = writeDemoHome(home, cli);
  const env = { HOME: home, PATH: [join(home, 'bin'), dirname(node), '/usr/bin', '/bin'].join(delimiter) };
  const host = { ...realHost, name: 'demo', home, cwd, env, root: home };
  writeYesterdaysLogs(host);
  // In a group of its own, so that it outlives a Ctrl-C long enough to clean up.
  const agent = spawn(node, [join(dirname(cli), 'demo-agent.js'), home], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const ended = new Promise((resolve) => agent.on('exit', resolve).on('error', resolve));
  agent.stdin.on('error', () => undefined);
  let hasStarted = false;
  return {
    host,
    startCrashes: () => {
      if (!hasStarted) agent.stdin.write('start\n');
      hasStarted = true;
    },
    scriptFinished: Promise.race([ended, new Promise((resolve) => agent.stdout.once('data', resolve))]),
    end: async () => {
      agent.stdin.end();
      await ended;
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
