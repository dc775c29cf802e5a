// Checks a record of the history. Anything may have edited the file, so all text loses its control sequences again.
import * as z from 'zod/mini';
import { CAUSES } from '../../model/cause.js';
import type { HistoryRecord } from '../../model/history.js';
import { openEnum } from '../../model/open-enum.js';
import { SEVERITIES } from '../../model/rules.js';
import { EVENT_SOURCES } from '../../model/event-source.js';
import { oneLine, plain } from '../../model/text.js';
import { cleanedText, ifValid } from '../../model/schema-parts.js';

/** The end of the year 9999. A later time has no usual ISO form. */
const MAX_TIME = 253_402_300_799_999;
const MAX_TEXT_LENGTH = 2000;

const text = cleanedText((value) => oneLine(value, MAX_TEXT_LENGTH));
const indented = cleanedText((line) => plain(line).replaceAll('\n', ' ').slice(0, MAX_TEXT_LENGTH));
const optionalText = ifValid(text);

const recordSchema = z.object({
  at: z.number().check(z.minimum(0), z.maximum(MAX_TIME)),
  id: text,
  kind: text,
  source: openEnum(EVENT_SOURCES),
  severity: z.catch(z.enum(SEVERITIES), 'info'),
  server: z.nullable(text),
  serverId: z.catch(z.nullable(text), null),
  message: text,
  cause: ifValid(openEnum(CAUSES)),
  isFoundLate: ifValid(z.boolean()),
  isRemote: ifValid(z.boolean()),
  fix: optionalText,
  tool: optionalText,
  tools: ifValid(z.array(text)),
  stderr: ifValid(z.array(indented)),
  host: optionalText,
  agentPid: ifValid(z.int().check(z.positive())),
  agentKey: optionalText,
  sessionId: optionalText,
  project: optionalText,
  client: optionalText,
  writer: optionalText,
  wrapper: optionalText,
  finding: z.optional(z.object({ rule: text, file: optionalText, key: text, flags: text, needs: z.array(text) })),
});

export function parseRecord(fields: unknown): HistoryRecord | undefined {
  return recordSchema.safeParse(fields).data;
}
