// What a healthy server of the truth table says, over either transport.

/** Read-only, so that a client runs a turn's calls side by side. */
export const tool = (name, inputSchema = { type: 'object', properties: { ticket: { type: 'string' } } }) => ({
  name,
  description: 'Echoes a ticket.',
  inputSchema,
  annotations: { readOnlyHint: true },
});

export const WORK = tool('work');

export const failure = (message, code = -32603) => ({ error: { code, message } });

export function answerTo(method, params, pid) {
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'truth', version: '1' },
    },
    'tools/list': { tools: [WORK] },
    'tools/call': { content: [{ type: 'text', text: `done ${params?.arguments?.ticket} by ${pid}` }] },
    ping: {},
  }[method];
  return result ? { result } : failure('Method not found', -32601);
}
