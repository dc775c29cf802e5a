import { expect, test } from 'vitest';
import { diagnose } from '../../src/model/causes/diagnose.js';

const ABORTED = { signal: 'SIGABRT' };
const FAILED = { code: 1 };

test.each([
  [
    `dyld[4012]: Library not loaded: /opt/homebrew/opt/icu4c/lib/libicui18n.74.dylib
  Referenced from: <1F2E3D4C-0000-3000-8000-0123456789AB> /opt/homebrew/Cellar/node@22/22.1.0/bin/node
  Reason: tried: '/opt/homebrew/opt/icu4c/lib/libicui18n.74.dylib' (no such file)`,
    ABORTED,
    'missing-module',
    /libicui18n\.74\.dylib is gone.*brew reinstall node@22/,
  ],
  [
    "ImportError: dlopen(/Users/me/hub/_db.so, 0x0002): Library not loaded: '@rpath/libpq.5.dylib'\n  Referenced from: '/Users/me/hub/_db.so'",
    FAILED,
    'missing-module',
    /^@rpath\/libpq\.5\.dylib is gone.*Reinstall \/Users\/me\/hub\/_db\.so\./,
  ],
  [
    'dyld[88]: Symbol not found: __ZNSt3__14todoEv\n  Referenced from: /usr/local/bin/node',
    ABORTED,
    'wrong-runtime',
    /macOS/,
  ],
  ['dyld: lazy symbol binding failed: Symbol not found: _clock_gettime', ABORTED, 'wrong-runtime', /macOS/],
  ['dyld[88]: missing symbol called', ABORTED, 'wrong-runtime', /Install it again/],
  [
    "Error: dlopen(/a/b.node, 0x0001): tried: '/a/b.node' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))",
    FAILED,
    'wrong-runtime',
    /processor/,
  ],
  [
    "Error: dlopen(/a/b.node, 0x0001): tried: '/a/b.node' (code signature in <AB> '/a/b.node' not valid for use in process: library load disallowed by system policy)",
    FAILED,
    'not-permitted',
    /does not trust/,
  ],
  [
    'xcode-select: note: No developer tools were found, requesting install.',
    FAILED,
    'missing-command',
    /xcode-select --install/,
  ],
  [
    'xcrun: error: invalid active developer path (/Library/Developer/CommandLineTools), missing xcrun at: /Library/Developer/CommandLineTools/usr/bin/xcrun',
    FAILED,
    'missing-command',
    /xcode-select --install/,
  ],
  ['You have not agreed to the Xcode license agreements.', { code: 69 }, 'missing-command', /xcodebuild -license/],
  [
    "python3: can't open file '/Users/me/Documents/s.py': [Errno 1] Operation not permitted",
    { code: 2 },
    'not-permitted',
    /protects/,
  ],
  ['/bin/sh: /Users/me/Desktop/run.sh: Operation not permitted', { code: 126 }, 'not-permitted', /protects/],
  ['Error: EPERM: operation not permitted, uv_cwd', FAILED, 'not-permitted', /protects/],
  ["PermissionError: [Errno 1] Operation not permitted: '/Users/me/Library/Mail'", FAILED, 'not-permitted', /protects/],
  ["Error: EPERM: operation not permitted, chmod '/srv/hub.db'", FAILED, 'not-permitted', /refused it \/srv\/hub\.db/],
  ["PermissionError: [Errno 13] Permission denied: '/Users/me/Documents/a'", FAILED, 'crashed', /Let your user use/],
  ['Error: connect EHOSTUNREACH 192.168.1.5:8123', FAILED, 'connection-refused', /Local Network/],
  ['Error: connect EHOSTUNREACH 203.0.113.5:443', FAILED, 'connection-refused', /proxy\.$/],
  ['', { signal: 'SIGKILL' }, 'killed', /^(?!.*dmesg).*system log/],
])('%s', (stderr, exit, cause, remedy) => {
  expect(diagnose({ phase: 'start', stderr, ...exit })).toMatchObject({ cause, remedy: expect.stringMatching(remedy) });
});
