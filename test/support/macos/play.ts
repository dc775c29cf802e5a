// Set-up for the `macos` project: this process, and every Node process in a scratch home, plays macOS.
import { createRequire } from 'node:module';
import { BOOTED_AT, PRELOAD } from './stand-ins.js';

const require = createRequire(import.meta.url);

// esbuild would look for the binary of the platform that is played.
process.env.ESBUILD_BINARY_PATH = require.resolve(`@esbuild/linux-${process.arch}/bin/esbuild`);
process.env.STAND_IN_BOOTED_AT = BOOTED_AT;
process.env.PLAYS_MACOS = '1';
require(PRELOAD);
