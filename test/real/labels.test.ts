// The real Claude Code in a real tmux.
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { direct, watching } from '../support/set-up.js';
import { interactiveClaude } from './support/claude.js';

test('an agent is labelled by its tmux window, or by the name of its session', async () => {
  const box = scratch();
  const unnamed = await interactiveClaude(box, { servers: { hub: direct('hub') } });
  const live = await watching(box, { probing: 'never' });
  const labels = () => live.monitor.snapshot().agents.map(({ label }) => label.replace(/^\S+ /, ''));
  await expect.poll(labels).toEqual(['(0:0)']);
  await expect.poll(() => live.monitor.snapshot().agents[0].sessionId).toMatch(/^[\da-f-]{36}$/);

  unnamed.terminal.tmux('rename-window', 'billing');
  await live.monitor.poll();
  expect(labels()).toEqual(['(0:0)']);
  await live.monitor.poll({ thorough: true });
  expect(labels()).toEqual(['(0:billing)']);

  await interactiveClaude(box, { args: ['--name', 'fix-login'] });
  await expect.poll(() => labels().sort()).toEqual(['(0:billing)', '(fix-login)']);
});
