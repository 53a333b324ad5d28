import { lazy, type ReactNode, Suspense } from 'react';
import type { RankingResult } from '../store/state';

const CameraMap = lazy(() => import('./CameraMap'));

/** Nothing unless the answer has a camera pose. */
export function CameraPosePanel({
  result: { cameraPose, query, lists, gallery },
}: {
  result: RankingResult;
}): ReactNode {
  return (
    cameraPose && (
      <Suspense>
        <CameraMap name={query.name} cameraPose={cameraPose} match={lists[0][0].item} gallery={gallery} />
      </Suspense>
    )
  );
}
