// Turns a finished session into the result of its probe.
import type { Deadline } from './deadline.js';
import { describeTools } from './describe-tools.js';
import { EndlessListError, type FailureContext, failedProbe } from './failure.js';
import { distinctDefinitions } from './pages.js';
import type { ProbeSession } from './session.js';
import type { ProbeResult } from './types.js';

type ServerOutput = Omit<FailureContext, 'phase'>;

export const NO_OUTPUT: ServerOutput = { stderr: '', noise: [] };

export function listedResult(session: ProbeSession, deadline: Deadline, { stderr, noise }: ServerOutput): ProbeResult {
  const { handshake, pages } = session;
  const tools = describeTools(pages.flat());
  return {
    kind: 'listed',
    tools,
    noise,
    stderr,
    ...(!session.declaresTools && tools.length > 0 && { undeclared: true }),
    seen: { handshake, pages, listMs: deadline.elapsedMs },
  };
}

export function failedResult(error: unknown, session: ProbeSession | undefined, output: ServerOutput): ProbeResult {
  const { handshake, pages = [] } = session ?? {};
  const failure = {
    ...failedProbe(error, { ...output, phase: handshake ? 'running' : 'start' }),
    seen: { handshake, pages },
  };
  if (failure.kind !== 'failed' || pages.length === 0) return failure;
  const reason =
    error instanceof EndlessListError
      ? failure.message
      : `page ${pages.length + 1} of its tools failed: ${failure.message}`;
  return { ...failure, message: reason, partial: { tools: describeTools(distinctDefinitions(pages)), reason } };
}
