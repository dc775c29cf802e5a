import { expect, test } from 'vitest';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { register, watching, wrapped } from '../support/set-up.js';

test('a failed start is told from stderr when Claude Code has blanked out words of the error', async () => {
  const box = scratch();
  register(box, { user: { port: wrapped('port') } });
  const agent = startAgent(box);
  const stderr = 'Error: listen EADDRINUSE: address already in use 127.0.0.1:4533';
  agent.log('port', 'Starting connection with timeout of 30000ms');
  agent.log('port', `Server stderr: ${stderr}`, 'error');
  agent.log(
    'port',
    'Connection failed (-32603): MCP server "[redacted]" could not start ([redacted] or lock held by another instance (exit code 1): Error: listen EADDRINUSE: address already in use 127.0.0.1:[redacted]).',
    'error',
  );
  const live = await watching(box, { probing: 'never' });
  await live.reaches('port', 'failed');
  const why = `port or lock held by another instance (${stderr})`;
  expect(live.finding('disconnected').message).toContain(why);
  expect(live.finding('disconnected').fix).toContain('lsof -i :4533');
  expect(live.events('connect-failed').map(({ message }) => message)).toEqual([why]);
});
