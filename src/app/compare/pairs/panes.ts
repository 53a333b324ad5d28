import type { PairExplanation, PairSide, PairsExplanation } from '../../../client';
import type { Vec3 } from '../../../data/cloud';
import { formatLength } from '../../../data/quantities';
import type { Layer, Pane, Scale } from '../../viewer/layers';
import { getLayout } from '../sides';

/** The error at the end of the ramp, in metres. */
const LARGE_ERROR = { object: 0.005, place: 0.04 };
/** A room's depth makes its spacing look wider than it is. */
const PLACE_DOT_SIZE = 1.2;
/** The match's colour in both themes, near enough. It is not on the ramp. */
const MATCH_COLOR: Vec3 = [240, 118, 24];

export function createScales({ query }: PairsExplanation): Record<string, Scale> {
  const large = query.image ? LARGE_ERROR.place : LARGE_ERROR.object;
  const ends: Scale['ends'] = ['no error', `${formatLength(large)} or more`];
  return { error: { title: 'Error', domain: [0, large], ends, hint: 'There is no pose to measure errors by.' } };
}

/** A pane for each side. What the first match does not explain of the query is faded. */
export function createSidePanes({ query, pairs }: PairsExplanation, colouring: string): Pane[] {
  const errors = pairs[0]?.fit?.errors;
  const highlights = errors && colouring !== 'error' ? (point: number) => Number.isFinite(errors[point]) : undefined;
  const layers = [{ ...createLayer(query, errors), highlights }, ...pairs.map(({ view }) => createLayer(view))];
  return getLayout(layers.length).map((side) => ({ layers: [layers[side]] }));
}

/** The match, moved onto the query. Among the errors' colours it has one of its own. */
export function createOverlayPane({ query, view, fit }: PairExplanation, colouring: string): Pane {
  const match = { ...createLayer(view), pose: fit?.pose };
  const tint = colouring === 'error' && { getColor: () => MATCH_COLOR, dotSize: 0.6 };
  return { layers: [createLayer(query, fit?.errors), { ...match, ...tint }] };
}

function createLayer({ cloud, image }: PairSide, errors?: Float32Array): Layer {
  return {
    cloud,
    dotSize: image && PLACE_DOT_SIZE,
    scalars: errors && { error: (point) => (Number.isFinite(errors[point]) ? errors[point] : Number.NaN) },
  };
}
