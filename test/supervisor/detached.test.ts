import { expect, onTestFinished, test } from 'vitest';
import { isRunning, scratch } from '../support/scratch.js';
import { connectWrapped, gone } from './support/client.js';

// The wrapper tells its watchdog of each process group that it has seen. This copies those lines to a file.
const NOTE_GROUPS = `
  const { Socket } = require('node:net');
  const { write } = Socket.prototype;
  Socket.prototype.write = function (text, ...rest) {
    if (String(text).startsWith('groups=')) require('node:fs').appendFileSync('groups', text);
    return write.call(this, text, ...rest);
  };`;

test('a detached child that a call has just started ends when its server crashes', async () => {
  const box = scratch();
  // With the clock stopped, only traffic can make a scan due.
  const preload = box.write('note.cjs', `${NOTE_GROUPS}; process.uptime = () => 1;`);
  const client = await connectWrapped(box, { env: { NODE_OPTIONS: `${box.env.NODE_OPTIONS ?? ''} -r "${preload}"` } });
  const children = [];
  onTestFinished(() => children.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
  for (const _ of [1, 2]) {
    children.push(Number(await client.call('child', { detached: true })));
    await expect.poll(() => box.read('groups').match(/\d+/g).map(Number)).toContain(children.at(-1));
  }
  await client.call('crash');
  await gone(...children);
});
