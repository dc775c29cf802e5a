import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/real/vscode/*.test.ts'],
    testTimeout: 300_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 90_000, interval: 1000 } },
  },
});
