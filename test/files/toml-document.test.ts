import { expect, test } from 'vitest';
import { parseTomlDocument } from '../../src/files/toml-document.js';

const TEXT = `# [mcp_servers.commented]
notes = """
[mcp_servers.quoted]
"""
seed = 9007199254740993

[mcp_servers.hub.env]
TOKEN = "a = [b"

[ mcp_servers.hub ] # the one
command = 'node'
args = [
  "a]",
  { inner = 1 },
]

[mcp_servers."my.docs"]
env = { A = "1", B = "2" }

[mcp_servers]
inline = { command = "x" }
dotted.command = "y"
`;

test.each([
  ['LF', TEXT],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
])('finds the line of a key however it is written, with %s', (_, text) => {
  const { fault, lineOf } = parseTomlDocument(text);
  const lines = ['hub', 'my.docs', 'inline', 'dotted', 'commented', 'quoted'].map((name) =>
    lineOf(['mcp_servers', name]),
  );
  expect(fault).toBeUndefined();
  expect(lines).toEqual([10, 17, 21, 22, undefined, undefined]);
  expect(lineOf(['mcp_servers', 'hub', 'args'])).toBe(12);
  expect(lineOf(['mcp_servers', 'hub', 'inner'])).toBeUndefined();
  expect(lineOf(['mcp_servers', 'my.docs', 'env', 'B'])).toBe(18);
});

test('a table written twice is a fault, and the servers are still there', () => {
  const { fault, value } = parseTomlDocument('[s.a]\ncommand = "x"\n[s.b]\ncommand = "y"\n[s.a]\nargs = []\n');
  expect(fault).toMatchObject({ problem: 'a table or key is written twice', line: 5 });
  expect(value).toEqual({ s: { a: { command: 'x', args: [] }, b: { command: 'y' } } });
});

test('a fault names its place and never quotes the file', () => {
  const { fault, value } = parseTomlDocument('[s.a]\ntoken = hunter2secret\n[s.b]\ncommand = "y"\n');
  expect(fault).toMatchObject({ line: 2, column: 9 });
  expect(fault.problem).not.toContain('hunter2');
  expect(value).toEqual({ s: { b: { command: 'y' } } });
});

test('a curly quote is called one', () => {
  expect(parseTomlDocument('command = “node”\n').fault.problem).toBe('a curly quote');
});
