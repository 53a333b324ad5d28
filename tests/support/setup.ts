import * as fc from 'fast-check';
import { afterEach, expect } from 'vitest';

fc.configureGlobal({ seed: 20_130_522, numRuns: 20 });

if (process.env.SANITIZE) {
  const { takeFaults } = await import('./gpu');
  afterEach(async () => expect(await takeFaults(), 'undefined behaviour in kernels').toEqual([]));
}
