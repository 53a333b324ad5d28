import { getTranslation, type Pose } from '../../data/pose';

export interface PoseEstimate {
  sceneId: number;
  imageId: number;
  objectId: number;
  /** Higher is more certain. */
  score: number;
  /** Takes the model into the camera's frame, in metres. */
  pose: Pose;
  /** Of the search in the whole image. */
  seconds: number;
}

/** BOP's results file: rotations by rows, and translations in millimetres. */
export function encodeBopResults(estimates: PoseEstimate[]): string {
  const rows = estimates.map(({ sceneId, imageId, objectId, score, pose, seconds }) => {
    const rotation = [0, 4, 8].flatMap((start) => pose.slice(start, start + 3));
    const translation = getTranslation(pose).map((value) => 1000 * value);
    return [sceneId, imageId, objectId, score, rotation.join(' '), translation.join(' '), seconds].join(',');
  });
  return `${['scene_id,im_id,obj_id,score,R,t,time', ...rows].join('\n')}\n`;
}
