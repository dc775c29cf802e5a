// Pieces of text that the rules' messages share.
import type { ClientBehaviour } from '../model/client-behaviour.js';
import type { LiveAgent } from '../model/agent.js';
import { shortPath } from '../model/paths.js';
import type { Observations, ServerObservations } from '../model/observations.js';
import { commandLine } from '../model/text.js';

const MAX_NAMES_SHOWN = 20;

/** `file:line:column`, with as much of it as is known. */
export function fileLocation(
  at: { readonly file: string; readonly line?: number; readonly column?: number },
  observations: Observations,
): string {
  return [shortPath(at.file, observations.home, observations.project), at.line, at.column].filter(Boolean).join(':');
}

/** "a, b, c", or "a, b and 7 more" for a long list. */
export function listOf(names: readonly string[], max = MAX_NAMES_SHOWN): string {
  const shown = names.slice(0, max).join(', ');
  return names.length > max ? `${shown} and ${names.length - max} more` : shown;
}

/** Adds a capital letter and a full stop. */
export function sentence(phrase: string): string {
  return `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}${/[.!?…]$/.test(phrase) ? '' : '.'}`;
}

/** The `fix` command for this server, which finds it as this run did. */
export function fixCommand({ registered, fixFlags = [] }: ServerObservations, ...flags: readonly string[]): string {
  return commandLine(['mcptether', 'fix', registered.name, ...flags, ...fixFlags]);
}

/** What to do about the reason for which a server could not be checked. */
export function obstacleAdvice(reason: string): string {
  return /not (?:trusted|approved)/.test(reason)
    ? 'Pass --trust-project if you trust this folder.'
    : 'Remove that obstacle, or leave this server out with --server.';
}

/** An imperative phrase that gets an agent a new connection. A headless agent takes no commands, except from a program on the Agent SDK. */
export function howToReconnect(
  adapter: ClientBehaviour,
  server: string,
  agent?: Pick<LiveAgent, 'mode' | 'program'>,
): string {
  if (agent?.mode !== 'headless') return adapter.reconnect(server);
  return agent.program
    ? `have ${agent.program} call reconnectMcpServer(${JSON.stringify(server)}), or restart it`
    : 'restart the agent';
}
