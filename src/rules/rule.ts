import type { Cause } from '../model/cause.js';
import type { Observations, ServerObservations } from '../model/observations.js';
import type { Rule, Severity } from '../model/rules.js';

/** What a rule returns. `judge` adds the server and settles the severity. Outside text in it must already be masked. */
export type DraftFinding = {
  readonly rule: Rule;
  /** Replaces the rule's default in this case. The settings and `--production` replace it in turn. */
  readonly severity?: Severity;
  readonly message: string;
  readonly fix: string;
  readonly file?: string;
  readonly line?: number;
  readonly tools?: readonly string[];
  readonly cause?: Cause;
};

/** A rule that is run once for each server, its `subject`. */
export type ServerRule = (subject: ServerObservations, observations: Observations) => DraftFinding[];

/** A rule about files, or about several servers at once. `name` is for a server that is not registered at all. */
export type SetupRule = (
  observations: Observations,
) => (DraftFinding & { readonly name?: string; readonly subject?: ServerObservations })[];
