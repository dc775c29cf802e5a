// An agent on the Agent SDK, as a fleet would write one: its servers are given in code.
// The first line of standard input holds the SDK's options, and each further line is a prompt. It prints every event.
import { createInterface } from 'node:readline';
import { createSdkMcpServer, query, tool } from '@anthropic-ai/claude-agent-sdk';

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const options = JSON.parse((await lines.next()).value);

// JSON cannot hold an in-process server, so an entry of type `sdk` stands for one with a tool called `work`.
const work = tool('work', 'Works.', {}, async () => ({ content: [{ type: 'text', text: 'done' }] }));
for (const [name, { type }] of Object.entries(options.mcpServers))
  if (type === 'sdk') options.mcpServers[name] = createSdkMcpServer({ name, tools: [work] });

async function* prompts() {
  for await (const line of lines) yield JSON.parse(line);
}

for await (const event of query({ prompt: prompts(), options })) console.log(JSON.stringify(event));
