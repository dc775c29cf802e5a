// What Claude Code writes to a hook's standard input.
import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { parseJson } from '../../model/record.js';
import { ifValid } from '../../model/schema-parts.js';

/** The agent waits for its hook, so the hook must not wait long for input that never ends. */
const INPUT_TIMEOUT_MS = 5000;

const inputSchema = z.object({
  session_id: z.string().check(z.minLength(1)),
  hook_event_name: z.string(),
  /** Set when a subagent made the calls. It has a conversation of its own. */
  agent_id: ifValid(z.string()),
});

export type HookInput = z.infer<typeof inputSchema>;

export async function readHookInput(stdin: NodeJS.ReadStream): Promise<HookInput> {
  const read = (): Promise<string> => text(addAbortSignal(AbortSignal.timeout(INPUT_TIMEOUT_MS), stdin));
  const { data } = inputSchema.safeParse(parseJson(stdin.isTTY ? '' : await read().catch(() => '')));
  if (data) return data;
  throw new Error(
    "hook needs Claude Code's JSON, with session_id and hook_event_name, on its standard input. Install it with: mcptether fix --hook",
  );
}
