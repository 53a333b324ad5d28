import { sum } from '../../data/lists';

/** Fewer pixels of one value are antialiasing or noise. */
const MIN_LABEL_AREA = 100;
/** A masked photograph changes value at most pixels, and a label image only at region borders. */
const MAX_TRANSITION_FRACTION = 0.25;

/** Whether a mask's samples give several objects a label each. */
export function hasMultipleLabels(data: ArrayLike<number>, channelCount: number): boolean {
  const areas = new Map<number, number>();
  let [transitionCount, previous, runLength] = [0, 0, 0];
  // The pixel after the last is NaN, which ends the last run.
  for (let offset = 0; offset <= data.length; offset += channelCount) {
    let value = 0;
    for (let c = 0; c < channelCount; c++) value = 256 * value + data[offset + c];
    if (value === previous) runLength++;
    else {
      if (runLength > 0) areas.set(previous, (areas.get(previous) ?? 0) + runLength);
      [transitionCount, previous, runLength] = [transitionCount + 1, value, 0];
    }
  }
  const [, ...objectAreas] = [...areas.values()].filter((area) => area >= MIN_LABEL_AREA).sort((a, b) => b - a);
  return objectAreas.length > 1 && transitionCount < MAX_TRANSITION_FRACTION * sum(objectAreas);
}
