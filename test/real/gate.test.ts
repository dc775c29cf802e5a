// The gate against a server on the real Python SDK.
import { expect, test } from 'vitest';
import { kill, scratch } from '../support/scratch.js';
import { check, register } from '../support/set-up.js';
import { names } from '../support/snapshots.js';
import { PYTHON } from './support/claude.js';
import { install, PATIENTLY, startRun, timesTold } from './support/hooked-run.js';
import { openMonitor } from './support/monitor.js';
import { installed, shell } from './support/recipes.js';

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

const PACKAGE = {
  __init__: 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("hub")\n',
  watchdog: `import os, resource, threading, time
def watch():
    while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 2 ** 40:
        time.sleep(5)
    os._exit(1)
def start():
    threading.Thread(target=watch, daemon=True).start()
`,
  __main__: `import os
from . import mcp, watchdog
from .core import CORE
from .comms import COMMS
ESSENTIAL_TOOLS = CORE | COMMS
def apply_minimal_toolset():
    for name in list(mcp._tool_manager._tools):
        if name not in ESSENTIAL_TOOLS:
            mcp.remove_tool(name)
apply_minimal_toolset()
watchdog.start()
try:
    mcp.run()
except BrokenPipeError: pass
`,
};

/** A module that registers `all` and lists `kept`. Each tool answers with the server's pid. */
const toolModule = (list, kept, all) =>
  `import os\nfrom . import mcp\n${list} = set(${JSON.stringify(kept)})\n${all.map((name) => `@mcp.tool(structured_output=False)\ndef ${name}():\n    return str(os.getpid())\n`).join('')}`;

test('one check names all five faults, its advice clears them, and claude -p is told and stopped', {
  timeout: 400_000,
}, async () => {
  const box = scratch();
  const env = installed(box);
  const core = ['search', ...ALL.slice(1, 50)];
  for (const [name, source] of Object.entries(PACKAGE)) box.write(`hub/${name}.py`, source);
  box.write('hub/core.py', toolModule('CORE', core, core));
  box.write('hub/comms.py', toolModule('COMMS', ALL.slice(50, 96), ALL.slice(50)));
  const bare = { command: PYTHON, args: ['-m', 'hub'] };
  box.write('~/.claude/settings.json', { mcpServers: { hub: bare } });
  box.write('.mcp.json', { mcpServers: { hub: bare } });
  const underWrapper = { command: 'mcptether', args: ['wrap', '--name', 'hub', '--', PYTHON, '-m', 'hub'] };
  box.write('~/.claude.json', { mcpServers: { hub: underWrapper } });
  // How long Python takes to start depends on the machine.
  box.write('~/.config/mcptether/config.json', { rules: { 'misses-first-turn': 'off' } });
  const flags = ['--production', '--trust-project', '--whitelist', 'hub/__main__.py#ESSENTIAL_TOOLS'];

  const found = await check(box, flags, { env });
  expect([found.code, found.troubles.toSorted()]).toEqual([
    1,
    [
      'error hard-exit hub',
      'error scope-conflict hub',
      'error supervisor-bypassed hub',
      'error tool-not-whitelisted hub',
      'error unhandled-disconnect hub',
      'error unsupervised hub',
      'warning ignored-location hub',
    ],
  ]);
  const stripped = found.finding('tool-not-whitelisted');
  expect(stripped).toMatchObject({ tools: ALL.slice(96), fix: expect.stringContaining('hub/comms.py') });

  for (const { fix } of found.findings) {
    const command = /mcptether fix.*?(?= moves it|$)/.exec(fix)?.[0];
    if (command) expect([command, await shell(box, `${command} --yes`, env)]).toEqual([command, 0]);
  }
  const replaceLine = ({ file, line }, text) =>
    box.write(
      file,
      box
        .read(file)
        .split('\n')
        .with(line - 1, text)
        .join('\n'),
    );
  box.write('hub/comms.py', toolModule('COMMS', [...ALL.slice(50, 96), ...stripped.tools], ALL.slice(50)));
  replaceLine(found.finding('unhandled-disconnect'), /`(except.*)`/.exec(found.finding('unhandled-disconnect').fix)[1]);
  replaceLine(found.finding('hard-exit'), '');
  const limit = /remove the exit.* wrap (--max-rss) (\w+)/.exec(found.finding('hard-exit').fix).slice(1);
  box.write('.mcp.json', box.read('.mcp.json').replace('"wrap",', `"wrap", "${limit.join('", "')}",`));
  const repaired = await check(box, [...flags, '--drill'], { env });
  expect([repaired.code, repaired.findings, repaired.server('hub').tools.offered.length]).toEqual([0, [], 113]);

  await install(box, '--stop');
  const { call, result, pid } = await startRun(box, undefined, env);
  box.write('hub/__init__.py', 'import a_module_that_is_gone\n');
  await kill(pid);
  let told = 0;
  await expect
    .poll(async () => {
      const request = await call();
      if (request) told = timesTold(request, 'Do not retry them');
      return request;
    }, PATIENTLY)
    .toBeUndefined();
  expect([told, (await result).terminal_reason]).toEqual([1, 'hook_stopped']);
});
