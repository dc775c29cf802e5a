// A stand-in for the Anthropic Messages API on the loopback interface. The test plays the model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const USAGE = { input_tokens: 1, output_tokens: 1 };

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

function* streamOf(message) {
  const [block] = message.content;
  const isText = block.type === 'text';
  yield { type: 'message_start', message: { ...message, content: [], stop_reason: null } };
  yield {
    type: 'content_block_start',
    index: 0,
    content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) },
  };
  const delta = isText
    ? { type: 'text_delta', text: block.text }
    : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
  yield { type: 'content_block_delta', index: 0, delta };
  yield { type: 'content_block_stop', index: 0 };
  yield { type: 'message_delta', delta: { stop_reason: message.stop_reason }, usage: USAGE };
  yield { type: 'message_stop' };
}

/**
 * `nextTurn()` resolves with the client's next request to the model, which then waits for `turn.say(text)` or
 * `turn.use(tool, input)`. Side requests, such as the one for a session's title, carry no tools and are answered here.
 */
export async function startMockApi() {
  const unclaimed = [];
  const claims = [];
  let count = 0;

  function turnOf(body, response) {
    const serial = ++count;
    const reply = (block, stop_reason) => {
      const message = { id: `msg_${serial}`, type: 'message', role: 'assistant', model: body.model, usage: USAGE };
      Object.assign(message, { content: [block], stop_reason });
      response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
      if (!body.stream) return response.end(JSON.stringify(message));
      for (const event of streamOf(message)) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      response.end();
    };
    const result = body.messages.flatMap(blocksOf).findLast(({ type }) => type === 'tool_result');
    return {
      body,
      /** The names of the tools that the model is offered. */
      tools: (body.tools ?? []).map(({ name }) => name),
      /** The latest tool result in the conversation. */
      result: result && {
        isError: result.is_error === true,
        text: blocksOf(result)
          .map(({ text }) => text ?? '')
          .join('\n'),
      },
      say: (text) => reply({ type: 'text', text }, 'end_turn'),
      use: (name, input = {}) => reply({ type: 'tool_use', id: `toolu_${serial}`, name, input }, 'tool_use'),
    };
  }

  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://mock').pathname;
    if (path === '/v1/messages/count_tokens') return response.end(JSON.stringify(USAGE));
    const body = path === '/v1/messages' ? await json(request).catch(() => undefined) : undefined;
    if (!body) return response.writeHead(404).end('{}');
    const turn = turnOf(body, response);
    if (turn.tools.length === 0) turn.say('ok');
    else if (claims.length > 0) claims.shift()(turn);
    else unclaimed.push(turn);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    nextTurn: async () => unclaimed.shift() ?? new Promise((resolve) => claims.push(resolve)),
  };
}
