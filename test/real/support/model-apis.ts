// The model APIs that the real clients speak, as far as a mock needs them.
// `tools` reads the names that a request offers. `reply` answers with `{ text }` or `{ calls: [{ id, name, input }] }`.

const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const chunk = (data) => `data: ${JSON.stringify(data)}\n\n`;

export const USAGE = { input_tokens: 1, output_tokens: 1 };

function* blockEvents(block, index) {
  const isText = block.type === 'text';
  yield { type: 'content_block_start', index, content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) } };
  const delta = isText
    ? { type: 'text_delta', text: block.text }
    : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
  yield { type: 'content_block_delta', index, delta };
  yield { type: 'content_block_stop', index };
}

const anthropicMessages = {
  path: /^\/v1\/messages$/,
  tools: ({ tools = [] }) => tools.map(({ name }) => name),
  reply({ body, id }, { text, calls }) {
    const content = calls?.map((call) => ({ type: 'tool_use', ...call })) ?? [{ type: 'text', text }];
    const stop_reason = calls ? 'tool_use' : 'end_turn';
    const message = { id, type: 'message', role: 'assistant', model: body.model, usage: USAGE };
    if (!body.stream) return { ...message, content, stop_reason };
    return [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...content.flatMap((block, index) => [...blockEvents(block, index)]),
      { type: 'message_delta', delta: { stop_reason }, usage: USAGE },
      { type: 'message_stop' },
    ].map(event);
  },
};

/** Codex offers each server as a namespace that holds its tools. */
const namespaced = ({ tools = [] }) =>
  new Map(
    tools.flatMap(({ name, type, tools: inner }) =>
      inner
        ? inner.map((tool) => [`${name}__${tool.name}`, { namespace: name, name: tool.name }])
        : [[name ?? type, { name }]],
    ),
  );

const openAiResponses = {
  path: /\/responses$/,
  tools: (body) => [...namespaced(body).keys()],
  reply({ body, id }, { text, calls }) {
    const offered = namespaced(body);
    const items = calls?.map((call) => ({
      type: 'function_call',
      call_id: call.id,
      arguments: JSON.stringify(call.input),
      ...(offered.get(call.name) ?? { name: call.name }),
    })) ?? [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }];
    return [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage: { ...USAGE, total_tokens: 2 } } },
    ].map(event);
  },
};

const openAiChat = {
  path: /\/chat\/completions$/,
  tools: ({ tools = [] }) => tools.map((tool) => (tool.function ?? tool.custom).name),
  reply({ body, id }, { text, calls }) {
    const tool_calls = calls?.map((call, index) => ({
      index,
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.input) },
    }));
    const message = { role: 'assistant', content: text ?? null, tool_calls };
    const finish_reason = calls ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const head = { id, created: 0, model: body.model };
    if (!body.stream)
      return { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
    const part = (choice) => chunk({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
    return [part({ delta: message }), part({ delta: {}, finish_reason }), 'data: [DONE]\n\n'];
  },
};

const geminiContent = {
  path: /:(?:streamG|g)enerateContent$/,
  tools: ({ tools = [] }) =>
    tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
  reply({ path }, { text, calls }) {
    const parts = calls?.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } })) ?? [{ text }];
    const response = {
      candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    };
    return path.includes(':stream') ? [chunk(response)] : response;
  },
};

export const MODEL_APIS = [anthropicMessages, openAiResponses, openAiChat, geminiContent];
