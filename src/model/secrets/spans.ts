export const MASK = '•••';

/** Where a secret is in a text. Every search reads the original text, so masking one secret cannot disguise another. */
export type Span = readonly [start: number, end: number];

/** The first group of each match, or the whole match if it has none. The pattern needs the flags `d` and `g`. */
export function spansOf(
  text: string,
  pattern: RegExp,
  accept: (value: string, start: number) => boolean = () => true,
): Span[] {
  // Most texts have no match, and `matchAll` would copy the pattern to find that out.
  if (text.search(pattern) < 0) return [];
  return [...text.matchAll(pattern)].flatMap(({ indices }) => {
    const span = indices?.[1] ?? indices?.[0];
    return span && accept(text.slice(...span), span[0]) ? [span] : [];
  });
}

export function shifted(spans: readonly Span[], by: number): Span[] {
  return spans.map(([start, end]) => [start + by, end + by]);
}

/** Spans that overlap share one mask. */
export function maskSpans(text: string, spans: readonly Span[]): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (start >= done && end > start) masked += text.slice(done, start) + MASK;
    if (end > start) done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
