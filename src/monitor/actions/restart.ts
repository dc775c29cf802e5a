import { setTimeout as delay } from 'node:timers/promises';
import type { Choice, Line, Reply } from '../../model/actions.js';
import { agentName } from '../../model/agent-name.js';
import { commandLine, count, oneLine } from '../../model/text.js';
import { endProcesses } from '../../os/end-processes.js';
import { howToReconnect } from '../../rules/phrases.js';
import type { TrackedInstance } from '../instances/tracked-server.js';
import type { Monitor } from '../monitor.js';
import type { ConfiguredServer } from '../config/configured-server.js';

type RestartTarget = { readonly configured: ConfiguredServer; readonly instance: TrackedInstance };

const POLL_INTERVAL_MS = 200;

function labelOf(monitor: Monitor, { configured, instance: { agentPid } }: RestartTarget): string {
  return `${oneLine(configured.registered.name)}${agentPid === null ? '' : ` of agent ${agentName(monitor.snapshot().agents, agentPid)}`}`;
}

function inFlight({ instance }: RestartTarget): number {
  return instance.wrapper?.status?.calls.inFlight ?? 0;
}

/** A local HTTP server under a shell loop. No agent holds its pipes, so it is safe to end it and let the loop restart it. */
export function isLoopedListener({ supervisorInfo, agentPid, state }: TrackedInstance): boolean {
  return supervisorInfo.supervisor === 'shell-loop' && agentPid === null && state !== 'orphan';
}

export function isRestartable(instance: TrackedInstance): boolean {
  return instance.wrapper !== undefined || isLoopedListener(instance);
}

async function restartListener(monitor: Monitor, target: RestartTarget): Promise<Line> {
  const { host, timeoutMs } = monitor.options;
  const { configured, instance } = target;
  const left = await endProcesses(
    host,
    instance.tree.map(({ row }) => row),
  );
  if (left.length > 0)
    return { text: `${labelOf(monitor, target)}: process ${instance.top.pid} could not be ended.`, tone: 'error' };
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline; await delay(POLL_INTERVAL_MS)) {
    await monitor.poll();
    const [back] = monitor.instancesOf(configured.registered.id);
    if (back)
      return { text: `${labelOf(monitor, target)}: restarted by its loop, now process ${back.top.pid}.`, tone: 'good' };
  }
  return { text: `${labelOf(monitor, target)}: ended, but nothing listens on its port yet.`, tone: 'error' };
}

async function restartOne(monitor: Monitor, target: RestartTarget): Promise<Line> {
  const { wrapper } = target.instance;
  if (!wrapper) return restartListener(monitor, target);
  const { ok, message, lostCalls } = await monitor.restartWrapped(wrapper.id);
  const said = oneLine(target.configured.registered.masker.text(message)).replace(/\.$/, '');
  const lost = lostCalls > 0 ? `; ${count(lostCalls, 'call')} lost` : '';
  return {
    text: `${labelOf(monitor, target)}: ${said}${lost}.`,
    tone: ok ? (lostCalls > 0 ? 'warning' : 'good') : 'error',
  };
}

export async function restartAll(monitor: Monitor, targets: readonly RestartTarget[]): Promise<Reply> {
  const lines = await Promise.all(targets.map((target) => restartOne(monitor, target)));
  const [only, ...more] = lines;
  return only && more.length === 0 ? { kind: 'notice', ...only } : { kind: 'report', title: 'Restart', lines };
}

/** Restarts a single instance at once if no call can be lost. Otherwise asks; the first choice restarts every target. */
export function offerRestart(monitor: Monitor, targets: readonly RestartTarget[]): Reply | Promise<Reply> {
  const risky = (target: RestartTarget): boolean => inFlight(target) > 0 || isLoopedListener(target.instance);
  if (targets.length === 1 && !targets.some(risky)) return restartAll(monitor, targets);
  const choice = (label: string, chosen: readonly RestartTarget[]): Choice => ({
    label,
    dangerous: chosen.some(risky),
    run: () => restartAll(monitor, chosen),
  });
  const lines = targets.map((target): Line => {
    const calls = `${count(inFlight(target), 'call')} in flight; any that does not finish soon is lost`;
    const listener = `process ${target.instance.top.pid} is ended, and its loop starts another; every client loses its session`;
    return risky(target)
      ? { text: `${labelOf(monitor, target)}: ${target.instance.wrapper ? calls : listener}.`, tone: 'warning' }
      : { text: `${labelOf(monitor, target)}: no call in flight.`, tone: 'plain' };
  });
  const choices =
    targets.length === 1
      ? [choice('Restart', targets)]
      : [
          choice(`All ${targets.length} instances`, targets),
          ...targets.map((one) => choice(labelOf(monitor, one), [one])),
        ];
  return {
    kind: 'question',
    title: `Restart ${oneLine(targets[0]?.configured.registered.name ?? '')}`,
    lines,
    choices,
  };
}

/** Why we will not restart a server, and what to do instead. */
export function whyNotRestartable(
  { registered, supervisors }: ConfiguredServer,
  instances: readonly TrackedInstance[],
): Line[] {
  const { name, masker, adapter, main } = registered;
  const say = (...texts: readonly string[]): Line[] =>
    texts.map((text, index) => ({ text: oneLine(text, 2000), tone: index === 0 ? 'warning' : 'plain' }));
  const reconnect = `To start it again, ${howToReconnect(adapter, name, main.agent)}.`;
  const supervisorInfo = instances.find((instance) => instance.supervisorInfo.restart)?.supervisorInfo;
  if (supervisorInfo?.restart)
    return say(
      `${name} runs under ${supervisorInfo.unit ?? 'a container'}. Restart it with:`,
      supervisorInfo.restart.join(' '),
    );
  const written = main.winner?.written;
  if (main.winner?.scope === 'code' && !written) return say(`${name} runs inside ${main.winner.file}. Restart that.`);
  if (!main.winner || !written) return say(`${name} has no active entry, so there is nothing to restart.`);
  if (written.transport !== 'stdio') {
    const [instance] = instances;
    if (!instance)
      return say(`${name} is a remote server, and no process of yours is behind it. Restart it where it runs.`);
    return say(
      instance.supervisorInfo.unit
        ? `${name} runs under ${instance.supervisorInfo.unit}. Restart it there.`
        : `Nothing would bring ${name} back if process ${instance.top.pid} were ended. Restart it the way it was started.`,
    );
  }
  if (supervisors.get(main.winner) === 'mcptether') {
    return say(
      instances.length === 0
        ? `${name} has no live instance.`
        : `The running ${name} has no wrapper that we can reach: it may have started before it was wrapped.`,
      reconnect,
    );
  }
  return say(
    `${name} does not run under mcptether wrap, so the agent would not get a new process back working.`,
    reconnect,
    main.winner.scope === 'code'
      ? `To make it restartable, change its command in ${main.winner.file} to:`
      : `To make it restartable, run mcptether fix ${commandLine([name])} --wrap, or change its command to:`,
    commandLine([
      'mcptether',
      'wrap',
      '--name',
      name,
      '--',
      ...(written.words.length > 0 ? masker.args(written.words) : ['COMMAND']),
    ]),
  );
}
