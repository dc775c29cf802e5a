import { groupBy } from '../../model/group-by.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import { type ProbePlan, type ProbeTarget, planProbe, targetsOf } from './target.js';

/** Each server's probe plan, worked out once for each load of the config. */
export class ProbePlans {
  readonly #home: string;
  readonly #plans = new WeakMap<ConfiguredServer, ProbePlan>();
  readonly #byProgram = new WeakMap<readonly ConfiguredServer[], Map<string | undefined, ConfiguredServer[]>>();

  constructor(home: string) {
    this.#home = home;
  }

  of(server: ConfiguredServer): ProbePlan {
    const plan = this.#plans.get(server) ?? planProbe(server, this.#home);
    this.#plans.set(server, plan);
    return plan;
  }

  /**
   * Call with the shown servers after each load. Clients declare different capabilities, and a server may offer tools by
   * them. So that its list is steady, a probe that several clients share always declares those of the first.
   */
  shareCapabilities(servers: readonly ConfiguredServer[]): void {
    const declared = new Map<string, ProbeTarget['capabilities']>();
    for (const server of servers) {
      const plan = this.of(server);
      if (plan.kind !== 'ready') continue;
      const capabilities = declared.get(plan.target.key) ?? plan.target.capabilities;
      declared.set(plan.target.key, capabilities);
      if (capabilities !== plan.target.capabilities)
        this.#plans.set(server, { ...plan, target: { ...plan.target, capabilities } });
    }
  }

  /** Those of `servers` whose entry starts this program. */
  serversRunning(program: string, servers: readonly ConfiguredServer[]): readonly ConfiguredServer[] {
    const programOf = (server: ConfiguredServer): string | undefined => targetsOf(this.of(server))[0]?.program;
    const groups = this.#byProgram.get(servers) ?? groupBy(servers, programOf);
    this.#byProgram.set(servers, groups);
    return groups.get(program) ?? [];
  }
}
