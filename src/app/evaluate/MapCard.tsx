import { type ReactNode, useMemo } from 'react';
import { chooseLandmarks, computeEmbedding, LabelOutlierDetector } from '../../client';
import { GalleryMap } from '../map/GalleryMap';
import { inspectQueries } from '../store/evaluation';
import type { ScanItem } from '../store/state';

/** For an evaluation of each view against all the others, whose matrix is square. */
export function MapCard({ views, matrix }: { views: ScanItem[]; matrix: Float32Array }): ReactNode {
  const map = useMemo(() => {
    const getRow = (view: number): Float32Array => matrix.subarray(view * views.length, (view + 1) * views.length);
    const landmarks = chooseLandmarks(views);
    const detector = new LabelOutlierDetector(views);
    for (const view of views.keys()) detector.record(view, getRow(view));
    return { points: computeEmbedding(landmarks, landmarks.map(getRow)).points, outliers: detector.list() };
  }, [views, matrix]);
  return (
    <section className="card wide" aria-label="Map">
      <h3>Map</h3>
      <GalleryMap views={views} {...map} onOpen={(view, like) => inspectQueries([view], 0, like)} />
      <p className="note">
        Views that are alike lie near each other, as far as a plane allows. Click one to open it; Ctrl + wheel zooms.
      </p>
    </section>
  );
}
