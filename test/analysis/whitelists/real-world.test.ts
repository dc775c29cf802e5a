// Whitelists as projects keep them: spread over modules, by role, in workflows and in front matter.
import { expect, test } from 'vitest';
import { addTools } from '../../../src/analysis/whitelists/add-tools.js';
import { readList } from '../../../src/analysis/whitelists/read-list.js';
import { parseReference } from '../../../src/analysis/whitelists/reference.js';
import { scratch } from '../../support/scratch.js';

const MODULES = {
  'hub/__init__.py': 'from .core import CORE as BASE',
  'hub/core.py': 'CORE = {"a"}',
  'hub/comms.py': '__all__ = ["COMMS"]\nCOMMS = frozenset({"b"})\nCORE = {"private"}',
  'hub/plugin.py': 'from .core import CORE\nCORE.add("b")',
  'hub/late.py': 'from .core import CORE\ndef load():\n  CORE.add("b")',
  'hub/circle.py': 'from .t import T as U\nV = U | {"a"}',
  'lists/core.ts':
    "export const CORE = ['a'] as const;\nconst hidden = ['b'];\nexport { hidden as COMMS };\nexport default ['b'];",
  'lists/index.ts': "export * from './core.js';\nexport { CORE as BASE } from './core';",
  'lists/old.cjs': "module.exports = { CORE: ['a'] };",
  'lists/more.json': { names: ['b'] },
};

function project(reference, content) {
  const box = scratch();
  for (const [file, text] of Object.entries(MODULES)) box.write(file, text);
  box.write(reference.split('#')[0], content);
  return { box, reference: parseReference(reference, box.project, box.home) };
}

test.each([
  ['hub/t.py#T', 'from .core import CORE\nfrom hub.comms import COMMS as C\nT = CORE | C'],
  ['hub/t.py#T', 'from . import core, comms\nT = core.CORE | comms.COMMS'],
  ['t.py#T', 'import hub.core, hub.comms as c\nT = hub.core.CORE | c.COMMS'],
  ['t.py#T', 'from hub import BASE\nfrom hub.core import *\nfrom hub.comms import *\nT = BASE | CORE | COMMS'],
  ['t.py#CORE', 'from hub.core import CORE\nimport hub.plugin'],
  ['t.ts#T', "import { BASE, COMMS as C } from './lists/index.js';\nexport const T = [...BASE, ...C];"],
  ['t.ts#T', "import * as all from './lists';\nimport rest from './lists/core';\nconst T = [...all.CORE, ...rest];"],
  [
    't.js#T',
    "const { CORE } = require('./lists/old.cjs');\nconst T = [...CORE, ...require('./lists/more.json').names];",
  ],
  ['roles.json#*', { version: 1, cto: ['a'], marketing: { tools: ['a', 'b'] } }],
  ['roles.py#ROLES.*', 'ROLES = {"cto": {"a"}, "marketing": {"b"}}'],
  [
    'ci.yml#jobs.x.steps.1.with.allowed_tools',
    'jobs:\n x:\n  steps:\n  - run: ls\n  - with:\n     allowed_tools: "a, b"',
  ],
  ['ci.yml#steps.*.args', 'steps:\n- run: ls\n- args: |\n    --max-turns 3\n    --allowedTools "a,b"\n    --model m'],
  ['agent.md', '---\r\nname: x\r\ndescription: Use it: often\r\ntools: a, b\r\n---\r\nRead.'],
  ['agent.md#allowed-tools', '---\nallowed-tools:\n  - a\n  - b\n---\n'],
])('%s is read from %j', async (name, content) => {
  expect(await readList(project(name, content).reference)).toMatchObject({ list: { all: ['a', 'b'] } });
});

test.each([
  ['t.py#T', 'from hub.core import CORE\nimport hub.late\nT = CORE', 'hub/late.py', 3, 'changed'],
  ['t.py#T', '\nfrom hub.core import GONE\nT = GONE', undefined, 2, 'has no constant GONE'],
  ['hub/t.py#T', 'from .circle import V\nT = V | {"b"}', undefined, undefined, 'circular'],
  ['agent.md', '---\nname: x\n---\n', undefined, undefined, 'no tools'],
  ['ci.yml#tools', 'tools: a,${{ inputs.more }}', undefined, 1, 'variable'],
])('%s is refused in %j', async (name, content, file, line, message) => {
  const { box, reference } = project(name, content);
  expect(await readList(reference)).toMatchObject({
    file: file && box.path(file),
    line,
    message: expect.stringContaining(message),
  });
});

test("an untrusted project's list imports nothing from outside it", async () => {
  const { box, reference } = project('t.ts#T', "export { T } from '../outside.js';");
  box.write('~/outside.ts', "export const T = ['a'];");
  expect((await readList(reference)).kind).toBe('read');
  expect((await readList({ ...reference, confinedTo: box.project })).kind).toBe('failed');
});

test.each([
  ['CORE | {"b"}', { text: expect.stringContaining('CORE | {"b", "c"}') }],
  ['CORE | COMMS', { reason: expect.stringContaining('(in core.py, comms.py)') }],
  ['CORE', { reason: expect.stringContaining('(in core.py)') }],
])('adding to %s edits only the named file', async (value, result) => {
  const text = `from .core import CORE\nfrom .comms import COMMS\nT = ${value}\n`;
  expect(await addTools(text, project('hub/t.py#T', text).reference, 'hub', ['c'], () => [])).toMatchObject(result);
});
