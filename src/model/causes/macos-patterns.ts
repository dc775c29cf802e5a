// Failures that only macOS has: its loader, its stubs for the developer tools, and its privacy protection.
import { type CausePattern, firstCapture } from './patterns.js';

/** The folders that a program may use only with the user's consent. */
const PROTECTED_FOLDER = String.raw`/Users/[^/]+/(?:Desktop|Documents|Downloads|Pictures|Movies|Music|Library)\b|/Volumes/`;
const REFUSED = String.raw`\bEPERM\b|[Oo]peration not permitted`;

function libraryRemedy(report: string): string {
  const library = firstCapture(report, /Library not loaded: '?(.+?)'?$/m) ?? 'A library';
  const user = firstCapture(report, /Referenced from: (?:<[^>]*> )?'?(.+?)'?$/m);
  const formula = firstCapture(user ?? '', /\/Cellar\/([\w@.+-]+)\//);
  const reinstall = formula
    ? `Run \`brew reinstall ${formula}\`.`
    : `Reinstall ${user ?? 'the program that needs it'}.`;
  return `${library} is gone, often after an upgrade of Homebrew. ${reinstall}`;
}

/** Tried before the general patterns, which would take most of these for a missing module. */
export const MACOS_PATTERNS: readonly CausePattern[] = [
  {
    cause: 'not-permitted',
    summary: 'code signature refused',
    pattern: /code signature.{0,300} not valid|code signature invalid|library load disallowed by system policy/,
    remedy: () =>
      'macOS does not trust a binary that it loads. Install it again, or if you trust it, allow it in System Settings under Privacy & Security.',
  },
  {
    cause: 'missing-module',
    summary: 'missing system library',
    pattern: /Library not loaded: /,
    remedy: libraryRemedy,
  },
  {
    cause: 'wrong-runtime',
    summary: 'binary built for other libraries',
    pattern:
      /\b(?:dyld|dlopen)\b.*(?:[Ss]ymbol not found|missing symbol)|built for (?:macOS|Mac OS X) [\d.]+,? which is newer/,
    remedy: () =>
      'It was built for another version of macOS or of a library. Install it again on this machine, or use a build for this version of macOS.',
  },
  {
    cause: 'missing-command',
    summary: 'developer tools not installed',
    pattern: /\bxcode-select: (?:note|error): |\bxcrun: error: (?:invalid )?active developer path/,
    remedy: () =>
      "The python3 and git in /usr/bin need Apple's developer tools. Run `xcode-select --install`, or give the entry the full path of another installation.",
  },
  {
    cause: 'missing-command',
    summary: 'Xcode licence not accepted',
    pattern: /not agreed to the Xcode|Agreeing to the Xcode\S* license/,
    remedy: () => 'Run `sudo xcodebuild -license` in a terminal.',
  },
  {
    cause: 'not-permitted',
    summary: 'access to a protected folder refused',
    pattern: new RegExp(String.raw`^(?=.*(?:${REFUSED})).*(?:${PROTECTED_FOLDER}|\b(?:uv_|get)cwd\b)`),
    remedy: () =>
      'macOS protects Desktop, Documents, Downloads and other folders. Move the server and its files out of them, or allow the client or the command in System Settings under Privacy & Security.',
  },
];
