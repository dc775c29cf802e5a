export const code = (text) => `\`${text}\``;

export const codes = (texts) => texts.map(code).join(', ');

/** Help text is written for a terminal, so its flags and placeholders have no backquotes. */
export const withCode = (text) => text.replace(/(?<![\w`])(?:--[a-z][\w-]*|FILE\[#NAME\])/g, code);

export function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

/** Leaves out the parts that are false or empty. */
export const paragraphs = (...parts) => parts.flat().filter(Boolean).join('\n\n');
