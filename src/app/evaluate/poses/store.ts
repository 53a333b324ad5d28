import { create } from 'zustand';
import type { MeshSamples, PoseEvaluation, PoseTarget, ScanImage } from '../../../client';
import type { Problem } from '../../../data/errors';
import type { Job } from '../../../data/job';
import { isUnusedBopDirectory } from '../../../formats/bop/layout';
import { parseImageId } from '../../../formats/datasets/names';
import type { DroppedFile } from '../../shell/files';
import { engine, runTask } from '../../store/engine';
import { waitUntilStarted } from '../../store/startup';
import { reportProblems, setDomainState, setState, useStore } from '../../store/state';

const IMAGE_PATH = /\/(depth|rgb|gray)(_\w+)?\/\d+\.\w+$/;

export interface PoseSet {
  files: DroppedFile[];
  report: PoseEvaluation;
  /** Of the images that could not be read. Their targets count as missed. */
  problems: Problem[];
}

export const usePoseSet = create<{ poseSet?: PoseSet }>(() => ({}));

let controller = new AbortController();

// The tab shows one evaluation of objects, of names or of poses.
useStore.subscribe(({ objects }) => objects.evaluation && closePoseSet());

/** A finished result stays until the next one replaces it. */
export async function evaluatePoseSet(dropped: DroppedFile[]): Promise<void> {
  setState({ domain: 'objects', tab: 'evaluate', problems: [] });
  controller.abort();
  controller = new AbortController();
  // A server would be sent these too. The dropped directory itself may have any name.
  const files = dropped.filter(({ path }) => !path.split('/').slice(1, -1).some(isUnusedBopDirectory));
  const problems: Problem[] = [];
  const report = await runTask(async (job) => {
    await waitUntilStarted();
    return engine.evaluatePoses(files, { ...job, onProblem: (problem) => problems.push(problem) });
  }, controller);
  reportProblems(problems);
  if (!report) return;
  setDomainState({ evaluation: null, inspection: null }, 'objects');
  usePoseSet.setState({ poseSet: { files, report, problems } });
}

export function closePoseSet(): void {
  usePoseSet.setState({ poseSet: undefined });
}

/** The image and the mesh of one target. */
export async function loadTarget(
  { files }: PoseSet,
  { sceneId, imageId, objectId }: PoseTarget,
  job: Job,
): Promise<{ image: ScanImage; samples: MeshSamples }> {
  job.onProgress?.({ stage: 'Reading the target', done: 0, total: 1 });
  const needed = files.filter(({ path }) => !IMAGE_PATH.test(path) || parseImageId(path) === imageId);
  const { frame, mesh } = await engine.readPoseTarget(needed, { sceneId, imageId, objectId });
  const gallery = await engine.openViews([{ scan: mesh, object: `${objectId}` }], job);
  const [image, samples] = await Promise.all([engine.getImage(frame), gallery.sampleMesh(1)]).finally(gallery.close);
  return { image: image as ScanImage, samples: samples as MeshSamples };
}
