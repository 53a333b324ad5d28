// Fits a verifier's model to labelled hypotheses, by maximum likelihood with a weak prior on the weights.
import { range, sum } from '../../../src/data/lists';
import { suppressNonMaxima } from '../../../src/methods/patches/scenes/suppression';
import type { ScanKind } from '../../../src/verification/range-image';
import { computeLogOdds, type Model, toProbability } from '../../../src/verification/score';
import type { Terms } from '../../../src/verification/terms';
import type { Sample, Trial } from './samples';

const STEP_COUNT = 300;
/** The standard deviation of a standardised weight. */
const PRIOR_DEVIATION = 1;
/** This share of the labels may be wrong. */
const LABEL_NOISE = 0.003;
/** Wrong names below these log odds teach nothing. */
const MIN_LOG_ODDS = -7;
const HUE_SCALE = 0.05;

/** The trial's samples with the odds that `model` gives them, best first. */
export function rescore({ samples }: Trial, model: Model): Sample[] {
  return samples
    .map((sample) => ({ ...sample, logOdds: computeLogOdds(sample.terms, model) }))
    .sort((a, b) => b.logOdds - a.logOdds);
}

/** Starts from `start`, and fits the terms that it weighs. Each round chooses the samples that the last would answer with. */
export function fitModel(trials: Trial[], kind: ScanKind, start: Model): Model {
  const model = range(2).reduce((last) => {
    const groups = trials.map((trial) => chooseSamples(rescore(trial, last), kind));
    return fitWeights(groups, last, kind);
  }, start);
  return kind === 'scene' ? calibrateBias(trials, model) : model;
}

/** The best sample of each true thing, and the wrong ones: in a cut-out, the best of each object. */
function chooseSamples(samples: Sample[], kind: ScanKind): Sample[] {
  const getKey = (sample: Sample): unknown =>
    sample.truth >= 0 ? sample.truth : kind === 'cutOut' ? sample.view.object : sample;
  return [...Map.groupBy(samples, getKey).values()]
    .map(([first]) => first)
    .filter(({ truth, isUnscored, logOdds }) => truth >= 0 || (!isUnscored && logOdds > MIN_LOG_ODDS));
}

/** Many wrong samples lose to a right one anyway. This shifts the bias so that the names' confidences hold on average. */
function calibrateBias(trials: Trial[], model: Model): Model {
  const accepted = trials
    .flatMap((trial) => suppressNonMaxima(rescore(trial, model), -2).map(({ hypothesis }) => hypothesis as Sample))
    .filter(({ truth, isUnscored }) => truth >= 0 || !isUnscored);
  const computeExcess = (shifted: Model): number =>
    Math.abs(
      sum(accepted.map(({ terms, truth }) => toProbability(computeLogOdds(terms, shifted)) - Number(truth >= 0))),
    );
  return range(41)
    .map((step) => ({ ...model, bias: model.bias + 0.1 * step - 2 }))
    .reduce((a, b) => (computeExcess(b) < computeExcess(a) ? b : a));
}

/** Gradient descent by Adam. Of a cut-out's `group`, the right sample should also be the best. */
function fitWeights(groups: Sample[][], start: Model, kind: ScanKind): Model {
  const names = Object.keys(start.weights) as (keyof Terms)[];
  const all = groups.flat();
  const means = names.map((name) => sum(all.map(({ terms }) => terms[name])) / all.length);
  const deviations = names.map((name, k) =>
    Math.sqrt(sum(all.map(({ terms }) => (terms[name] - means[k]) ** 2)) / all.length),
  );
  const rows = groups.map((group) =>
    group.map(({ terms, truth }) => ({
      values: [...names.map((name, k) => (terms[name] - means[k]) / deviations[k]), 1],
      hue: terms.hue / HUE_SCALE,
      isRight: truth >= 0,
    })),
  );
  const hueIndex = names.length + 1;
  const parameters = [...names.map(() => 0), 0, -1, 5];
  const [momenta, variances] = [parameters.map(() => 0), parameters.map(() => 0)];
  for (let step = 1; step <= STEP_COUNT; step++) {
    const gradient = parameters.map(
      (value, k) => (k < names.length ? 1 : k === hueIndex ? 0.1 : 0) * (value / PRIOR_DEVIATION ** 2),
    );
    for (const group of rows) {
      const factors = group.map(({ values, hue }) => [
        toProbability(values.reduce((total, value, k) => total + value * parameters[k], 0)),
        start.hue ? toProbability(parameters[hueIndex] * hue + parameters[hueIndex + 1]) : 1,
      ]);
      const odds = factors.map(([a, b]) => (a * b) / (1 + 1e-9 - a * b));
      const isRanked = kind === 'cutOut' && group.some(({ isRight }) => isRight);
      for (const [i, { values, hue, isRight }] of group.entries()) {
        const [a, b] = factors[i];
        const p = a * b;
        // The derivative of the loss by the logarithm of p.
        const named = isRight ? -p / (p + LABEL_NOISE) : p / (1 - p + LABEL_NOISE);
        const slope = named + (isRanked ? (odds[i] / sum(odds) - Number(isRight)) / (1 - p + LABEL_NOISE) : 0);
        for (const [k, value] of values.entries()) gradient[k] += slope * (1 - a) * value;
        gradient[hueIndex] += slope * (1 - b) * hue;
        gradient[hueIndex + 1] += slope * (1 - b);
      }
    }
    for (const [k, value] of gradient.entries()) {
      momenta[k] += 0.1 * (value - momenta[k]);
      variances[k] += 0.01 * (value ** 2 - variances[k]);
      parameters[k] -= (0.1 * (1 - step / STEP_COUNT) * momenta[k]) / (Math.sqrt(variances[k]) + 1e-9);
    }
  }
  const weights = names.map((_, k) => parameters[k] / deviations[k]);
  return {
    bias: parameters[names.length] - sum(weights.map((weight, k) => weight * means[k])),
    weights: Object.fromEntries(names.map((name, k) => [name, weights[k]])),
    ...(start.hue && { hue: { bias: parameters[hueIndex + 1], weight: parameters[hueIndex] / HUE_SCALE } }),
  };
}
