// The tools that we show as hidden from a headless agent, against the calls that Claude Code refuses.
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { direct, watching } from '../support/set-up.js';
import { headlessClaude } from './support/claude.js';

const TOOLS = ['exact', 'get_glob', 'by_settings', 'any_server', 'other'];
const RULES = ['--allowedTools', 'Read,mcp__hub__exact', 'mcp__hub__get_*', 'mcp__*__any_server'];

test.each([
  [RULES, ['any_server', 'other']],
  [[...RULES, '--permission-mode', 'bypassPermissions'], []],
])('claude -p %j refuses %j', async (args, expected) => {
  const box = scratch();
  box.write('~/.claude/settings.json', { permissions: { allow: ['mcp__hub__by_settings'] } });
  // Servers that `headlessClaude` knows of are allowed whole.
  const config = box.write('servers.json', { mcpServers: { hub: direct('hub', { TOOLS: TOOLS.join(',') }) } });
  const claude = await headlessClaude(box, { args: ['--mcp-config', config, ...args], env: { IS_SANDBOX: '1' } });
  await claude.offered('mcp__hub__exact');
  const refused = [];
  for (const tool of TOOLS) if ((await claude.call(`mcp__hub__${tool}`)).isError) refused.push(tool);
  expect(refused).toEqual(expected);
  const live = await watching(box);
  await expect.poll(() => live.server('hub')?.tools?.hidden.map(({ name }) => name)).toEqual(expected);
});
