// What is kept of a tool's definition: its size, and a digest that shows when it changes.
import type { Masker } from './mask.js';
import { isRecord, type UnknownRecord, valueAt } from './record.js';
import { shortHash } from './short-hash.js';
import { oneLine } from './text.js';

/** A rule of thumb for English and JSON. Each model has a tokenizer of its own, so the result is always shown as an estimate. */
const BYTES_PER_TOKEN = 4;
const MAX_NAME_LENGTH = 200;

export type DefinitionSummary = {
  /** The whole definition, as JSON with no white space. */
  readonly bytes: number;
  /** An estimate for the parts that a model is sent: the name, the description and the input schema. */
  readonly tokens: number;
  readonly digest: string;
  /** The server asks that it be loaded even by a client that loads the others on demand. */
  readonly alwaysLoad?: boolean;
};

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** The same text whatever the order of keys, which some servers do not keep from one start to the next. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, withSortedKeys);
}

/** Undefined for a definition that is nested too deeply to write out. */
export function summariseDefinition(definition: UnknownRecord): DefinitionSummary | undefined {
  const { name, description, inputSchema } = definition;
  try {
    const text = canonicalJson(definition);
    return {
      bytes: Buffer.byteLength(text),
      tokens: estimateTokens(JSON.stringify({ name, description, inputSchema })),
      digest: shortHash(text),
      ...(valueAt(definition, '_meta', 'anthropic/alwaysLoad') === true && { alwaysLoad: true }),
    };
  } catch {
    return undefined;
  }
}

/** A tool's name as it is shown and stored. */
export function safeToolName(name: string, masker: Masker): string {
  return oneLine(masker.name(name), MAX_NAME_LENGTH) || '(blank)';
}
