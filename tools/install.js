// Runs `npm ci` if node_modules is missing or outdated. It runs on a fresh clone, so it imports only Node.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const getModifiedTime = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json'))
  execSync('npm ci --include=dev', { stdio: 'inherit' });
