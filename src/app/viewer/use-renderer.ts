import { type RefCallback, useCallback, useState } from 'react';
import { flushSync } from 'react-dom';
import { reportProblems, runWhenIdle } from '../store/state';
import { CloudRenderer } from './cloud-renderer';

/**
 * A renderer for the canvas that is given the ref, and whether its image is complete. Each new image renders the
 * caller again, so that what is drawn over the canvas keeps in step.
 */
export function useRenderer(): [RefCallback<HTMLCanvasElement>, CloudRenderer | null, { complete: boolean } | null] {
  const [renderer, setRenderer] = useState<CloudRenderer | null>(null);
  const [image, setImage] = useState<{ complete: boolean } | null>(null);
  const attach = useCallback((canvas: HTMLCanvasElement) => {
    try {
      const created = new CloudRenderer(canvas, (complete) => flushSync(() => setImage({ complete })));
      setRenderer(created);
      return () => {
        created.dispose();
        runWhenIdle(() => created.loseContext());
      };
    } catch (error) {
      reportProblems([`The 3D view needs WebGL 2: ${(error as Error).message}`]);
    }
  }, []);
  return [attach, renderer, image];
}
