// The answer to one Claude Code hook, for the agent that ran it and no other.
import { setTimeout as delay } from 'node:timers/promises';
import type { Agent, Snapshot } from '../../model/snapshot.js';
import { messageOf } from '../../model/text.js';
import type { Monitor } from '../../monitor/monitor.js';
import type { HookInput } from './input.js';
import { backMessage, brokenMessage, type ServerConnection, stopMessage } from './messages.js';
import { saveStopReason } from './stop-reason.js';
import { ToldMarkers } from './told.js';

/** The events whose `additionalContext` reaches the model. On any other, news is kept for the next of these. */
const EVENTS_THAT_TELL = [
  'PostToolBatch',
  'PostToolUse',
  'PostToolUseFailure',
  'PreToolUse',
  'SessionStart',
  'SubagentStart',
  'UserPromptSubmit',
];
/** A client that is reconnecting has no process for a moment, so a loss must outlast this before a run is ended. */
const CONFIRM_LOSS_MS = 1000;

type HookAnswer =
  | { readonly continue: false; readonly stopReason: string }
  | { readonly hookSpecificOutput: { readonly hookEventName: string; readonly additionalContext: string } };

type HookOptions = {
  readonly stop: boolean;
  /** Gets a problem of ours that does not prevent an answer. */
  readonly warn: (message: string) => void;
};

/** Two processes can resume one session, and `/clear` changes a session's id before its file has the new one. */
function callingAgent({ agents }: Snapshot, sessionId: string, claudePid: string | undefined): Agent | undefined {
  const byPid = agents.find(({ pid }) => String(pid) === claudePid);
  return byPid?.sessionId === sessionId ? byPid : (agents.find((one) => one.sessionId === sessionId) ?? byPid);
}

function connectionsFor({ pid }: Agent, { servers }: Snapshot): ServerConnection[] {
  return servers.flatMap((server) =>
    server.connections.filter(({ agentPid }) => agentPid === pid).map((connection) => ({ server, connection })),
  );
}

async function lostForGood(agent: Agent, monitor: Monitor): Promise<ServerConnection[]> {
  const lost = (): ServerConnection[] =>
    connectionsFor(agent, monitor.snapshot()).filter(({ connection }) => connection.lost);
  const first = new Set(lost().map(({ server }) => server.id));
  if (first.size === 0) return [];
  await delay(CONFIRM_LOSS_MS);
  await monitor.poll({ thorough: true, skipGracePeriod: true });
  return lost().filter(({ server }) => first.has(server.id));
}

/** A connection that the next call will mend counts as back: a model that never calls again would never mend it. */
function isBack({ server, connection: { state, mends, agentPid } }: ServerConnection): boolean {
  const isRestarting = server.instances.some((one) => one.agentPid === agentPid && one.state !== 'up');
  return state === 'ok' || (mends === true && !isRestarting && server.state !== 'failed');
}

function news(agent: Agent, snapshot: Snapshot, told: ToldMarkers, warn: HookOptions['warn']): string[] {
  const livePids = snapshot.agents.map(({ pid }) => pid);
  return connectionsFor(agent, snapshot).flatMap((one) => {
    const { server, connection } = one;
    if (isBack(one)) return told.claimReturn(server.name, livePids) ? backMessage(one) : [];
    if (connection.state !== 'broken' || connection.mends) return [];
    try {
      return told.claimBreak(server.name) ? brokenMessage(one) : [];
    } catch (error) {
      warn(`the model will be told again, since that it was told cannot be stored: ${messageOf(error)}`);
      return brokenMessage(one);
    }
  });
}

/** Undefined when there is nothing to say. */
export async function answerHook(
  input: HookInput,
  monitor: Monitor,
  { stop, warn }: HookOptions,
): Promise<HookAnswer | undefined> {
  const { host } = monitor.options;
  const { session_id: sessionId, hook_event_name: hookEventName } = input;
  await monitor.poll({ skipGracePeriod: true });
  const agent = callingAgent(monitor.snapshot(), sessionId, host.env.CLAUDE_PID);
  if (!agent) {
    warn('no running Claude Code has this session, so nothing was checked.');
    return undefined;
  }

  const lost = stop ? await lostForGood(agent, monitor) : [];
  if (lost.length > 0) {
    const reason = stopMessage(lost);
    try {
      saveStopReason(host, { sessionId, agentPid: agent.pid, reason, lost });
    } catch (error) {
      warn(`the reason for the stop cannot be stored: ${messageOf(error)}`);
    }
    return { continue: false, stopReason: reason };
  }

  if (!EVENTS_THAT_TELL.includes(hookEventName)) return undefined;
  const messages = news(agent, monitor.snapshot(), new ToldMarkers(host, input, agent.pid), warn);
  if (messages.length === 0) return undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext: messages.join('\n') } };
}
