import { UNITS, type Units } from '../../data/cloud';
import { createUnitsError } from '../units';

/** In metres: the longest sides that make each unit plausible. Centimetres and inches are rare, so they need a typical size. */
const PLAUSIBLE_LENGTHS: Record<Units, [min: number, max: number]> = {
  m: [0, 2.5],
  mm: [0.01, 25],
  cm: [0.025, 0.6],
  in: [0.025, 0.6],
};
/** In metres. A format's own units stay a candidate up to the size of a room. */
const MAX_NOMINAL_LENGTH = 25;

/** The units in which a mesh whose longest side is `length` is an object. Throws an `AmbiguityError` unless one fits. */
export function inferMeshUnits(length: number, nominalUnits?: Units): Units {
  const all = Object.keys(PLAUSIBLE_LENGTHS) as Units[];
  const plausible = all.filter((units) => {
    const [metres, [min, max]] = [length * UNITS[units], PLAUSIBLE_LENGTHS[units]];
    return metres >= min && metres <= max;
  });
  if (nominalUnits && plausible.includes(nominalUnits)) return nominalUnits;
  if (nominalUnits && length * UNITS[nominalUnits] <= MAX_NOMINAL_LENGTH) plausible.unshift(nominalUnits);
  if (plausible.length === 1) return plausible[0];
  throw createUnitsError(length, plausible.length > 0 ? plausible : all);
}
