import { runParser } from '../source/run-parser.js';
import { withLineFeeds } from '../source/syntax-nodes.js';
import { type ListJob, loadListParser, type ParsedList } from './list-parser.js';
import type { ListReference } from './reference.js';
import { unknown } from './value.js';

/** The lists in a file's text, or why they cannot be read. */
export async function parseList(
  text: string,
  reference: ListReference,
  { forEdit = false, signal }: { readonly forEdit?: boolean; readonly signal?: AbortSignal } = {},
): Promise<ParsedList> {
  if (text.includes('\0')) return unknown(undefined, 'it is not a text file');
  const job: ListJob = { kind: 'whitelist', text: withLineFeeds(text), reference, forEdit };
  const parsed = await runParser(job, await loadListParser(job), { signal });
  if (parsed.kind === 'over-limit') return unknown(parsed.at, parsed.why);
  return parsed;
}
