import { createVec3, type Vec3 } from '../../data/cloud';

/** Five stops of viridis. */
export const COLOR_RAMP: Vec3[] = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

export function sampleColorRamp(fraction: number): Vec3 {
  const position = Math.min(1, Math.max(0, fraction)) * (COLOR_RAMP.length - 1);
  const stop = Math.min(COLOR_RAMP.length - 2, Math.floor(position));
  return createVec3(
    (channel) =>
      COLOR_RAMP[stop][channel] + (position - stop) * (COLOR_RAMP[stop + 1][channel] - COLOR_RAMP[stop][channel]),
  );
}
