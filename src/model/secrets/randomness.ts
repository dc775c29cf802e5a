// Tells a generated value from a name that a person wrote. Entropy cannot: at these lengths, a package name has as
// many different characters as a key. Neighbouring characters can: in words, most pairs of letters never occur.

const MIN_LENGTH = 16;
/** Words stay near a tenth. Random letters of one case reach a half, and mixed letters and digits two thirds. */
const MIN_ODD_SHARE = 0.3;
const MIN_ODD_SHARE_IF_LONG = 0.25;

/** Each letter, then those that commonly follow it in English and in identifiers. */
const COMMON_PAIRS = new Set(
  `a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehikloprstuy d:abdeilorsuy e:abcdefgilmnpqrstvwxy f:aefilorstuy
   g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeosu k:aeisu l:adefilopstuvy m:abceilmopsuy n:acdefgiklnopstuvy
   o:abcdefgijklmnoprstuvwxy p:adehiloprstuy q:lu r:acdefgiklmnoprstuvy s:acehiklmopqstuwy t:acehilmoprstuwy
   u:abcdegilmnprst v:aeio w:aehinors x:aceipt y:eilmnopst z:aeio`
    .split(/\s+/)
    .flatMap((row) => Array.from(row.slice(2), (next) => row.charAt(0) + next)),
);

export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** How many neighbours in a run of letters and digits would be out of place in a word or a camelCase name. */
function oddPairs(run: string): number {
  let odd = 0;
  for (let at = 1; at < run.length; at++) {
    const pair = run.slice(at - 1, at + 1);
    if (/\d\d/.test(pair)) continue;
    if (/[a-z\d][A-Z]/.test(pair)) odd += /^[A-Z][a-z]{2}/.test(run.slice(at, at + 3)) ? 0 : 1;
    else if (!COMMON_PAIRS.has(pair.toLowerCase())) odd++;
  }
  return odd;
}

function oddShare(runs: readonly string[]): number {
  const pairs = runs.reduce((sum, run) => sum + run.length - 1, 0);
  return pairs === 0 ? 0 : runs.reduce((sum, run) => sum + oddPairs(run), 0) / pairs;
}

export function isWord(run: string): boolean {
  return /^(?:[A-Z]?[a-z]{3,})+$|^[A-Z]{5,}$/.test(run.slice(0, 24)) && oddShare([run]) < MIN_ODD_SHARE;
}

function isRandomRun(run: string): boolean {
  if (run.length < MIN_LENGTH) return false;
  // Up to 19 digits is a timestamp or a 64-bit id.
  if (/^\d+$/.test(run)) return run.length > 19;
  return /^[\da-f]+$/i.test(run) || oddShare([run]) >= (run.length >= 28 ? MIN_ODD_SHARE_IF_LONG : MIN_ODD_SHARE);
}

export function looksRandom(value: string): boolean {
  if (value.length < MIN_LENGTH) return false;
  const runs = value.match(/[a-z\d]+/gi) ?? [];
  if (UUID.test(value) || runs.some(isRandomRun)) return true;
  // Punctuation breaks a password, a licence key or base64 into runs that are each too short to judge.
  const lettered = runs.filter((run) => /\D/.test(run));
  const noise = lettered.filter((run) => !isWord(run)).join('').length;
  const symbols = value.replace(/[\w./:,@-]/g, '').length;
  const odd = lettered.reduce((sum, run) => sum + oddPairs(run), 0);
  const share = oddShare(lettered);
  if (share >= 0.5 && noise >= 12 && odd >= 7 && /[a-z][A-Z]/.test(value)) return true;
  // Package names are lower case and full of abbreviations, such as `win32-x64-msvc`.
  const minShare = symbols > 0 || /[A-Z]/.test(value) ? MIN_ODD_SHARE : 0.45;
  return noise + symbols >= MIN_LENGTH && odd >= 5 && share > minShare;
}
