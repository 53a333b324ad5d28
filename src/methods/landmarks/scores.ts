import type { Verdict } from '../../data/answer';
import { findIndices } from '../../data/lists';
import type { GlobalSimilarity } from '../../matching/global-descriptors';

// One unit of score is about the standard deviation of each similarity among unrelated frames.

const WEIGHTS = { landmarks: 500, denseColors: 170, histograms: 11, support: 0.5 };
/** Any two frames give some motion this much support. */
const CHANCE_SUPPORT = 5;
/** From this support on, chance is an unlikely cause. */
export const MIN_SUPPORT = 10;
/** The runner-up underestimates chance in a gallery of few places, and overestimates it where places overlap. */
const THRESHOLD = { min: 15, max: 22 };
/** A known place exceeds the threshold by this score. */
const MARGIN = 6;
const CONFIDENCE_SCALE = 4;
const MIN_LANDMARK_COUNT = 100;
/** The appearance score of two frames of one place, and of a frame against its copy. */
const TYPICAL_SCORES = { samePlace: 10, copy: 450 };
/** Keeps the frames of a slow pan from being taken for copies. */
const NEAR_COPY_DISTANCE = 0.02;

export function scoreAppearance({ landmarks, denseColors, histograms }: GlobalSimilarity): Float32Array {
  return landmarks.map(
    (_, v) =>
      WEIGHTS.landmarks * landmarks[v] + WEIGHTS.denseColors * denseColors[v] + WEIGHTS.histograms * histograms[v],
  );
}

export function computeMapDistance(appearance: number): number {
  const { samePlace, copy } = TYPICAL_SCORES;
  if (appearance >= copy) return 0;
  return Math.exp(-Math.max(0, appearance) / samePlace) + NEAR_COPY_DISTANCE * (1 - appearance / copy);
}

/** Frames that overlap only in part have a low `appearance`, which does not count against enough `support`. */
export function scoreCandidate(appearance: number, support: number): number {
  const base = support >= MIN_SUPPORT ? Math.max(appearance, THRESHOLD.min) : appearance;
  return base + WEIGHTS.support * Math.max(0, support - CHANCE_SUPPORT);
}

/** A view's distance: under one half if `score` exceeds the threshold by `MARGIN`. */
export function computeUncertainty(score: number, runnerUp: number): number {
  const excess = score - Math.min(THRESHOLD.max, Math.max(THRESHOLD.min, runnerUp)) - MARGIN;
  return (1 - excess / Math.sqrt(excess ** 2 + CONFIDENCE_SCALE ** 2)) / 2;
}

/** What is known of a query's best view. */
export interface VerdictInput {
  uncertainty: number;
  appearance: number;
  /** The highest appearance score of any other place. */
  runnerUp: number;
  support: number;
}

/** `positions` are those of the query's landmarks. */
export function computeVerdict(
  { uncertainty, appearance, runnerUp, support }: VerdictInput,
  positions: Float32Array,
): Verdict {
  // Any two bare walls look alike, so appearance alone never makes a place known.
  const confidence = (1 - uncertainty) / (support < MIN_SUPPORT ? 2 : 1);
  const known = confidence >= 0.5;
  if (known) return { known, confidence, reasons: [] };
  const landmarkCount = positions.length / 3;
  const countWithDepth = findIndices(landmarkCount, (i) => positions[3 * i + 2] > 0).length;
  const causes: [applies: boolean, reason: string][] = [
    [landmarkCount < MIN_LANDMARK_COUNT, 'The image is too dark or plain to give many landmarks'],
    [2 * countWithDepth < landmarkCount, 'Most of its landmarks have no depth'],
    [appearance < THRESHOLD.min, 'No enrolled frame looks much like it'],
    [runnerUp >= THRESHOLD.min && appearance - runnerUp < MARGIN, 'It looks almost as much like another place'],
    [true, `${support < MIN_SUPPORT ? 'Too few' : 'Only some'} of its landmarks line up with the nearest frame’s`],
  ];
  const reasons = causes.filter(([applies]) => applies).map(([, reason]) => reason);
  return { known, confidence, reasons };
}
