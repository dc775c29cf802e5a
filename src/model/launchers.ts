/** The name of a POSIX shell. A login shell has a `-` in front in the process table. */
export const SHELL = /^-?(?:ba|da|z|k|a)?sh$/;
/** Programs that start a process on behalf of their own parent. `disclaimer` is Claude Desktop's, on macOS. */
export const LAUNCHER = /^(?:np[mx]|pnp[mx]|yarn|bunx|uvx?|env|timeout|sudo|mise|volta|disclaimer)$/;
