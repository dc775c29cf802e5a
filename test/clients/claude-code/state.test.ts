// What Claude Code keeps beside its servers: session records and subagents.
import { expect, test } from 'vitest';
import { readSessions } from '../../../src/clients/claude-code/sessions.js';
import { Files } from '../../../src/files/files.js';
import { scratch } from '../../support/scratch.js';
import { register } from '../../support/set-up.js';
import { look } from '../support/look.js';

test('a session record needs a pid and a folder, and survives other fields of an unexpected type', () => {
  const box = scratch();
  box.write('~/.claude/sessions/1.json', { pid: 1, cwd: '/a', procStart: 55, sessionId: 's', entrypoint: 'cli' });
  box.write('~/.claude/sessions/2.json', { pid: 2, cwd: '/b', procStart: null, sessionId: 7, entrypoint: {} });
  box.write('~/.claude/sessions/3.json', { pid: '3', cwd: '/c' });
  box.write('~/.claude/sessions/4.json', { pid: 4, cwd: '/d', entrypoint: 'sdk-cli' });
  expect(readSessions(box.host, new Files())).toMatchObject([
    { pid: 1, project: '/a', startKey: '55', session: 's', mode: 'interactive' },
    { pid: 2, project: '/b', mode: 'unknown', startKey: undefined, session: undefined },
    { pid: 4, project: '/d', mode: 'headless' },
  ]);
});

test("a session that runs as a subagent gets only that subagent's tools", () => {
  const box = scratch();
  register(box, { user: { hub: { command: 'a' } } });
  box.write('.claude/agents/reader.md', '---\ndescription: Use when: reading\ntools: [mcp__hub__read]\n---\n');
  const found = look(box, { client: 'claude-code', argv: ['claude', '--agent', 'reader'] });
  expect(found.reaching('hub', ['read', 'write'])).toEqual(['read']);
});
