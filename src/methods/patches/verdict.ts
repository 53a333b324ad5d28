import type { Evidence, Verdict } from '../../data/answer';
import { sum } from '../../data/lists';
import { getLabelKey } from '../../data/view';
import type { ScanKind } from '../../verification/range-image';
import { toProbability } from '../../verification/score';
import type { Measurement } from '../../verification/stages';
import type { Terms } from '../../verification/terms';
import type { Hypothesis } from './hypotheses';
import type { Ranking } from './ranker';

/** The weights were fitted on galleries of about this many objects. */
const TYPICAL_OBJECT_COUNT = 16;
/** About 10 cm² of surface. Less than that fits nearly anything. */
const MIN_PATCH_COUNT = 40;
const SIZE_TOLERANCE = { larger: 1.2, smaller: 2.5 };

/** The terms that make up each test, with their usual values for a right name, and the words for its failure. */
const TESTS: { terms: Partial<Terms>; failure: string }[] = [
  {
    terms: { area: 6, coverage: 0.8, fit: -0.2 },
    failure: 'depth test: too little of its surface is confirmed',
  },
  { terms: { outline: 0.65 }, failure: 'outline test: the thing does not end where the view does' },
  { terms: { color: 1.7, palette: 2.3 }, failure: 'colour test: the colours differ' },
  { terms: { support: 0.45 }, failure: 'support test: it does not rest on a surface as it did when it was taught' },
  { terms: { rarity: 4 }, failure: 'colour test: its colours do not stand out from the scene' },
  { terms: { print: 0.5 }, failure: 'print test: the patterns do not line up' },
  { terms: { patches: 0.5 }, failure: 'surface test: the patches or the size differ' },
];

/**
 * What a gallery of `objectCount` objects subtracts from the log odds of each. Among more objects, each is less likely to
 * be the one. A scene offers a small gallery as many chance matches as ever, so there the penalty stops at 0.
 */
export function computeGalleryPenalty(objectCount: number, kind: ScanKind): number {
  const penalty = 0.5 * Math.log(objectCount / TYPICAL_OBJECT_COUNT);
  return kind === 'scene' ? Math.max(0, penalty) : penalty;
}

/** Refuses a cut-out query that is too small to judge, and adds to an unknown one what its size and colour tell. */
export function qualifyVerdict(verdict: Verdict, { summary, candidates }: Ranking, usedColor: boolean): Verdict {
  const isTooSmall = summary.positions.length / 3 < MIN_PATCH_COUNT;
  if (verdict.known && !isTooSmall) return verdict;
  const sizes = candidates.map(({ model }) => model.diameter).sort((a, b) => a - b);
  const [smallest, largest] = [sizes[0], sizes[sizes.length - 1]];
  // Diameters of patches are smaller than the size that is reported of a cloud, so only their ratio is stated.
  const formatRatio = (diameter: number): string =>
    `It is ${Number((summary.diameter / diameter).toPrecision(2))} times the size of`;
  const reasons = [
    isTooSmall && 'It has too few points to be sure',
    summary.diameter > SIZE_TOLERANCE.larger * largest && `${formatRatio(largest)} the largest enrolled object`,
    summary.diameter * SIZE_TOLERANCE.smaller < smallest && `${formatRatio(smallest)} the smallest enrolled object`,
    ...verdict.reasons,
    !usedColor && 'Only shape was compared, since the query or the nearest view has no colour',
  ].filter((reason) => reason !== false);
  return { ...verdict, known: false, confidence: verdict.confidence * (isTooSmall ? 0.5 : 1), reasons };
}

/** `overlapping` are the hypotheses for the same thing, best first. `logOdds` is `best`'s, less any penalties. */
export function computeVerdict(best: Hypothesis, logOdds: number, overlapping: Hypothesis[]): Verdict {
  const probability = toProbability(logOdds);
  const evidence = createEvidence(best, Boolean(best.model.weights.print));
  if (logOdds < 0) return { known: false, confidence: probability, reasons: [explainFailure(best)], evidence };
  // A second object that fits as well lowers the confidence to one half.
  const runnerUp = overlapping.find(({ view }) => getLabelKey(view) !== getLabelKey(best.view));
  const margin = Math.tanh(0.5 * Math.max(0, best.logOdds - (runnerUp?.logOdds ?? -Infinity)));
  return { known: true, confidence: 0.5 + (probability - 0.5) * margin, reasons: [], evidence };
}

export function createEvidence(measurement: Measurement, usedColor: boolean): Evidence {
  const { confirmed, hidden, contradicted, outline, printCorrelation, colorError, hueShift } = measurement;
  const colorEvidence = usedColor
    ? { print: printCorrelation, colorDifference: Math.exp(colorError), hueShift }
    : { print: null, colorDifference: null, hueShift: null };
  return { confirmed, hidden, contradicted, outline, ...colorEvidence };
}

/** For a thing in which no view could be placed. */
export function createUnmatchedVerdict(nearest: string | undefined): Verdict {
  const subject = nearest ? `The nearest object, ${nearest}, fails` : 'Every object fails';
  return { known: false, confidence: 0, reasons: [`${subject} the depth test: no pose fits`] };
}

/** Names the test that costs the most odds. */
function explainFailure({ terms, model, view, logOdds }: Hypothesis): string {
  if (logOdds >= 0) return `It resembles ${view.object}, but too little to outweigh a better match or a chance one`;
  const losses = TESTS.map(({ terms: usual, failure }) => {
    const names = Object.keys(usual) as (keyof Terms)[];
    return { failure, loss: sum(names.map((name) => (model.weights[name] ?? 0) * ((usual[name] ?? 0) - terms[name]))) };
  });
  const failsHue = model.hue && model.hue.bias + model.hue.weight * terms.hue < 0;
  const { failure } = failsHue
    ? { failure: 'colour test: the hue differs' }
    : losses.sort((a, b) => b.loss - a.loss)[0];
  return `The nearest object, ${view.object}, fails the ${failure}`;
}
