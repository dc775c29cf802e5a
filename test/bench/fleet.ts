// How the time to open a folder of snapshots grows with their number.
import { once } from 'node:events';
import { CLI, scratch } from '../support/scratch.js';
import { crowded } from '../support/snapshots.js';
import { compare, onTerminal, timed } from './measuring.js';

const HOSTS = { ours: 200, baseline: 20 };

export async function measure() {
  const box = scratch();
  for (const [side, amount] of Object.entries(HOSTS)) {
    for (let at = 1; at <= amount; at++)
      box.write(`${side}/host-${at}.json`, { ...crowded(10, 30), host: `host-${at}` });
  }
  const frame = await compare(7, async (side) => {
    let screen;
    const ms = await timed(() =>
      (screen = onTerminal(box, [process.execPath, CLI, '--from', side])).writes(`${HOSTS[side]} hosts`),
    );
    await screen.end();
    return ms;
  });
  const check = await compare(7, (side) =>
    timed(async () => {
      const [code] = await once(
        box.start(process.execPath, [CLI, 'check', '--from', side], { stdio: 'ignore' }),
        'close',
      );
      if (code !== 0) throw new Error(`check exited with ${code}`);
    }),
  );
  return [
    { what: 'first frame with 200 snapshots of 10 servers, beside 20', unit: 'ms', ...frame, target: 10 },
    { what: '`check --from` on 200 snapshots of 10 servers, beside 20', unit: 'ms', ...check, target: 10 },
  ];
}
