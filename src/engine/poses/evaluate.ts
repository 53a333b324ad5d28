import { InputError } from '../../data/errors';
import { sum } from '../../data/lists';
import { removeMeshColor } from '../../data/mesh';
import type { BopImage } from '../../formats/bop/read';
import { encodeBopResults, type PoseEstimate } from '../../formats/bop/results';
import { createMemoryStore } from '../../gallery/memory-store';
import { getDefaultMethod } from '../../methods/table';
import { formatCount } from '../../report/plurals';
import type { DatasetInput, Gallery } from '../api';
import { type EngineContext, reportProblems } from '../context';
import { createGallery } from '../gallery';
import type { Frame } from '../scans';
import type { PoseEvaluation, PoseEvaluationOptions, PoseTarget } from './api';
import type { Recalls, ScoringModel } from './errors';
import { openPoseSet } from './pose-set';
import { scoreImage } from './score';

export async function evaluatePoses(
  context: EngineContext,
  inputs: DatasetInput[],
  options: PoseEvaluationOptions,
): Promise<PoseEvaluation> {
  const { signal, onProgress } = options;
  const set = await openPoseSet(context.host, inputs);
  const { images, absentCount } = set;
  const detail = `Skipped ${formatCount(absentCount, 'image')} that the targets file lists but the set lacks`;
  if (absentCount > 0) context.notify({ code: 'skipped-images', detail });
  const isAnnotated = images.every(({ truths }) => truths);

  const gallery = createGallery(context, createMemoryStore());
  const models = new Map<number, ScoringModel>();
  const estimates: PoseEstimate[] = [];
  const outcomes: PoseTarget[] = [];
  let seconds = 0;
  try {
    const objectIds = [...new Set(images.flatMap(({ instanceCounts }) => [...instanceCounts.keys()]))];
    for (const [done, objectId] of objectIds.entries()) {
      onProgress?.({ stage: 'Enrolling the models', done, total: objectIds.length });
      const scan = await set.readMesh(objectId);
      const mesh = options.ignoreMeshColor ? removeMeshColor(scan.mesh) : scan.mesh;
      await gallery.enroll({ scan: { ...scan, mesh }, object: String(objectId) }, { signal });
      if (isAnnotated) models.set(objectId, await set.readScoringModel(objectId));
    }

    for (const [done, image] of images.entries()) {
      onProgress?.({ stage: 'Finding poses', done, total: images.length });
      const frame = await set.readFrame(image).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        reportProblems([error.diagnostic], options);
      });
      const search = frame ? { frame, ...(await searchImage(gallery, image, frame, signal)) } : null;
      estimates.push(...(search?.estimates ?? []));
      seconds += search?.seconds ?? 0;
      if (isAnnotated) outcomes.push(...(await scoreImage(await context.getGpu(), image, search, models)));
    }
  } finally {
    await gallery.close();
  }

  const computeMean = (names: (keyof Recalls)[]): number | null =>
    isAnnotated
      ? sum(outcomes.flatMap(({ recalls }) => names.map((name) => recalls[name]))) / names.length / outcomes.length
      : null;
  const recalls = { mssd: computeMean(['mssd']), mspd: computeMean(['mspd']), vsd: computeMean(['vsd']) };
  return {
    targets: sum(images.flatMap(({ instanceCounts }) => [...instanceCounts.values()])),
    results: [
      { method: getDefaultMethod('objects'), ...recalls, recall: computeMean(['mssd', 'mspd', 'vsd']), seconds },
    ],
    outcomes,
    resultsFile: encodeBopResults(estimates),
  };
}

/** As in BOP's task, the search is told the objects and their counts, and nothing else. */
async function searchImage(
  gallery: Gallery,
  { sceneId, imageId, instanceCounts }: Pick<BopImage, 'sceneId' | 'imageId' | 'instanceCounts'>,
  frame: Frame,
  signal?: AbortSignal,
): Promise<{ estimates: PoseEstimate[]; seconds: number }> {
  const start = performance.now();
  const { objects } = await gallery.detect(frame, { instanceCounts: Object.fromEntries(instanceCounts), signal });
  const seconds = (performance.now() - start) / 1000;
  const estimates = objects.flatMap(({ object, objectPose: pose, confidence }) =>
    object !== null && pose
      ? { sceneId, imageId, objectId: Number(object), score: confidence ?? 0, pose, seconds }
      : [],
  );
  return { estimates, seconds };
}
