// Apart from the code that adds usage up, so that the screen does not build it.
import * as z from 'zod';
import { openEnum } from './open-enum.js';

const time = z.iso.datetime({ offset: true });
/** Null where it is unknown, which is never shown as zero. */
const amount = z.number().nullable();

export const toolUsageSchema = z.object({
  name: z.string(),
  /**
   * When the model is given its definition. `on-demand`: when it asks. `varies`: it depends on the model, or on the
   * number of tools. `hidden`: never. `not-offered`: it was called, and the server's list does not have it.
   */
  loading: openEnum(['always', 'on-demand', 'varies', 'hidden', 'not-offered']),
  definitionBytes: amount,
  /** For the parts of the definition that a model is sent. */
  estimatedTokens: amount,
  /** What it adds to every request: all of those tokens, only its name's, or none. */
  estimatedContextTokens: amount,
  calls: amount,
  failures: amount,
  medianMs: amount,
  slowestMs: amount,
  largestResultBytes: amount,
  lastUsedAt: time.nullable(),
});

export const serverUsageSchema = z.object({
  /** Where the calls were counted. With none, they are unknown. */
  sources: z.array(openEnum(['wrapper', 'client-log'])),
  /** The start of the period, or of the first counted session if that is later. */
  countedSince: time.optional(),
  /** Some of its calls cannot be seen, so each count is a lower bound, and no tool is known to be unused. */
  partial: z.boolean().optional(),
  /** False if its list of tools is unknown. `tools` then has only those that were called. */
  listed: z.boolean(),
  tools: z.array(toolUsageSchema),
});
