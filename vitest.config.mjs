import { defineConfig } from 'vitest/config';

// The limits only end a stuck test: tests wait on events, and none measures speed.
const patience = { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 20_000, interval: 25 } } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...patience,
          name: 'main',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/real/**'],
        },
      },
      {
        test: {
          ...patience,
          name: 'real',
          include: ['test/real/*.test.ts'],
          testTimeout: 240_000,
          fileParallelism: false,
          // These type into other people's terminal programs, which now and then drop a key.
          retry: 1,
        },
      },
    ],
  },
});
