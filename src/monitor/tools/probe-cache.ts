// How each entry's last probe went, kept so that opening the monitor need not start every server again, and for `status`.
// It is a cache: a file that cannot be read or written costs one more probe, and nothing else.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { pruneFolder } from '../../files/prune-folder.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import { writeAtomically } from '../../files/write-atomically.js';
import { CAUSES, type Cause } from '../../model/cause.js';
import { type Host, stateFolder } from '../../model/host.js';
import { parseJson } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { TOOL_FAULTS, type Tool } from '../../model/tool.js';
import { cleanedText, ifValid } from '../../model/schema-parts.js';
import type { ListFacts } from './offer.js';

const toolSchema = z.looseObject({
  name: z.string(),
  faults: z.array(z.object({ kind: z.enum(TOOL_FAULTS), detail: z.string() })),
  definition: z.optional(
    z.object({ bytes: z.number(), tokens: z.number(), digest: z.string(), alwaysLoad: z.optional(z.boolean()) }),
  ),
});

const factsSchema = z.partial(
  z.object({
    protocolVersion: z.string(),
    declaresTools: z.boolean(),
    printsNoise: z.boolean(),
    startMs: z.number(),
    firstPageSize: z.number(),
    lateTools: z.array(z.object({ name: z.string(), absentAt: z.number() })),
  }),
);

/** A damaged part is dropped, and the rest is kept. */
const cachedProbeSchema = z.object({
  version: z.literal(1),
  list: ifValid(
    z.object({ at: z.number().check(z.positive()), tools: z.array(toolSchema), facts: z.optional(factsSchema) }),
  ),
  failure: ifValid(
    z.object({
      at: z.number(),
      message: cleanedText((text) => oneLine(text)),
      cause: ifValid(z.enum(CAUSES)),
    }),
  ),
  exclusive: z.catch(z.boolean(), false),
});

type CachedProbe = {
  readonly list?: { readonly at: number; readonly tools: readonly Tool[]; readonly facts?: ListFacts };
  /** Its message is masked. */
  readonly failure?: { readonly at: number; readonly message: string; readonly cause?: Cause };
  /** An instance of the server once failed on a lock or a port, so two cannot run at once. */
  readonly exclusive: boolean;
};

function folderOf(host: Host): string {
  return join(stateFolder(host.home), 'tools');
}

export function readCachedProbe(host: Host, cacheKey: string): CachedProbe {
  const read = readTextFile(join(folderOf(host), `${cacheKey}.json`), 32 * MEBIBYTE);
  const data = read.kind === 'text' ? cachedProbeSchema.safeParse(parseJson(read.text)).data : undefined;
  if (!data) return { exclusive: false };
  const { list, failure, exclusive } = data;
  // A list dated in the future would never become due for another probe.
  return { list: list && list.at <= host.now() ? list : undefined, failure, exclusive };
}

export function writeCachedProbe(host: Host, cacheKey: string, cached: CachedProbe): void {
  const file = join(folderOf(host), `${cacheKey}.json`);
  try {
    mkdirSync(folderOf(host), { recursive: true, mode: 0o700 });
    writeAtomically(file, JSON.stringify({ version: 1, ...cached }));
  } catch {
    // A read-only or full disk.
  }
}

/** Deletes the results that have not been written for a month. */
export function pruneProbeCache(host: Host): void {
  pruneFolder(folderOf(host), host.now());
}
