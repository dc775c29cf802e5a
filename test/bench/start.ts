// How soon the first frame, the status line and the hook's answer appear, with an agent and five wrapped servers running.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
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
  const [session] = readdirSync(box.path('~/.claude/sessions')).filter((name) => name.endsWith('.json'));
  const { sessionId } = JSON.parse(box.read(`~/.claude/sessions/${session}`));
  const input = JSON.stringify({ session_id: sessionId, hook_event_name: 'PostToolBatch' });
  const hook = await compare(31, (side) =>
    timed(async () => {
      const child = box.start(process.execPath, [CLI, side === 'ours' ? 'hook' : 'status']);
      child.stdin.end(side === 'ours' ? input : undefined);
      const [warning] = await Promise.all([text(child.stderr), text(child.stdout), once(child, 'close')]);
      if (warning) throw new Error(warning);
    }),
  );
  return [
    { what: 'first frame, beside the Ink app', unit: 'ms', ...frame, target: 1.6 },
    { what: '`status`, beside `node -e 0`', unit: 'ms', ...status, target: 5 },
    { what: '`hook`, beside `status`', unit: 'ms', ...hook, target: 1.05 },
  ];
}
