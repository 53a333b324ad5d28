import type { Problem } from '../../data/errors';
import type { Job } from '../../data/job';
import type { Pose } from '../../data/pose';
import type { PoseErrors, Recalls } from './errors';

export interface PoseEvaluationOptions extends Job {
  /** Receives the error of each bad image, whose targets count as missed. Without it, the call rejects. */
  onProblem?: (problem: Problem) => void;
  /** Searches as if the meshes had no colour. */
  ignoreMeshColor?: boolean;
}

export interface PoseTargetId {
  sceneId: number;
  imageId: number;
  objectId: number;
}

/** One instance of an object in one image. Poses take the model into the camera's frame, in metres. */
export interface PoseTarget extends PoseTargetId {
  truePose: Pose;
  /** As the set states it. */
  visibleFraction: number | null;
  /** The estimate that is assigned to it by MSSD. Null, as are `confidence` and `errors`, if none is left for it. */
  estimatedPose: Pose | null;
  confidence: number | null;
  errors: PoseErrors | null;
  /** In percent of BOP's thresholds. */
  recalls: Recalls;
}

export interface PoseEvaluation {
  targets: number;
  /** Recalls are in percent, and `recall` is the mean of the three. They are null if the set has no true poses. */
  results: ({ method: string; seconds: number } & Record<keyof Recalls | 'recall', number | null>)[];
  outcomes: PoseTarget[];
  /** The text of BOP's results file. */
  resultsFile: string;
}
