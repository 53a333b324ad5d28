import longLoop from '#shaders/gpu/long_loop.wgsl';
import { Gpu } from './gpu';

const ITERATION_COUNT = 70_000;

/** Some releases of lavapipe silently end a loop after tens of thousands of iterations, which would corrupt large inputs. */
export function supportsLongLoops(device: GPUDevice): Promise<boolean> {
  return new Gpu(device).run(async (scope) => {
    const results = scope.createBuffer(1);
    scope.dispatch(longLoop, { results, iterationCount: ITERATION_COUNT }, { groups: 1 });
    return (await scope.readWords(results, 1))[0] === ITERATION_COUNT;
  });
}
