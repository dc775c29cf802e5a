// The baseline for `wrap`: starts the command in its arguments, and only pipes.
import { spawn } from 'node:child_process';

const child = spawn(process.argv[2], process.argv.slice(3));
process.stdin.pipe(child.stdin);
child.stdout.pipe(process.stdout);
child.stderr.pipe(process.stderr);
