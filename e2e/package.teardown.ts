import { rmSync } from 'node:fs';
import { test } from 'playwright/test';
import { INSTALL_DIRECTORY } from './server';

test('the installed package is removed', () => rmSync(INSTALL_DIRECTORY, { recursive: true, force: true }));
