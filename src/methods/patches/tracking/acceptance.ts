// Whether an object is still where its refined pose puts it. Its name is known, so this asks less than a search does.
import type { Measurement } from '../../../verification/stages';
import type { Template } from '../../../verification/template';

/**
 * `confirmed` is a share of the template. `distinctness` adds the edges along the visible rim to the print's correlation,
 * since a patch of a table fits any flat view. A pose that does not continue the last frame's must show more.
 */
const MINIMA = { continued: { confirmed: 0.12, distinctness: 0.35 }, resumed: { confirmed: 0.3, distinctness: 0.6 } };
/** Fewer points fit nearly anything. */
const MIN_CONFIRMED_COUNT = 12;
/** The edges of a smaller visible share count as if it were this large, since a few may be there by chance. */
const MIN_RIM_SHARE = 0.5;
/** Of the points that have a depth to be compared with. */
const MAX_CONTRADICTED = 0.3;
/** The typical difference of a point's colour, where 0.1 is noise and 1 is another colour. */
const MAX_COLOR_DIFFERENCE = 0.55;
/** In radians, times the saturation. */
const MAX_HUE_SHIFT = 0.12;
/** Print fades slowly as an object turns or the light changes. It vanishes at once if another thing takes its place. */
const MAX_PRINT_DROP = 0.5;

export interface AcceptanceContext {
  template: Template;
  usedColor: boolean;
  /** Whether the pose was refined from where the object was seen in the last frame. */
  isContinued: boolean;
  /** The correlation of the patterns at the last sighting. */
  lastPrint: number;
}

export function isAccepted(measurement: Measurement, context: AcceptanceContext): boolean {
  const { confirmed, presumed, contradicted, outline, printCorrelation, colorError, hueShift } = measurement;
  const { template, usedColor, isContinued, lastPrint } = context;
  const minima = MINIMA[isContinued ? 'continued' : 'resumed'];
  const print = usedColor ? Math.max(0, printCorrelation) : 0;
  const hasSameColor =
    Math.exp(colorError) <= MAX_COLOR_DIFFERENCE && hueShift <= MAX_HUE_SHIFT && lastPrint - print <= MAX_PRINT_DROP;
  return (
    confirmed >= Math.max(minima.confirmed, MIN_CONFIRMED_COUNT / template.pointCount) &&
    contradicted <= MAX_CONTRADICTED * (confirmed + contradicted) &&
    outline / Math.max(MIN_RIM_SHARE, confirmed + presumed) + print >= minima.distinctness &&
    (!usedColor || hasSameColor)
  );
}
