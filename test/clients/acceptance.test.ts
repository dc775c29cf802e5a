// What each client makes of a server's handshake and tools. Every expected value was seen in the real client.
import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { ADAPTERS } from '../../src/clients/adapters.js';
import { SDK_VERSIONS } from '../../src/clients/shared/typescript-sdk.js';
import { receive } from '../../src/model/acceptance.js';
import { describeTools } from '../../src/probe/describe-tools.js';
import { withSdkFaults } from '../../src/probe/sdk-faults.js';

const CLIENTS = ['claude-code', 'codex', 'gemini-cli', 'opencode', 'copilot-cli'];
const OBJECT = { type: 'object' };
const WORK = { name: 'work', inputSchema: OBJECT };

const listing = (...definitions) => ({ tools: withSdkFaults(describeTools(definitions), definitions) });
const withExtra = (fields) => listing(WORK, { ...WORK, name: 'extra', ...fields });
const both = withExtra({});

test.each([
  // How many of the two tools reach the model, in the order of CLIENTS.
  ['two plain tools', both, [2, 2, 2, 2, 2]],
  ['an old version', { ...both, protocolVersion: '2024-11-05' }, [2, 2, 2, 2, 2]],
  ['version 1.0', { ...both, protocolVersion: '1.0' }, [0, 2, 0, 0, 2]],
  ['no tools capability', { ...both, declaresTools: false }, [0, 2, 0, 0, 2]],
  ['two pages', { ...both, firstPageSize: 1 }, [2, 2, 1, 2, 2]],
  ['a second page that fails', { ...listing(WORK), firstPageSize: 1, incomplete: 'it failed' }, [0, 0, 1, 0, 0]],
  ['required: null', withExtra({ inputSchema: { ...OBJECT, required: null } }), [2, 2, 0, 0, 2]],
  ['a bare anyOf', withExtra({ inputSchema: { anyOf: [OBJECT] } }), [1, 2, 0, 0, 2]],
  ['no schema', withExtra({ inputSchema: undefined }), [1, 0, 0, 0, 2]],
  ['no name', withExtra({ name: undefined }), [1, 0, 0, 0, 1]],
  ['a name given twice', withExtra({ name: 'work' }), [1, 1, 1, 1, 1]],
  ['description: null', withExtra({ description: null }), [2, 2, 0, 0, 2]],
  ['a description that is a number', withExtra({ description: 3 }), [1, 0, 0, 0, 2]],
  ['an unknown type', withExtra({ inputSchema: { ...OBJECT, properties: { a: { type: 'str' } } } }), [1, 2, 2, 2, 2]],
  ['a space in a key', withExtra({ inputSchema: { ...OBJECT, properties: { 'a b': {} } } }), [1, 2, 2, 2, 2]],
  ['an output schema for an array', withExtra({ outputSchema: { type: 'array' } }), [2, 2, 0, 2, 2]],
  ['a tool for the app alone', withExtra({ _meta: { ui: { visibility: ['app'] } } }), [1, 1, 2, 2, 2]],
])('%s', (_, offer, counts) => {
  const accepts = CLIENTS.map((id) => ADAPTERS.find((adapter) => adapter.id === id).accepts);
  expect(accepts.map((one) => receive(one, offer).taken.length)).toEqual(counts);
});

test('a server with only prompts need not declare tools', () => {
  expect(
    ADAPTERS.flatMap(({ accepts }) => receive(accepts, { declaresTools: false, tools: [] }).refusal ?? []),
  ).toEqual([]);
});

test('a malformed tool leaves its name to a valid one', () => {
  const { taken, dropped } = receive(ADAPTERS[0].accepts, listing({ name: 'work' }, WORK));
  expect([taken, dropped]).toMatchObject([[{ name: 'work', faults: [] }], []]);
});

test("the SDK's versions are those that the SDK has", () => {
  expect(SDK_VERSIONS).toEqual(SUPPORTED_PROTOCOL_VERSIONS);
});

test('Qwen Code keeps its later pages when it looks at the first one again', () => {
  const { accepts } = ADAPTERS.find(({ id }) => id === 'qwen-code');
  expect(receive(accepts, { ...both, firstPageSize: 1, fetched: ['work'] }).taken).toHaveLength(2);
  expect(receive(accepts, { ...both, fetched: ['work'] }).taken).toHaveLength(1);
});
