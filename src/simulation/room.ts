import roomKernel from '#shaders/simulation/room.wgsl';
import type { Frame } from '../data/frame';
import { computeOffsets } from '../data/lists';
import type { Scope } from '../gpu/scope';
import { FINISHES, type Room } from './furniture';
import { computeCameraAxes, convertToLinearColor, packVectors, renderSensorFrames, type Viewpoint } from './kinect';

/** The Kinect's field of view, at a size that a software adapter describes quickly. */
const IMAGE_FORMAT = { width: 400, height: 300, focal: 328 };

export interface RoomShot {
  room: Room;
  /** Degrees to the left. The camera steps the other way as it turns. */
  turn: number;
  /** The lamp's brightness: 1 is full. */
  light: number;
  /** Replaces the viewpoint that `turn` gives. */
  viewpoint?: Viewpoint;
}

export function getRoomViewpoint({ turn, viewpoint }: RoomShot): Viewpoint {
  return viewpoint ?? { axes: computeCameraAxes(turn, 12), position: [turn / 80, 1.4, 1.2] };
}

export async function renderRooms(scope: Scope, shots: RoomShot[], format = IMAGE_FORMAT): Promise<Frame[]> {
  const boxes = shots.flatMap(({ room }) =>
    room.boxes.flatMap(({ low, high, material: [finish, base, accent = base] }) =>
      packVectors([low, high, convertToLinearColor(base), convertToLinearColor(accent)], [FINISHES[finish]]),
    ),
  );
  const firstBoxes = computeOffsets(shots.map(({ room }) => room.boxes.length));
  const brightness = new Uint32Array(Float32Array.from(shots, ({ light }) => light).buffer);
  const scenes = shots.flatMap((_, s) => [firstBoxes[s], firstBoxes[s + 1], brightness[s]]);
  const args = { boxes: scope.upload(Uint32Array.from(boxes)), scenes: scope.upload(Uint32Array.from(scenes)) };
  const frames = await renderSensorFrames(scope, format, shots.map(getRoomViewpoint), (sensor, launch) =>
    scope.dispatch(roomKernel, { ...args, ...sensor }, launch),
  );
  return frames.map((frame) => ({ ...frame, mask: null }));
}
