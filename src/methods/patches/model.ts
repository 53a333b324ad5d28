import { hasColor, type View } from '../../data/view';
import { COLOR_BINS } from '../../features/patches';
import { getGlobalAppearance } from './describe';

/** One object, described by all its views. */
export interface Model {
  views: View[];
  /** The largest of its views'. */
  diameter: number;
  /** Whether all its views have colour. If not, it is compared by shape alone. */
  hasColor: boolean;
  /** The mean of its views' colour histograms. */
  colors: Float32Array;
}

export function createModel(views: View[]): Model {
  const appearances = views.map(getGlobalAppearance);
  const colors = new Float32Array(COLOR_BINS);
  for (const appearance of appearances) {
    for (let bin = 0; bin < COLOR_BINS; bin++) colors[bin] += appearance.colors[bin] / views.length;
  }
  const diameter = appearances.reduce((largest, { diameter }) => Math.max(largest, diameter), 0);
  return { views, diameter, hasColor: views.every(hasColor), colors };
}
