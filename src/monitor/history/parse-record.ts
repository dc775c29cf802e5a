// Checks a record of the history. Anything may have edited the file, so all text loses its control sequences again.
import * as z from 'zod';
import { CAUSES } from '../../model/cause.js';
import type { HistoryRecord } from '../../model/history.js';
import { openEnum } from '../../model/open-enum.js';
import { SEVERITIES } from '../../model/rules.js';
import { EVENT_SOURCES } from '../../model/event-source.js';
import { oneLine, plain } from '../../model/text.js';

/** The end of the year 9999. A later time has no usual ISO form. */
const MAX_TIME = 253_402_300_799_999;
const MAX_TEXT_LENGTH = 2000;

const text = z.string().transform((value) => oneLine(value, MAX_TEXT_LENGTH));
const indented = z.string().transform((line) => plain(line).replaceAll('\n', ' ').slice(0, MAX_TEXT_LENGTH));
const optionalText = text.optional().catch(undefined);

const recordSchema = z.object({
  at: z.number().min(0).max(MAX_TIME),
  id: text,
  kind: text,
  source: openEnum(EVENT_SOURCES),
  severity: z.enum(SEVERITIES).catch('info'),
  server: text.nullable(),
  serverId: text.nullable().catch(null),
  message: text,
  cause: openEnum(CAUSES).optional().catch(undefined),
  isFoundLate: z.boolean().optional().catch(undefined),
  fix: optionalText,
  tool: optionalText,
  tools: z.array(text).optional().catch(undefined),
  stderr: z.array(indented).optional().catch(undefined),
  host: optionalText,
  agentPid: z.int().positive().optional().catch(undefined),
  agentKey: optionalText,
  sessionId: optionalText,
  project: optionalText,
  client: optionalText,
  writer: optionalText,
  wrapper: optionalText,
  finding: z.object({ rule: text, file: optionalText, key: text, flags: text, needs: z.array(text) }).optional(),
});

export function parseRecord(fields: unknown): HistoryRecord | undefined {
  return recordSchema.safeParse(fields).data;
}
