export function wrap(_args: readonly string[]): void {}
