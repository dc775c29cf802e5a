import { expect, test } from 'vitest';
import { readServerSource } from '../../../src/analysis/registrations/server-source.js';
import { findOwnFilter } from '../../../src/monitor/tools/own-filter.js';
import { launchOf } from '../../probe/servers.js';
import { scratch } from '../../support/scratch.js';

const HEAD = 'from fastmcp import FastMCP\nmcp = FastMCP("hub")\n@mcp.tool()\ndef a(): pass\n';
const python = (code, others) => ({ 'server.py': HEAD + code, ...others });
const script = (code, others) => ({
  'server.ts': `const server = new McpServer({});\nserver.tool('a', f);\n${code}`,
  ...others,
});

/** What a server with this source has stripped, if it lists only `a`. */
async function stripped(files) {
  const box = scratch();
  const [entry] = Object.entries(files).map(([file, text]) => box.write(file, text));
  const launch = launchOf(box, entry.endsWith('.py') ? 'python3' : 'node', [entry]);
  const source = await readServerSource(launch, [], { lists: [{ file: entry }], isKnownToFilter: false });
  const { missing, doubt } = findOwnFilter(
    source,
    { listed: new Set(['a']), isAllAllowed: true, hasAuditEnv: false },
    String,
  );
  return doubt ?? missing.map(({ name }) => name).join(' ');
}

test.each([
  [
    'b c d e',
    python(
      '@mcp.tool\nasync def b(): pass\n@mcp.tool(name="c")\ndef x(): pass\n@mcp.tool("d")\ndef y(): pass\nE = "e"\nmcp.add_tool(y, name=E)',
    ),
  ],
  [
    'b c',
    python('from more import b, c as d\nfor f in (b, d):\n  mcp.tool()(f)', {
      'more.py': 'def b(): pass\ndef c(): pass',
    }),
  ],
  [
    'b',
    python(
      'def f(): pass\nT = {"b": f}\nfor name, fn in T.items():\n  if name in KEPT:\n    mcp.add_tool(fn, name=name)',
    ),
  ],
  [
    'b',
    python('import more\nmore.register(mcp)', {
      'more.py': 'def register(app):\n  def b(): pass\n  app.add_tool(Tool.from_function(b))',
    }),
  ],
  ['b', python('def kept(fn):\n  if fn.__name__ in KEPT:\n    mcp.tool()(fn)\n@kept\ndef b(): pass')],
  [
    'git_b',
    python('from git import sub\nmcp.mount(sub, prefix="git")', {
      'git.py': 'sub = FastMCP("git")\n@sub.tool\ndef b(): pass',
    }),
  ],
  ['', python('if os.environ.get("DEBUG"):\n  @mcp.tool()\n  def b(): pass\n# @mcp.tool()\n# def c(): pass')],
  ['', python('admin = FastMCP("admin")\n@admin.tool()\ndef b(): pass\ndef unused():\n  mcp.add_tool(f, name="c")')],
  [
    'b',
    script("import { add } from './more.js';\nadd(server);", {
      'more.ts': "export function add(s: McpServer) { s.registerTool('b', {}, f); }",
    }),
  ],
  ['b c', script("const add = (name: string) => { if (KEPT.has(name)) server.tool(name, f); };\nadd('b');\nadd('c');")],
  [
    'b c',
    script(
      "const T = [{ name: 'b', run() {} }];\nfor (const { name } of T) server.tool(name, f);\n['c'].forEach((n) => server.tool(n, f));",
    ),
  ],
])('%j is stripped from %j', async (names, files) => {
  expect(await stripped(files)).toBe(names);
});

test.each([
  [python('for name in load():\n  mcp.add_tool(f, name=name)'), 'server.py:6 registers a tool whose name is computed'],
  [python('@mcp.tool(**options)\ndef b(): pass'), 'server.py:5 registers'],
  [script('server.registerTool(nameOf(x), {}, f);'), 'server.ts:3 registers'],
  [{ 'server.py': 'serve(load_plugins())' }, 'does not show where it registers 1 tool'],
])('%j leaves a doubt', async (files, doubt) => {
  expect(await stripped(files)).toContain(doubt);
});
