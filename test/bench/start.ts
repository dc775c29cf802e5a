// How soon the first frame and the status line appear, with an agent and five wrapped servers running.
import { once } from 'node:events';
import { CLI, scratch } from '../support/scratch.js';
import { wrapped } from '../support/set-up.js';
import { compare, connectedAgent, numbered, onTerminal, timed } from './measuring.js';

export async function measure({ inkApp }) {
  const box = scratch();
  await connectedAgent(box, numbered(5, wrapped));
  const frame = await compare(21, async (side) => {
    let screen;
    const ms = await timed(() =>
      (screen = onTerminal(box, [process.execPath, side === 'ours' ? CLI : inkApp])).writes('server-4'),
    );
    await screen.end();
    return ms;
  });
  const status = await compare(31, (side) =>
    timed(() =>
      once(box.start(process.execPath, side === 'ours' ? [CLI, 'status'] : ['-e', '0'], { stdio: 'ignore' }), 'close'),
    ),
  );
  return [
    { what: 'first frame, beside the Ink app', unit: 'ms', ...frame, target: 1.6 },
    { what: '`status`, beside `node -e 0`', unit: 'ms', ...status, target: 5 },
  ];
}
