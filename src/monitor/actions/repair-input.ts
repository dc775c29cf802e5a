import type { ReadRepairInput, WhitelistLocation } from '../../repair/input.js';
import type { Monitor } from '../monitor.js';

/** Returns a function that polls and gives a repair the current configs, findings and orphans to plan from. */
export function repairInputReader(monitor: Monitor): ReadRepairInput {
  return async () => {
    await monitor.poll({ thorough: true });
    const servers = monitor.servers();
    const whitelists = servers.flatMap(({ registered, lists }): [string, WhitelistLocation][] =>
      lists.whitelist?.source ? [[registered.id, lists.whitelist.source]] : [],
    );
    return {
      servers: servers.map(({ registered }) => registered),
      clientConfigs: monitor.clientConfigs(),
      snapshot: monitor.snapshot(),
      whitelists: new Map(whitelists),
      orphans: servers.flatMap(({ registered: { id } }) =>
        monitor
          .instancesOf(id)
          .filter(({ state }) => state === 'orphan')
          .map(({ top, tree }) => ({
            serverId: id,
            processes: tree.map(({ row }) => row),
            memory: monitor.usageOf(top).memory,
          })),
      ),
    };
  };
}
