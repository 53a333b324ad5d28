import { InputError } from '../data/errors';
import type { Job } from '../data/job';
import { countPoints, type Source } from '../data/source';
import type { EngineContext } from './context';

/** Renders a frame of two cameras in its colour camera. Any other source is returned as it is. */
export async function alignSource(context: EngineContext, source: Source, { signal }: Job = {}): Promise<Source> {
  if (source.kind !== 'frame' || !source.colorView) return source;
  const { colorView } = source;
  const [gpu, { alignDepth }] = await Promise.all([context.getGpu(), import('../geometry/depth-alignment')]);
  const aligned = await gpu.run((scope) => alignDepth(scope, source, colorView), signal);
  if (countPoints(aligned) > 0) return aligned;
  throw new InputError(`has no depth readings inside ${colorView.mask ? 'its mask' : "the colour camera's view"}`);
}
