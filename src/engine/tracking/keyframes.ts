// An object that turns away from all its taught views is followed by views that are cut out of the video.
import { findValidPixels } from '../../data/frame';
import { invertPose } from '../../data/pose';
import { copySource, type Source } from '../../data/source';
import type { MeasuredScene } from '../../report/answers';
import { isSameSurface } from './association';
import type { Track } from './tracks';

/** Each holds a frame. Steps of 30° go once around with this many. */
const MAX_KEYFRAME_COUNT = 12;
/** An occluded object would leave a hole in its keyframe. */
const MIN_VISIBLE_FRACTION = 0.85;
/** A segment whose box is larger than the track's by this factor holds something else too, such as a hand. */
const MAX_SIZE_RATIO = 1.35;

/** Adds the segment of `scene` that shows the object, if the track needs a keyframe and the segment is that object alone. */
export function addKeyframe(track: Track, source: Source, { detections, labels }: MeasuredScene): Track {
  const { report, keyframes, view } = track;
  if (source.kind !== 'frame' || !track.needsKeyframe || (report.visibleFraction ?? 0) < MIN_VISIBLE_FRACTION)
    return track;
  const maxSize = MAX_SIZE_RATIO * Math.hypot(...report.box.size);
  const label = detections.findIndex((own) => isSameSurface(own, report) && Math.hypot(...own.box.size) < maxSize);
  if (label < 0) return track;
  const mask = new Uint8Array(source.depth.length);
  const pixels = findValidPixels(source);
  for (let point = 0; point < pixels.length; point++) if (labels[point] === label) mask[pixels[point]] = 1;
  // The frame's own images are freed once it has been tracked.
  const keyframe = {
    view: { ...view, source: copySource({ ...source, mask }), descriptions: {}, loader: undefined },
    pose: invertPose(track.pose),
  };
  return { ...track, keyframes: [...keyframes, keyframe].slice(-MAX_KEYFRAME_COUNT), needsKeyframe: false };
}
