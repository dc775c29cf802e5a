// In the stateless era a request repeats parts of its body in headers, for gateways to route by, and the server
// rejects it if they are missing. A client that speaks stdio has made none of them.
import { isRecord, valueAt } from '../../model/record.js';
import { statelessHello } from '../../protocol/eras.js';
import type { RpcMessage } from '../../protocol/message.js';
import type { HeaderTable } from './entry-headers.js';

/** The member of `params` that `Mcp-Name` repeats, by method or by the method's first part. */
const NAME_MEMBERS = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks', 'taskId'],
  ['events', 'name'],
]);
const MAX_SCHEMA_DEPTH = 32;

/** An argument that a tool's schema marks with `x-mcp-header`. */
type HeaderArgument = { readonly header: string; readonly path: readonly string[] };

function headerArguments(schema: unknown, path: readonly string[] = []): HeaderArgument[] {
  const [header, properties] = [valueAt(schema, 'x-mcp-header'), valueAt(schema, 'properties')];
  if (typeof header === 'string') return /^[\w!#$%&'*+.^`|~-]+$/.test(header) ? [{ header, path }] : [];
  if (!isRecord(properties) || path.length > MAX_SCHEMA_DEPTH) return [];
  return Object.entries(properties).flatMap(([key, property]) => headerArguments(property, [...path, key]));
}

/** Text that a header cannot hold as it is goes in base64. */
function encoded(text: string): string {
  const isPlain = /^[!-~](?:[\t -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

export class StatelessHeaders {
  /** Set while the client's requests are of the stateless era. */
  version: string | undefined;
  readonly #argumentsByTool = new Map<unknown, HeaderArgument[]>();

  /** Takes note of a page of `tools/list`. */
  learn(result: unknown): void {
    const tools = valueAt(result, 'tools');
    for (const tool of Array.isArray(tools) ? tools : [])
      this.#argumentsByTool.set(valueAt(tool, 'name'), headerArguments(valueAt(tool, 'inputSchema')));
  }

  /** Undefined for a message of the legacy era. */
  of(message: RpcMessage): HeaderTable | undefined {
    if (message.kind === 'reply') return undefined;
    const { method, params } = message;
    if (message.kind === 'request') {
      const version = statelessHello(params)?.protocolVersion;
      this.version = typeof version === 'string' ? version : undefined;
    }
    if (this.version === undefined) return undefined;
    const headers: Record<string, string> = {
      'mcp-protocol-version': encoded(this.version),
      'mcp-method': encoded(method),
    };
    const member = NAME_MEMBERS.get(method) ?? NAME_MEMBERS.get(method.replace(/\/.*/, ''));
    const name = member && valueAt(params, member);
    if (typeof name === 'string') headers['mcp-name'] = encoded(name);
    for (const { header, path } of (method === 'tools/call' && this.#argumentsByTool.get(name)) || []) {
      const value = valueAt(params, 'arguments', ...path);
      if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
        headers[`mcp-param-${header}`] = encoded(String(value));
    }
    return headers;
  }
}
