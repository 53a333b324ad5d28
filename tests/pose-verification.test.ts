import { describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { computeDisplacement, createTranslation, IDENTITY } from '../src/data/pose';
import { downsampleFrames } from '../src/features/landmarks/downsample';
import { allocateSurfaceSlots, describeSurfaces } from '../src/features/landmarks/surfaces';
import { alignSurfaces } from '../src/geometry/alignment/surface-alignment';
import { loadImages } from '../src/geometry/images';
import { choosePose } from '../src/methods/landmarks/pose-verdict';
import { createTestFrame } from './support/frames';
import { gpu } from './support/gpu';

describe('the alignment of surfaces', () => {
  /** A patterned wall 2 m away, from a camera that has moved `shift` metres to the right. 1 m is 80 pixels. */
  const createWall = (shift, getDepth = () => 2000) =>
    createTestFrame(160, 120, (x, y) => 128 + 100 * Math.sin((x + 80 * shift) / 5) * Math.sin(y / 7), getDepth);

  /** The landmarks say that the view is at `translation` in the query. */
  const align = (query, view, translation, initialPose = createTranslation(translation)) =>
    gpu.run(async (scope) => {
      const surfaces = allocateSurfaceSlots(scope, 2);
      describeSurfaces(scope, downsampleFrames(scope, loadImages(scope, [query, view])), surfaces, [0, 1]);
      const points = range(25).map((i) => [(i % 5) / 4 - 0.5, Math.floor(i / 5) / 4 - 0.5, 2]);
      const rows = points.flatMap((point) => [...point, 0.06, ...point.map((x, axis) => x + translation[axis]), 0]);
      const [fit] = await alignSurfaces(scope, {
        surfaces,
        querySlot: 0,
        references: [[{ slot: 1, pose: IDENTITY }]],
        initialPoses: scope.upload(Float32Array.from(initialPose)),
        correspondences: scope.upload(Float32Array.from(rows)),
        pairStarts: scope.upload(Uint32Array.of(0, points.length)),
        trialsPerPair: 1,
      });
      return fit;
    });

  it('takes the distance to a wall from depth, and the position along it from landmarks', async () => {
    const fit = await align(createWall(0.5), createWall(0), [-0.5, 0, 0.03], createTranslation([-0.47, 0.02, 0.03]));
    expect(computeDisplacement(fit.pose, createTranslation([-0.5, 0, 0]))).toBeLessThan(0.005);
    expect(fit).toMatchObject({ inlierCount: 25, retainedFraction: 1, contradiction: 0 });
    // A quarter of the image is new, and a magnification of 10% would make the step 5 cm longer.
    expect([fit.overlap, fit.colorCorrelation]).toEqual([expect.closeTo(0.75, 1), expect.closeTo(1, 1)]);
    expect(fit.registrationSensitivity).toBeCloseTo(0.05, 2);
  });

  it('finds no colour correlation at a pose that has slid along the wall', async () => {
    expect((await align(createWall(0.5), createWall(0), [-0.4, 0, 0])).colorCorrelation).toBeLessThan(0.2);
  });

  it('counts the points in the other frame’s free space', async () => {
    const withBox = createWall(0, (x) => (x < 40 ? 1000 : 2000));
    expect((await align(withBox, createWall(0), [0, 0, 0])).contradiction).toBeCloseTo(40 / 120, 1);
  });
});

describe('the choice of a pose', () => {
  const view = { cameraPose: createTranslation([10, 0, 0]) };
  const FIT = {
    ...{ overlap: 0.6, maxOverlap: 0.6, residual: 0.01, contradiction: 0.04, colorCorrelation: 0.9 },
    ...{ inlierCount: 50, retainedFraction: 1, registrationSensitivity: 0.01, support: 25, x: 0 },
  };
  const choose = (...changes) => {
    const fits = changes
      .map((change) => ({ ...FIT, ...change }))
      .map((fit) => ({ ...fit, pose: createTranslation([fit.x, 0, 0]) }));
    const { cameraPose, reason } = choosePose(
      fits.map(({ support }) => ({ view, support })),
      fits,
    );
    return reason ?? cameraPose[3];
  };

  it.each([
    ['a good fit', [{ x: 1 }], 9],
    ['much support for a room in which things have moved', [{ contradiction: 0.3, support: 60 }], 10],
    ['a rival that fits clearly better', [{ colorCorrelation: 0.7 }, { x: 1 }], 9],
    ['a rival that converges to the same pose', [{}, { x: 0.05 }], 10],
    ['a rival that fits as well', [{}, { x: 0.3 }], expect.stringContaining('repeated structure')],
    ['points in free space', [{ contradiction: 0.3 }], expect.stringContaining('do not fit')],
    ['other colours', [{ colorCorrelation: 0.3 }], expect.stringContaining('do not fit')],
    ['a long step along a wall', [{ registrationSensitivity: 0.12 }], expect.stringContaining('do not fix')],
    ['depth that has left its landmarks', [{ retainedFraction: 0.2 }], expect.stringContaining('do not fix')],
  ])('handles %s', (_, changes, expected) => expect(choose(...changes)).toEqual(expected));
});
