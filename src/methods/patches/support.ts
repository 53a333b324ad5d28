// A rigid thing has few stable poses, while a chance match is tilted and raised at random. So a pose is likelier right if
// it rests on a plane of the scene as the view rested on its own table.
import { createVec3, pickTriples } from '../../data/cloud';
import { type Frame, findValidPixels, unprojectPixels } from '../../data/frame';
import { computeSquaredDistance, dot, getVec3, projectPoints } from '../../data/framing';
import { computeQuantile, findIndices } from '../../data/lists';
import { applyPose, invertPose, type Pose } from '../../data/pose';
import { sampleScatteredIndices } from '../../preprocessing/measure';
import { findSceneStructure, type Plane } from '../../preprocessing/supports';
import type { Support, Template } from '../../verification/template';

const SAMPLE_COUNT = 20_000;
/** In metres, around the view's centroid. */
const SEARCH_RADIUS = 0.45;
/** In metres. A view that ends this near to a plane touches it, since masks leave out the lowest centimetre or two. */
const MAX_CONTACT_GAP = 0.03;
/** The errors of a right pose: 1 less the cosine of 20°, and metres. */
const TOLERANCE = { tilt: 0.06, height: 0.02 };

/** The largest plane outside the frame's mask that `template` touches. */
export function findSupport(frame: Frame, template: Template): Support | undefined {
  const { mask } = frame;
  if (!mask || template.pointCount === 0) return undefined;
  const pixels = findValidPixels({ ...frame, mask: null });
  const sample = Uint32Array.from(sampleScatteredIndices(pixels.length, SAMPLE_COUNT), (i) => pixels[i]);
  const positions = unprojectPixels(
    frame,
    sample.filter((pixel) => mask[pixel] === 0),
  );
  const toFrame = invertPose(template.pose);
  const centroid = applyPose(toFrame, [0, 0, 0]);
  const near = findIndices(
    positions.length / 3,
    (i) => computeSquaredDistance(getVec3(positions, i), centroid) < SEARCH_RADIUS ** 2,
  );
  return findSceneStructure(pickTriples(positions, near))
    .supports.sort((a, b) => b.voxels.length - a.voxels.length)
    .map(({ centre, normal }) => {
      const towardsSensor = createVec3((axis) => (dot(normal, centre) > 0 ? -normal[axis] : normal[axis]));
      return expressPlane({ centre, normal: towardsSensor }, toFrame);
    })
    .find((support) => isTouching(template, support));
}

/**
 * From 0 to 1: how nearly the template rests on one of `planes` as it did on its support. Undefined if that support is
 * unknown. `pose` takes the template into the frame of `planes`, whose normals face the sensor.
 */
export function measureSupport(template: Template, pose: Pose, planes: Plane[]): number | undefined {
  const { support } = template;
  if (!support) return undefined;
  const agreements = planes.map((plane) => {
    const { normal, height } = expressPlane(plane, pose);
    const tilt = 1 - dot(normal, support.normal);
    return Math.exp(-tilt / TOLERANCE.tilt - ((height - support.height) / TOLERANCE.height) ** 2);
  });
  return Math.max(0, ...agreements);
}

/** `plane` in the frame of a template that `pose` takes into the plane's. */
function expressPlane({ centre, normal }: Plane, pose: Pose): Support {
  return {
    normal: createVec3((axis) => pose[axis] * normal[0] + pose[4 + axis] * normal[1] + pose[8 + axis] * normal[2]),
    height: dot(applyPose(pose, [0, 0, 0]), normal) - dot(centre, normal),
  };
}

function isTouching({ positions }: Template, { normal, height }: Support): boolean {
  return Math.abs(height + computeQuantile(projectPoints(positions, normal), 0.02)) < MAX_CONTACT_GAP;
}
