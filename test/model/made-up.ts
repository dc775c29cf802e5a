// Token-like values are built at run time, so that the repository holds nothing that a secret scanner would flag.
const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';

/** Generators of values that look like keys. One seed always gives the same values. */
export function madeUp(seed) {
  let state = seed;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const from = (alphabet) => (length) =>
    Array.from({ length }, () => alphabet[Math.floor(next() * alphabet.length)]).join('');
  const hex = from(`${DIGITS}abcdef`);
  return {
    hex,
    mixed: from(LOWER + UPPER + DIGITS),
    letters: from(LOWER + UPPER),
    lower: from(LOWER),
    lowerDigits: from(LOWER + DIGITS),
    upperDigits: from(UPPER + DIGITS),
    digits: from(DIGITS),
    base64: from(`${LOWER}${UPPER}${DIGITS}+/`),
    base64url: from(`${LOWER}${UPPER}${DIGITS}-_`),
    password: from(`${LOWER}${UPPER}${DIGITS}!#$%^&*()?;`),
    uuid: () => [8, 4, 4, 4, 12].map(hex).join('-'),
  };
}

export const keyMarker = (edge, kind = 'RSA') => ['-----', edge, ` ${kind} PRIVATE`, ' KEY-----'].join('');
