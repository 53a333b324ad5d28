// npm runs this to pack the package, and to install it from git. `npm ci` runs it too, but what follows that builds for itself.
import { execSync } from 'node:child_process';

if (process.env.npm_command !== 'ci') execSync('npm run build', { stdio: ['ignore', 2, 2] });
