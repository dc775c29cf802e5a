import type { ReadRepairInput, WhitelistLocation } from '../../repair/input.js';
import type { Monitor } from '../monitor.js';

/** What a repair is planned from, read afresh at each call. */
export function situationReader(monitor: Monitor): ReadRepairInput {
  return async () => {
    await monitor.poll({ thorough: true });
    const { shown, config, tracker, usage } = monitor.collectors;
    const whitelists = shown.flatMap(({ registered, lists }): [string, WhitelistLocation][] =>
      lists.whitelist ? [[registered.id, lists.whitelist.source]] : [],
    );
    return {
      servers: shown.map(({ registered }) => registered),
      clientConfigs: config.clientConfigs,
      snapshot: monitor.snapshot(),
      whitelists: new Map(whitelists),
      orphans: shown.flatMap(({ registered: { id } }) =>
        tracker
          .of(id)
          .instances.filter(({ state }) => state === 'orphan')
          .map(({ top, tree }) => ({
            serverId: id,
            processes: tree.map(({ row }) => row),
            memory: usage.of(top).memory,
          })),
      ),
    };
  };
}
