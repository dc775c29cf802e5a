// The whitelist gate against a server on the real Python SDK.
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { check, register } from '../support/set-up.js';
import { names } from '../support/snapshots.js';
import { PYTHON } from './support/claude.js';
import { openMonitor } from './support/monitor.js';

const ALL = names(113);
const launcher = (kept, strips) => `from mcp.server.fastmcp import FastMCP

ESSENTIAL_TOOLS = {${kept.map((name) => `"${name}"`).join(', ')}}
server = FastMCP("hub")
for name in ${JSON.stringify(ALL)}:
    if ${strips ? 'name in ESSENTIAL_TOOLS' : 'True'}:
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
  const flags = ['--whitelist', 'launcher.py#ESSENTIAL_TOOLS'];

  const found = await check(box, flags);
  expect([found.code, found.finding('tool-not-whitelisted').tools]).toEqual([1, ALL.slice(96)]);
  const monitor = openMonitor(box, flags);
  await monitor.shows(/hub +96\/113 /);

  box.write('launcher.py', launcher(ALL, strips));
  await monitor.shows(/hub +113\/113 /);
  expect((await check(box, flags)).code).toBe(0);
});

test('a package that removes 17 of its 113 tools, by a list spread over modules, fails with no settings', async () => {
  const box = scratch();
  const tools = (some) => some.map((name) => `@mcp.tool()\ndef ${name}() -> str:\n    return ""\n`).join('');
  box.write('hub/__init__.py', 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("hub")\n');
  box.write(
    'hub/core.py',
    `from . import mcp\nCORE = set(${JSON.stringify(ALL.slice(0, 50))})\n${tools(ALL.slice(0, 50))}`,
  );
  box.write(
    'hub/comms.py',
    `from hub import mcp\nCOMMS = set(${JSON.stringify(ALL.slice(50, 96))})\n${tools(ALL.slice(50))}`,
  );
  box.write(
    'hub/__main__.py',
    `from . import mcp
from .core import CORE
from .comms import COMMS
ESSENTIAL_TOOLS = CORE | COMMS
for name in list(mcp._tool_manager._tools):
    if name not in ESSENTIAL_TOOLS:
        mcp.remove_tool(name)
mcp.run()
`,
  );
  register(box, { user: { hub: { command: PYTHON, args: ['-m', 'hub'] } } });
  const found = await check(box, ['--whitelist', 'hub/__main__.py#ESSENTIAL_TOOLS']);
  expect(found.troubles).toEqual(['error tool-not-whitelisted hub']);
  expect(found.finding('tool-not-whitelisted')).toMatchObject({
    tools: ALL.slice(96),
    fix: expect.stringContaining('hub/comms.py'),
  });
});
