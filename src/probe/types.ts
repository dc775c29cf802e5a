import type { Diagnosis } from '../model/cause.js';
import type { Host } from '../model/host.js';
import type { HttpBehaviour, ProbeFacts } from '../model/probe-facts.js';
import type { UnknownRecord } from '../model/record.js';
import type { Tool } from '../model/tool.js';

export type ProbeExit = { readonly code: number | null; readonly signal: string | null };

export type ProbeOptions = {
  /** Its environment names the proxy. A project's never does: it could send an entry's headers anywhere. */
  readonly host: Host;
  /** For the whole probe: start, handshake and every page. */
  readonly timeoutMs: number;
  /** The capabilities that the real client declares, since some servers offer different tools by them. */
  readonly capabilities: UnknownRecord;
  /** The folder to answer roots/list with. */
  readonly root: string;
  /** How the real client treats a remote server. By default the probe retries, follows and falls back. */
  readonly http?: HttpBehaviour;
  readonly signal?: AbortSignal;
};

/** All text here is the server's own, unmasked and in whole lines. */
export type ProbeConclusion =
  | {
      readonly kind: 'listed';
      readonly tools: readonly Tool[];
      /** The first few lines on stdout that were not protocol. */
      readonly noise: readonly string[];
      /** A bounded tail, cut at the start of a line. */
      readonly stderr: string;
    }
  | { readonly kind: 'needs-login'; readonly message: string }
  | {
      readonly kind: 'failed';
      readonly diagnosis: Diagnosis;
      readonly message: string;
      readonly stderr: string;
      /** The tools of the pages that arrived before the list was cut short, and why it was. */
      readonly partial?: { readonly tools: readonly Tool[]; readonly reason: string };
    };

export type ProbeResult = ProbeConclusion & { readonly seen: ProbeFacts };

export type ProbeFailure = Extract<ProbeResult, { kind: 'failed' }>;
