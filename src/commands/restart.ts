import { hasFailed } from '../model/reply.js';
import {
  isLoopedListener,
  isRestartable,
  offerRestart,
  whyNotRestartable,
  restartAll,
} from '../monitor/actions/restart.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { DEFAULT_TIMEOUT_SECONDS, probe, SELECTION_FLAGS, timeout, yes } from './flags/common.js';
import { monitorOptions } from './shared/monitor-options.js';
import { serversNamed } from './shared/servers-named.js';
import { pid } from './flags/parsers.js';

const FLAGS = {
  all: { usage: '--all', help: 'every wrapped server; with a name, every instance of it' },
  agent: { usage: '--agent <pid>', help: "only this agent's instance", parse: pid },
  yes,
  ...SELECTION_FLAGS,
  timeout: {
    ...timeout,
    help: `how long a shell loop may take to bring its listener back (default: ${DEFAULT_TIMEOUT_SECONDS})`,
  },
};

async function restart(
  flags: FlagValues<typeof FLAGS>,
  { args: [name], host, output }: CommandContext,
): Promise<number> {
  if (name === undefined && !flags.all) throw new Error('name a server to restart, or pass --all.');
  const monitor = new Monitor(monitorOptions(flags, host, { followAgents: true, probing: 'never' }));
  try {
    await monitor.poll();

    const servers = name === undefined ? monitor.servers() : serversNamed(monitor, name);
    const instancesOf = (id: string): ReturnType<Monitor['instancesOf']> =>
      monitor.instancesOf(id).filter(({ agentPid }) => agentPid === (flags.agent ?? agentPid));
    const targets = servers.flatMap((configured) =>
      instancesOf(configured.registered.id).map((instance) => ({ configured, instance })),
    );
    // `--all` alone restarts only wrapped servers. Any other process must be named, or allowed with --yes.
    const chosen = targets.filter(({ instance }) =>
      name !== undefined || flags.yes ? isRestartable(instance) : instance.wrapper,
    );
    if (chosen.length === 0) {
      if (flags.agent !== undefined && targets.length === 0)
        output.print([`Agent ${flags.agent} has no instance of ${name ?? 'any server'}.`]);
      else
        output.print(
          name === undefined
            ? ['No wrapped server is running.']
            : servers.flatMap((configured) => whyNotRestartable(configured, instancesOf(configured.registered.id))),
        );
      return name === undefined && flags.agent === undefined ? 0 : 1;
    }
    const needsConfirmation =
      chosen.some(({ instance }) => isLoopedListener(instance)) || (output.isInteractive && !flags.all);
    const reply = await output.showReply(
      await (needsConfirmation ? offerRestart(monitor, chosen) : restartAll(monitor, chosen)),
      flags.yes === true,
    );
    const others = targets.filter((target) => !chosen.includes(target) && target.instance.state !== 'orphan');
    if (others.length > 0)
      output.print([
        `Left alone, since they are not wrapped: ${others.map(({ instance }) => `process ${instance.top.pid}`).join(', ')}.`,
      ]);
    return reply.kind === 'question' || hasFailed(reply) ? 1 : 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [probe],
  examples: [['mcptether restart knowledge', 'after editing its code']],
  run: restart,
});
