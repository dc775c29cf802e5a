// The table of a server's tools, for `mcptether tools` and for the screen.
import { shortDuration } from '../../model/amounts.js';
import { count } from '../../model/text.js';
import { reachesModel, type ServerUsage, summariseUsage, type ToolUsage } from '../../model/tool-usage.js';
import { withFallback } from '../../model/with-fallback.js';

export const UNKNOWN = '?';

export type ToolColumn = {
  readonly title: string;
  /** What it sorts by. Null is unknown, or nothing to measure. */
  readonly value: (tool: ToolUsage) => number | string | null;
  /** `when` words a time. */
  readonly text: (tool: ToolUsage, when: (at: string) => string) => string;
};

/** An index of `TOOL_COLUMNS`. Names run from A to Z and amounts from the greatest, unless `isReversed`. */
export type ToolOrder = { readonly column: number; readonly isReversed: boolean };

/** In three digits at most: 950, 1.2k, 12k, 1.2M. */
function compact(amount: number, gap = ''): string {
  if (amount < 999.5) return `${Math.round(amount)}${gap}`;
  const [scaled, prefix] = amount < 999_500 ? [amount / 1e3, 'k'] : [amount / 1e6, 'M'];
  return `${scaled.toFixed(scaled < 9.95 ? 1 : 0)}${gap}${prefix}`;
}

/** The tilde marks an estimate. */
export const tokenText = (tokens: number | null): string =>
  tokens === null ? UNKNOWN : tokens === 0 ? '0' : `~${compact(tokens)}`;
const sizeText = (bytes: number): string => `${compact(bytes, ' ')}B`;

type CallMeasure = 'calls' | 'failures' | 'medianMs' | 'slowestMs' | 'largestResultBytes';

function callColumn(title: string, field: CallMeasure, format: (amount: number) => string): ToolColumn {
  return {
    title,
    value: (tool) => tool[field],
    text: ({ calls, [field]: amount }) => (amount !== null ? format(amount) : calls === 0 ? '-' : UNKNOWN),
  };
}

export const TOOL_COLUMNS: readonly ToolColumn[] = [
  { title: 'tool', value: ({ name }) => name, text: ({ name }) => name },
  {
    title: 'size',
    value: ({ definitionBytes }) => definitionBytes,
    text: ({ definitionBytes }) => (definitionBytes === null ? UNKNOWN : sizeText(definitionBytes)),
  },
  {
    title: 'tokens',
    value: (tool) => (reachesModel(tool) ? tool.estimatedTokens : 0),
    text: (tool) => (reachesModel(tool) ? tokenText(tool.estimatedTokens) : tool.loading.replace('-', ' ')),
  },
  callColumn('calls', 'calls', String),
  callColumn('failed', 'failures', String),
  callColumn('median', 'medianMs', shortDuration),
  callColumn('slowest', 'slowestMs', shortDuration),
  callColumn('largest', 'largestResultBytes', sizeText),
  {
    title: 'last used',
    value: ({ lastUsedAt }) => (lastUsedAt === null ? null : Date.parse(lastUsedAt)),
    text: ({ lastUsedAt, calls }, when) => (lastUsedAt !== null ? when(lastUsedAt) : calls === 0 ? '-' : UNKNOWN),
  },
];

export const BY_TOKENS: ToolOrder = {
  column: TOOL_COLUMNS.findIndex(({ title }) => title === 'tokens'),
  isReversed: false,
};

/** A tool with no value in the column comes last in either direction. */
export function sortTools(tools: readonly ToolUsage[], { column, isReversed }: ToolOrder): ToolUsage[] {
  const compare = (a: number | string | null, b: number | string | null): number => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === 'string' ? a.localeCompare(String(b), 'en', { numeric: true }) : Number(b) - a;
    return isReversed ? -order : order;
  };
  const keyed = tools.map((tool) => ({ tool, value: TOOL_COLUMNS[column]?.value(tool) ?? null }));
  return keyed.sort((a, b) => compare(a.value, b.value)).map(({ tool }) => tool);
}

/** What the server's definitions cost, as a sentence. */
export function costSentence(usage: ServerUsage): string {
  const { loading, estimatedTokens, estimatedContextTokens } = summariseUsage(usage);
  const whole = tokenText(estimatedTokens);
  if (estimatedTokens === null) return 'The size of its definitions is unknown.';
  if (estimatedTokens === 0) return 'None of its tools reaches the model, so it costs no context.';
  if (loading === 'on-demand')
    return `${tokenText(estimatedContextTokens)} tokens in every request, and up to ${whole} as the model loads definitions on demand.`;
  return loading === 'always'
    ? `${whole} tokens in every request.`
    : `${whole} tokens in every request, or fewer if the client loads definitions on demand.`;
}

const COUNTED_BY: Readonly<Record<ServerUsage['sources'][number], string>> = withFallback(
  { wrapper: 'its wrapper', 'client-log': "the client's log" },
  (source) => source,
);

/** How much of it is in use, and how we know, as a sentence or two. */
export function callsSentence(usage: ServerUsage, when: (at: string) => string): string {
  const { sources, countedSince, partial, tools } = usage;
  if (sources.length === 0) return 'Its calls are unknown: no wrapper has counted them, and no log names them.';
  const { unusedTools, estimatedUnusedTokens } = summariseUsage(usage);
  const calls = tools.reduce((sum, tool) => sum + (tool.calls ?? 0), 0);
  const from = sources.map((source) => COUNTED_BY[source]).join(' and ');
  const counted = `${count(calls, 'call')}${countedSince ? ` since ${when(countedSince)}` : ''}, from ${from}.`;
  if (partial) return `At least ${counted} It is also used where calls cannot be seen.`;
  if (!unusedTools) return counted;
  const cost = estimatedUnusedTokens === null ? '' : ` (${tokenText(estimatedUnusedTokens)} tokens)`;
  return `${counted} ${unusedTools} of ${count(tools.filter(reachesModel).length, 'tool')} unused${cost}.`;
}
