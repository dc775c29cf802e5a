// Turns a finished session into the result of its probe.
import type { Tool } from '../model/tool.js';
import type { Deadline } from './deadline.js';
import { describeTools } from './describe-tools.js';
import { EndlessListError, type FailureContext, failedProbe } from './failure.js';
import { distinctDefinitions } from './pages.js';
import { withSdkFaults } from './sdk-faults.js';
import type { ProbeSession } from './session.js';
import type { ProbeResult } from './types.js';

type ServerOutput = Omit<FailureContext, 'phase'>;

export const NO_OUTPUT: ServerOutput = { stderr: '', noise: [] };

const toolsOf = (definitions: readonly unknown[]): Tool[] => withSdkFaults(describeTools(definitions), definitions);

export function listedResult(session: ProbeSession, deadline: Deadline, { stderr, noise }: ServerOutput): ProbeResult {
  const { handshake, pages } = session;
  return {
    kind: 'listed',
    tools: toolsOf(pages.flat()),
    noise,
    stderr,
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
  return { ...failure, message: reason, partial: { tools: toolsOf(distinctDefinitions(pages)), reason } };
}
