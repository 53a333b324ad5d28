import type { Terms } from './terms';

/** A logistic model of whether a hypothesis names the right object. */
export interface Model {
  bias: number;
  weights: Partial<Terms>;
  /** A second logistic factor, of the hue alone: variants of a product agree in everything else. */
  hue?: { bias: number; weight: number };
}

/** The logarithm of the odds that the name is right. */
export function computeLogOdds(terms: Terms, { bias, weights, hue }: Model): number {
  let logOdds = bias;
  for (const name in weights) logOdds += (weights[name as keyof Terms] ?? 0) * terms[name as keyof Terms];
  if (!hue) return logOdds;
  // The odds against a product of two logistic factors.
  const [first, second] = [Math.exp(-logOdds), Math.exp(-hue.bias - hue.weight * terms.hue)];
  return -Math.log(first + second + first * second);
}

export function toProbability(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
