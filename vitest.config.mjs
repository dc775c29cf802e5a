import { defineConfig } from 'vitest/config';
import { macosTests, quickTests } from './scripts/test-selections.mjs';

// The limits only end a stuck test: tests wait on events, and none measures speed.
const timeouts = { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 20_000, interval: 25 } } };

export default defineConfig(({ mode }) => ({
  test: {
    projects: [
      {
        test: {
          ...timeouts,
          name: 'main',
          include: mode === 'quick' ? quickTests() : ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/real/**', 'test/macos/**'],
          // On a busy shared runner, a process can start later than the monitor's tolerances allow.
          retry: process.env.CI ? 1 : 0,
        },
      },
      {
        test: {
          ...timeouts,
          name: 'macos',
          include: process.platform === 'linux' ? ['test/macos/*.test.ts', ...macosTests()] : [],
          setupFiles: ['test/support/macos/play.ts'],
          retry: process.env.CI ? 1 : 0,
        },
      },
      {
        test: {
          ...timeouts,
          name: 'real',
          include: ['test/real/*.test.ts'],
          testTimeout: 240_000,
          fileParallelism: false,
          // These type into other people's terminal programs, which now and then drop a key.
          retry: 1,
        },
      },
      {
        test: {
          ...timeouts,
          name: 'truth',
          include: ['test/real/truth/*.test.ts'],
          testTimeout: 420_000,
          retry: 1,
        },
      },
    ],
  },
}));
