// Which names of variables, flags, headers and fields announce a secret.

/** Variables such as HOME and USER. Masking them would blank out every path in a trace. */
const ORDINARY_VARIABLE =
  /^(?:_|HOME|(?:OLD)?PWD|USER|LOGNAME|HOSTNAME|SHELL|TERM\w*|COLORTERM|LANG(?:UAGE)?|LC_\w+|TZ|TMPDIR|EDITOR|XDG_\w+|NODE_ENV|VIRTUAL_ENV|(?:PYTHON|NODE_|LD_LIBRARY_|CLASS|GO|MAN)?PATH|CLAUDE_PROJECT_DIR)$/;

// The patterns below read a name in snake case.
const SECRET_ANYWHERE =
  /token(?!i[sz])|secret(?!ar)|passw(?:or)?d|pass_?(?:phrase|code)|credential|bearer|authorization|cookie|signature|mnemonic|(?:seed|recovery)_?phrase|(?:api|access|priv(?:ate)?|auth|licen[sc]e|master|account|app|signing|encryption)_?key|(?:db|sql|pg|redis|ldap|ftp|mail|user|admin|root|smtp|ssh|store|require)_?pass(?!i|ed|thr)|sessid|jsessionid/;
/** Too short or too common to count inside another word. */
const SHORT_WORD = '(?:^|_)(?:key|pat|pass|pw|pword|[a-z]{0,8}pwd|auth|dsn|jwt|psk|t?otp|pin|sig|salt|creds)';
const SECRET_AT_END = new RegExp(`${SHORT_WORD}(?:_?v?\\d+|_value|_hex|_b64)?$`);
const SECRET_INSIDE = new RegExp(`${SHORT_WORD}_`);
/** `token_file`, `max_tokens` and `TokenExpiredError` are about a secret and hold none. */
const ABOUT_A_SECRET =
  /^(?:no|max|min|num|total)_|(?:^|_)(?:input|output|prompt|completion)_tokens$|(?:^|_)(?:public|primary|foreign|sort|partition|cache)_key$|(?:token|authorization)_(?:url|uri|endpoint)$|_(?:file|path|dir|sock|name|type|count|limit|length|size|ttl|timeout|expiry|expires(?:_in|_at)?|env|var|method|mode|provider|backend|store|budget|enabled|required|stdin|error|exception|warning)$/;

export const isOrdinaryVariable = (name: string): boolean => ORDINARY_VARIABLE.test(name);

export function isSecretName(name: string): boolean {
  const snake = name
    .replace(/^-+/, '')
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[-.]/g, '_')
    .toLowerCase();
  const isVariable = name === name.toUpperCase();
  const suggestsSecret =
    SECRET_ANYWHERE.test(snake) || SECRET_AT_END.test(snake) || (isVariable && SECRET_INSIDE.test(snake));
  return suggestsSecret && !ABOUT_A_SECRET.test(snake) && !isOrdinaryVariable(name);
}

/** A list or table of secrets, such as `tokens` or `api_keys`. */
export function isSecretCollection(name: string): boolean {
  return /(?:secret|token|password|key|credential)s$/i.test(name) && isSecretName(name);
}

/** A secret's name with a value that is no secret: a kind of login, the path of a key file, or a count of tokens. */
export function isHarmless(name: string, value: string): boolean {
  if (/auth$/i.test(name)) return /^(?:none|oauth2?|oidc)$/.test(value);
  if (/tokens$/i.test(name)) return /^\d{1,7}\b(?![:-])/.test(value);
  return /(?:key|credentials?)$/i.test(name) && /^["']?(?:~|\.{1,2}|\/[a-z]{3,}|\/Users)\//.test(value);
}

/** A reference such as `${TOKEN}` or `{env:TOKEN}` names a secret without holding one. */
export function isReference(value: string): boolean {
  return /^["']?(?:Bearer )?(?:\$\{[\w:-]+\}|\$[A-Z_]+|\{env:\w+\})["']?$/.test(value) && !/:-[^}]/.test(value);
}
