// The whitelist gate against a server on the real Python SDK.
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { check, register } from '../support/set-up.js';
import { names } from '../support/snapshots.js';
import { PYTHON } from './support/claude.js';
import { openMonitor } from './support/monitor.js';

const ALL = names(113);
const launcher = (kept, strips) => `import os
from mcp.server.fastmcp import FastMCP

ESSENTIAL_TOOLS = {${kept.map((name) => `"${name}"`).join(', ')}}
server = FastMCP("hub")
for name in ${JSON.stringify(ALL)}:
    if ${strips ? 'name in ESSENTIAL_TOOLS or os.environ.get("ALL_TOOLS")' : 'True'}:
        server.add_tool(lambda: "done", name=name)
server.run()
`;

test.each([
  ['offers them all', false],
  ['strips them itself', true],
])('17 of 113 tools fail the gate until they are added, when the server %s', async (_, strips) => {
  const box = scratch();
  const script = box.write('launcher.py', launcher(ALL.slice(0, 96), strips));
  register(box, { user: { hub: { command: PYTHON, args: [script] } } });
  if (strips) box.write('.mcptether.json', { servers: { hub: { auditEnv: { ALL_TOOLS: '1' } } } });
  const flags = ['--whitelist', 'launcher.py#ESSENTIAL_TOOLS'];

  const found = await check(box, flags);
  expect([found.code, found.finding('tool-not-whitelisted').tools]).toEqual([1, ALL.slice(96)]);
  const monitor = openMonitor(box, flags);
  await monitor.shows(/hub +96\/113 /);

  box.write('launcher.py', launcher(ALL, strips));
  await monitor.shows(/hub +113\/113 /);
  expect((await check(box, flags)).code).toBe(0);
});
