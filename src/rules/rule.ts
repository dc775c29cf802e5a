import type { Cause } from '../model/cause.js';
import type { Observations, ServerObservations } from '../model/observations.js';
import type { Rule, Severity } from '../model/rules.js';

/** A finding before it has its server and its final severity. Outside text in it must be masked already. */
export type DraftFinding = {
  readonly rule: Rule;
  readonly severity?: Severity;
  readonly message: string;
  readonly fix: string;
  readonly file?: string;
  readonly line?: number;
  readonly tools?: readonly string[];
  readonly cause?: Cause;
};

export type ServerRule = (subject: ServerObservations, observations: Observations) => DraftFinding[];

/** A rule about files, or about several servers at once. */
export type SetupRule = (
  observations: Observations,
) => (DraftFinding & { readonly name?: string; readonly subject?: ServerObservations })[];
