// Finds what is meant as a reference to a variable, in any client's syntax or in one borrowed from elsewhere.

export type Spelling = {
  /** As written. */
  readonly reference: string;
  /** For a message: without a default, which can hold a secret. */
  readonly shown: string;
  /** The variable that is meant, as a name that every client takes. */
  readonly name: string;
};

const SYNTAXES = [
  // `${input:api-key}`, `${{ secrets.KEY }}`, `${process.env["KEY"]}`
  /\$\{input:(?<name>[A-Za-z_][\w.-]*)\}/,
  /\$\{\{ ?(?:secrets|env|vars)\.(?<name>[A-Za-z_]\w*) ?\}\}/,
  /\$\{process\.env\[["'](?<name>[A-Za-z_]\w*)["']\]\}/,
  // `${KEY}`, `${env:KEY}`, `${process.env.KEY}`, `${KEY-default}`
  /\$\{ ?(?:\w+\.){0,3}(?:(?:env|localEnv):)?(?<name>[A-Za-z_]\w*)\b(?<rest>[^{}]*)\}/,
  /\$?\{env:(?<name>\w+)\}/,
  /^(?:Bearer )?(?:process\.env\.|\$env:)(?<name>[A-Za-z_]\w*)$/,
].map((syntax) => new RegExp(syntax, 'g'));

/** `$KEY` as a whole value, or as a part of a path or a list of paths. */
const BARE = /(?<=^|^Bearer |[:=])\$(?<name>[A-Za-z_]\w*)(?=$|[/:])/g;
const PLAINLY_A_NAME = /^[A-Z][A-Z_]+$|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/;

/** Passwords hold `$` too, so `$KEY` counts only if that variable is set, or if the whole value is plainly a name. */
function bareReferences(text: string, isSet: (name: string) => boolean): Spelling[] {
  return [...text.matchAll(BARE)].flatMap(({ 0: reference, groups: { name = '' } = {} }) => {
    const isWhole = text.replace(/^Bearer /, '') === reference;
    return isSet(name) || (isWhole && PLAINLY_A_NAME.test(name)) ? { reference, shown: reference, name } : [];
  });
}

export function referencesIn(text: string, isSet: (name: string) => boolean): Spelling[] {
  // Every syntax has one of these, and most values have none.
  if (!/[${]|process\.env/.test(text)) return [];
  const found: Spelling[] = [];
  let unmatched = text;
  for (const syntax of SYNTAXES) {
    for (const { 0: match, groups: { name = '', rest = '' } = {} } of unmatched.matchAll(syntax)) {
      const reference = match.replace(/^Bearer /, '');
      const shown = rest.trim() ? `${reference.slice(0, -rest.length - 1)}…}` : reference;
      found.push({ reference, shown, name: name.replace(/\W/g, '_') });
    }
    unmatched = unmatched.replace(syntax, ' ');
  }
  return [...found, ...bareReferences(unmatched, isSet)];
}
