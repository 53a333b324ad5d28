// What following taught views and following meshes have in common.
import type { Vec3 } from '../../../data/cloud';
import { computeSquaredDistance } from '../../../data/framing';
import { composePoses, createTranslation, invertPose, type Pose } from '../../../data/pose';
import { getOrigin, type Source } from '../../../data/source';
import type { PosePrediction, Sighting } from '../../../data/tracking';
import type { Scope } from '../../../gpu/scope';
import type { RangeImage } from '../../../verification/range-image';
import { RECOVERY_RADIUS } from '../../../verification/tracking/follow-poses';
import { createRegionRenderer, type Region } from '../../../verification/tracking/region-image';
import { renderScan, uploadScans } from '../templates';

/** In metres around an object: as far as ICP moves it, and then compares its outline. */
const REGION_MARGIN = 0.04;
/** An object whose score falls below this share of its last one is also looked for around its prediction. */
const MIN_SCORE_RATIO = 0.7;
/** A pose at the edge of the recovery radius must score this many times as much as one at the prediction. */
const DISTANCE_PENALTY = 1.5;

/** An accepted pose of the object of `predictions[owner]`. Positions are in the scan's own coordinates. */
export interface Candidate {
  owner: number;
  score: number;
  centre: Vec3;
  predictedCentre: Vec3;
  /** Another object's centre cannot lie nearer than this, in metres. */
  clearance: number;
  createSighting(): Sighting;
}

export interface Stage {
  /** Indices of predictions. */
  owners: number[];
  /** Whether to look around the predicted poses, and not only at them. */
  isRecovery: boolean;
  /** Draws the scan around the objects. `imageToScan` takes the image's frame into the scan's own coordinates. */
  render(regions: Region[]): { image: RangeImage; imageToScan: Pose };
}

/** Calls `measure` for all predictions, and again for the objects that were not where they were predicted. */
export async function runStages(
  scope: Scope,
  source: Source,
  predictions: PosePrediction[],
  measure: (stage: Stage) => Promise<Candidate[]>,
): Promise<(Sighting | null)[]> {
  const renderRegions = createRenderer(scope, source);
  const runStage = async (owners: number[], isRecovery: boolean): Promise<Candidate[]> => {
    const margin = REGION_MARGIN + (isRecovery ? RECOVERY_RADIUS : 0);
    const render: Stage['render'] = (regions) => {
      const image = renderRegions(regions.map(({ centre, radius }) => ({ centre, radius: radius + margin })));
      return { image, imageToScan: composePoses(createTranslation(getOrigin(source)), invertPose(image.camera.pose)) };
    };
    return owners.length > 0 ? measure({ owners, isRecovery, render }) : [];
  };
  const followed = await runStage([...predictions.keys()], false);
  const doubtful = [...predictions.keys()].filter(
    (i) =>
      predictions[i].isActive &&
      !followed.some(({ owner, score }) => owner === i && score >= MIN_SCORE_RATIO * predictions[i].score),
  );
  const assigned = assignCandidates([...followed, ...(await runStage(doubtful, true))]);
  return predictions.map((_, owner) => assigned.get(owner)?.createSighting() ?? null);
}

/** A cloud or a masked frame is drawn whole, and once. */
function createRenderer(scope: Scope, source: Source): (regions: Region[]) => RangeImage {
  if (source.kind === 'frame' && !source.mask) return createRegionRenderer(scope, source);
  const [image] = renderScan(scope, uploadScans(scope, [source])[0], 'scene');
  return () => image;
}

/** Gives each owner its best candidate that no better one of another owner occupies. */
function assignCandidates(candidates: Candidate[]): Map<number, Candidate> {
  const getRating = ({ score, centre, predictedCentre }: Candidate): number =>
    score / DISTANCE_PENALTY ** (Math.sqrt(computeSquaredDistance(centre, predictedCentre)) / RECOVERY_RADIUS);
  const assigned = new Map<number, Candidate>();
  for (const own of candidates.toSorted((a, b) => getRating(b) - getRating(a))) {
    const isOccupied = assigned
      .values()
      .some(
        ({ centre, clearance }) => computeSquaredDistance(centre, own.centre) < Math.min(clearance, own.clearance) ** 2,
      );
    if (!isOccupied) assigned.getOrInsert(own.owner, own);
  }
  return assigned;
}
