// A stand-in for a model's API on the loopback interface. The test plays the model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { MODEL_APIS, USAGE } from './model-apis.js';

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

/** The latest tool result in a conversation with Claude Code. */
function lastResult({ messages = [] }) {
  const result = messages.flatMap(blocksOf).findLast(({ type }) => type === 'tool_result');
  const text = result && blocksOf(result).map((block) => block.text ?? '');
  return result && { isError: result.is_error === true, text: text.join('\n') };
}

/**
 * `nextTurn()` resolves with the client's next request to the model, which then waits for `turn.say(text)`,
 * `turn.use(tool, input)` or `turn.useAll(calls)`. Side requests, such as the one for a session's title, carry no
 * tools and are answered here.
 */
export async function startMockApi() {
  const unclaimed = [];
  const claims = [];
  let count = 0;

  function turnOf(api, path, body, response) {
    const serial = ++count;
    function reply(answer) {
      const sent = api.reply({ path, body, id: `msg_${serial}` }, answer);
      const streamed = Array.isArray(sent);
      response.setHeader('content-type', streamed ? 'text/event-stream' : 'application/json');
      response.end(streamed ? sent.join('') : JSON.stringify(sent));
    }
    const useAll = (calls) => reply({ calls: calls.map((call, at) => ({ id: `toolu_${serial}_${at}`, ...call })) });
    return {
      body,
      /** The names of the tools that the model is offered. */
      tools: api.tools(body),
      result: lastResult(body),
      say: (text) => reply({ text }),
      use: (name, input = {}) => useAll([{ name, input }]),
      useAll,
    };
  }

  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://mock').pathname;
    if (path === '/v1/messages/count_tokens') return response.end(JSON.stringify(USAGE));
    const api = MODEL_APIS.find((one) => one.path.test(path));
    const body = api && (await json(request).catch(() => undefined));
    if (!body) return response.writeHead(404).end('{}');
    const turn = turnOf(api, path, body, response);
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
