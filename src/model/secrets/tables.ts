// The values of an inline table whose own name says that they are secret, whatever their keys are called.
import { isOrdinaryVariable, isSecretCollection } from './names.js';
import { shifted, type Span, spansOf } from './spans.js';

const TABLE = /(?<![\w-])([\w-]{3,40})\\?["']? ?[:=] ?\{([^{}]*)/dg;
const QUOTED_VALUE = /[\w"'] ?: ?\\?["']((?<=")[^"]{1,500}?(?=\\?")|(?<=')[^']{1,500}(?='))/dg;
const VARIABLE = /(?<![\w-])([A-Z][A-Z\d_]{1,80})\\?["']? ?: ?\\?["']([^"']{1,500}?)\\?["']/dg;

function valuesIn(name: string, body: string): Span[] {
  if (name === 'env') {
    return [...body.matchAll(VARIABLE)].flatMap(({ 1: variable = '', indices }) =>
      indices?.[2] && !isOrdinaryVariable(variable) ? [indices[2]] : [],
    );
  }
  return isSecretCollection(name) ? spansOf(body, QUOTED_VALUE) : [];
}

export function tableSecrets(text: string): Span[] {
  if (!text.includes('{')) return [];
  return [...text.matchAll(TABLE)].flatMap(({ 1: name = '', 2: body = '', indices }) =>
    shifted(valuesIn(name, body), indices?.[2]?.[0] ?? 0),
  );
}
