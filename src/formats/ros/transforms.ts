import { InputError } from '../../data/errors';
import { composePoses, IDENTITY, invertPose, type Pose } from '../../data/pose';
import { convertToSeconds, type Stamp } from '../../data/stamp';
import { interpolateTrajectory, type Trajectory } from '../poses/trajectory';
import { getFrameId, getStamp, normalizeFrameId, type TransformsMessage } from './messages';

/** In seconds. tf2 keeps 10, and interpolates across any gap within them. */
export const MAX_TRANSFORM_GAP = 10;
const HISTORY_SECONDS = 3 * MAX_TRANSFORM_GAP;
/** In seconds. Beyond its first or last sample, a moving transform is held for about one message. */
const MAX_EXTRAPOLATION = 0.05;

interface Link {
  parent: string;
  isStatic: boolean;
  /** Each takes the child frame into the parent. */
  samples: Trajectory;
}

/** The tree of coordinate frames that `/tf` and `/tf_static` describe, with a bounded history. */
export class TransformBuffer {
  private readonly linksByChild = new Map<string, Link>();

  add({ transforms }: TransformsMessage, isStatic: boolean): void {
    for (const message of transforms) {
      const { translation: t, rotation: q } = message.transform;
      const time = convertToSeconds(getStamp(message));
      const sample = { time, translation: [t.x, t.y, t.z], rotation: [q.w, q.x, q.y, q.z] };
      if (![...sample.translation, ...sample.rotation].every(Number.isFinite)) continue;
      const [child, parent] = [normalizeFrameId(message.child_frame_id), getFrameId(message)];
      const link = this.linksByChild.get(child);
      // A stamp far before the last means that the clock was reset.
      if (isStatic || link?.parent !== parent || time < link.samples[link.samples.length - 1].time - HISTORY_SECONDS) {
        this.linksByChild.set(child, { parent, isStatic, samples: [sample] });
        continue;
      }
      const { samples } = link;
      const index = samples.findLastIndex((other) => other.time <= time);
      if (samples[index]?.time === time) samples[index] = sample;
      else samples.splice(index + 1, 0, sample);
      while (samples[0].time < time - HISTORY_SECONDS) samples.shift();
      link.isStatic = false;
    }
  }

  /** The pose that takes `sourceFrame` into `targetFrame` at `stamp`, if known. `isRigid` accepts samples of any age. */
  find(targetFrame: string, sourceFrame: string, stamp: Stamp, isRigid = false): Pose | undefined {
    const limits = { maxGap: MAX_TRANSFORM_GAP, maxDifference: isRigid ? Number.POSITIVE_INFINITY : MAX_EXTRAPOLATION };
    const getPose = ({ isStatic, samples }: Link): Pose | undefined =>
      interpolateTrajectory(samples, isStatic ? samples[0].time : convertToSeconds(stamp), limits);
    const [down, up] = this.findPath(targetFrame, sourceFrame)?.map((links) => links.map(getPose)) ?? [];
    if (!down || !up || [...down, ...up].includes(undefined)) return undefined;
    const [targetToAncestor, sourceToAncestor] = [down, up].map((poses) =>
      composePoses(IDENTITY, ...(poses as Pose[])),
    );
    return composePoses(invertPose(targetToAncestor), sourceToAncestor);
  }

  /** As `find`, but throws an error that says what is missing. */
  lookup(targetFrame: string, sourceFrame: string, stamp: Stamp): Pose {
    const pose = this.find(targetFrame, sourceFrame, stamp);
    if (pose) return pose;
    const frames = new Set([...this.linksByChild].flatMap(([child, { parent }]) => [parent, child]));
    const reason = this.findPath(targetFrame, sourceFrame)
      ? `/tf has no samples around ${convertToSeconds(stamp).toFixed(3)} s`
      : frames.size > 0
        ? `they are not connected among the frames ${[...frames].sort().join(', ')}`
        : 'there are no messages on /tf or /tf_static';
    throw new InputError(`There is no transform from ${sourceFrame} to ${targetFrame}: ${reason}`, {
      code: 'missing-transform',
    });
  }

  /** For each of the two frames, the links from their nearest common ancestor down to it. */
  private findPath(...frames: [string, string]): Link[][] | undefined {
    const [a, b] = frames.map((frame) => {
      const ancestors = new Set([normalizeFrameId(frame)]);
      for (const child of ancestors) ancestors.add(this.linksByChild.get(child)?.parent ?? child);
      return [...ancestors];
    });
    const common = a.find((frame) => b.includes(frame));
    if (common === undefined) return undefined;
    return [a, b].map((ancestors) =>
      ancestors
        .slice(0, ancestors.indexOf(common))
        .map((child) => this.linksByChild.get(child) as Link)
        .reverse(),
    );
  }
}
