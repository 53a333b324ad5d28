import type { ScanKind } from './range-image';
import type { Measurement } from './stages';
import type { Template } from './template';

/** Samples are independent if they lie this far apart: in metres, and for each metre of depth, which is two pixels. */
const SAMPLE_SPACING = { least: 0.005, perMetre: 0.004 };
/** Colours that cover under 1% of a scene are all equally rare. */
const MIN_COLOR_FREQUENCY = -4.5;
/** In radians, times the saturation. */
const HUE_TOLERANCE = 0.13;
/** A view that shows no support gets the value that is evidence neither way. */
const UNKNOWN_SUPPORT = 0.45;

/** What a measurement's terms depend on. */
export interface Context {
  kind: ScanKind;
  template: Pick<Template, 'area' | 'pointCount'>;
  /** The patch ranker's novelty score for the template's object, where it ranked this part of the scan. */
  noveltyScore?: number;
  /** From 0 to 1: how nearly the pose rests on a plane as the view did, where that is known. */
  support?: number;
}

/** What the models of score.ts weigh. Larger values are better, except for `hue`. */
export type Terms = Record<
  'fit' | 'area' | 'coverage' | 'outline' | 'print' | 'color' | 'palette' | 'rarity' | 'patches' | 'support' | 'hue',
  number
>;

export function computeTerms(measurement: Measurement, { kind, template, noveltyScore, support }: Context): Terms {
  const { confirmed, presumed, covered } = measurement;
  const sampleArea = Math.max(SAMPLE_SPACING.least, SAMPLE_SPACING.perMetre * measurement.pose[11]) ** 2;
  const sampleCount = (confirmed + presumed) * Math.min(template.pointCount, template.area / sampleArea);
  const segmentCoverage = measurement.label > 0 ? Math.min(1, 2 * covered) : 0;
  const print = Math.tanh(0.1 * measurement.printCorrelation * Math.sqrt(sampleCount));
  return {
    fit: Math.log(measurement.searchScore),
    area: Math.log((confirmed * template.area) / sampleArea),
    coverage: kind === 'scene' ? segmentCoverage : covered,
    outline: measurement.outline,
    // Variants of a product share their print, so it counts only as far as the hue agrees.
    print: print / (1 + (measurement.hueShift / HUE_TOLERANCE) ** 2),
    color: -measurement.colorError,
    palette: -measurement.paletteError,
    rarity: -Math.max(MIN_COLOR_FREQUENCY, measurement.colorFrequency),
    // In a scene a segment may well be wrong, so its patches count only in favour, as far as the template covers it.
    patches: kind === 'scene' ? covered * Math.max(0, -(noveltyScore ?? 0)) : -(noveltyScore ?? 0),
    support: support ?? UNKNOWN_SUPPORT,
    hue: measurement.hueShift,
  };
}
