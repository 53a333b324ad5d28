import type { ScanKind } from './range-image';
import type { Model } from './score';

/** `npm run accuracy -- verifier` fits such weights, and scores each source with those that were fitted without it. */
export const MODELS: Record<ScanKind, Record<'color' | 'shape', Model>> = {
  scene: {
    color: {
      bias: -29.3,
      weights: { print: 9.5, palette: 4.3, support: 4, outline: 3, patches: 2, coverage: 1.5, rarity: 1.3, area: 1.3 },
      hue: { bias: 8.6, weight: -65 },
    },
    shape: { bias: -6.4, weights: { patches: 5, support: 2, outline: 2, coverage: 1.5 } },
  },
  cutOut: {
    color: { bias: -6.75, weights: { print: 6.5, patches: 4.5, color: 1, palette: 0.5, fit: 0.5 } },
    shape: { bias: -7.4, weights: { patches: 4.8, coverage: 4.2, fit: 1 } },
  },
};
