import type { Cause } from '../model/cause.js';
import type { Observations, ServerObservations } from '../model/observations.js';
import type { Rule, Severity } from '../model/rules.js';
import type { Connection, Server } from '../model/snapshot.js';
import type { Doubt } from './connections/doubts.js';
import type { Link } from './connections/link.js';

/** What a rule returns. `judge` adds the server and settles the severity. Outside text in it must already be masked. */
export type DraftFinding = {
  readonly rule: Rule;
  /** Replaces the rule's default in this case. The settings and `--production` replace it in turn. */
  readonly severity?: Severity;
  /** `--production` leaves its severity alone. */
  readonly exemptFromProduction?: boolean;
  readonly message: string;
  readonly fix: string;
  readonly file?: string;
  readonly line?: number;
  readonly tools?: readonly string[];
  readonly cause?: Cause;
};

/** Evidence that an agent cannot call a server's tools. */
export type LinkFault = {
  /** When it was seen. Undefined if that is not known. */
  readonly at?: number;
  /** It is true of the present, as a missing process is. Otherwise a call that works after `at` outweighs it. */
  readonly standing?: boolean;
  /** The client mends it by itself, at the latest on its next call. */
  readonly mends?: boolean;
  /** It may be no fault at all, so the connection is unverified for this reason. */
  readonly doubt?: Doubt;
  /** What the server's state becomes, if nothing worse is known of its processes. */
  readonly state?: Server['state'];
} & (
  | { readonly finding: DraftFinding; readonly evidence?: undefined }
  /** Another rule reports it, or it passes too soon to report. */
  | { readonly finding?: undefined; readonly evidence: string }
  | { readonly finding?: undefined; readonly evidence?: undefined; readonly doubt: Doubt }
);

/** Looks for one kind of fault. */
export type FaultFinder = (link: Link) => LinkFault | undefined;

/** The judgement of one link, with the fault that decided it, if any. */
export type Verdict = { readonly link: Link; readonly connection: Connection; readonly fault?: LinkFault };

/** A rule that is run once for each server, its `subject`. */
export type ServerRule = (
  subject: ServerObservations,
  observations: Observations,
  verdicts: readonly Verdict[],
) => DraftFinding[];

/** A rule about files, or about several servers at once. `name` is for a server that is not registered at all. */
export type SetupRule = (
  observations: Observations,
) => (DraftFinding & { readonly name?: string; readonly subject?: ServerObservations })[];
