import stringWidth from 'string-width';

export type Dimensions = { readonly width: number; readonly height: number };

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(value, max));
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The largest, or 0 of none. Unlike `Math.max(...values)`, it takes any number of them. */
export function largest(values: readonly number[]): number {
  return values.reduce((max, value) => Math.max(max, value), 0);
}

/** The terminal cells that the widest of these takes. */
export function widest(texts: readonly string[]): number {
  return largest(texts.map((text) => stringWidth(text)));
}

/** The first option whose text fits, or else the last. List them from the fullest to the shortest. */
export function firstThatFits<T>(options: readonly [T, ...T[]], width: number, textOf: (option: T) => string): T {
  return options.find((option) => stringWidth(textOf(option)) <= width) ?? options.at(-1) ?? options[0];
}

/** The parts of a line that fit, in their order. The highest rank is left out first. */
export function partsThatFit<T extends { readonly text: string; readonly rank: number }>(
  parts: readonly T[],
  width: number,
  gap: number,
): T[] {
  let used = -gap;
  const kept = parts
    .toSorted((a, b) => a.rank - b.rank)
    .filter(({ text }, index) => {
      used += stringWidth(text) + gap;
      return index === 0 || used <= width;
    });
  return parts.filter((part) => kept.includes(part));
}
