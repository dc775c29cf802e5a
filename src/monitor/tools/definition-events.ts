import { DefinitionWatch } from '../../files/known-definitions.js';
import { ExpiringMap } from '../../model/expiring-map.js';
import type { Host } from '../../model/host.js';
import type { RawEvent } from '../../model/observations.js';
import { oneLine } from '../../model/text.js';
import { safeToolName } from '../../model/tool-definition.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { ProbeOutcome } from './prober.js';

/** Compares each list that the monitor fetches with the last one stored for that server. */
export class DefinitionEvents {
  readonly #host: Host;
  readonly #watches = new ExpiringMap<string, DefinitionWatch>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** The event, if a definition has changed under the same name. */
  note({ registered }: ConfiguredServer, { probe, list, incomplete }: ProbeOutcome): RawEvent | undefined {
    const { id, project, masker } = registered;
    if (probe.state !== 'ok' || !list || incomplete) return undefined;
    const server = oneLine(registered.name);
    const watch =
      this.#watches.get(id) ?? new DefinitionWatch(this.#host, { server, cwd: project, seenBy: 'monitor', client: id });
    this.#watches.set(id, watch);
    const message = watch.note(
      list.tools.flatMap(({ name, definition }) =>
        definition ? { name: safeToolName(name, masker), ...definition } : [],
      ),
    );
    if (message === undefined) return undefined;
    return {
      at: this.#host.now(),
      server,
      serverId: id,
      kind: 'definition-changed',
      source: 'probe',
      severity: 'info',
      message,
    };
  }
}
