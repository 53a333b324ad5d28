import { BUNDLE, CHUNK, CLASSES, LaneRange, Member, NO_KEYPOINT, Planes } from '#shaders/features/pfhrgb/bundle.wgsl';
import colorPlanes from '#shaders/features/pfhrgb/color_planes.wgsl';
import countMembers from '#shaders/features/pfhrgb/count_members.wgsl';
import countPairs, { Task } from '#shaders/features/pfhrgb/count_pairs.wgsl';
import normalise, { Counts, Row } from '#shaders/features/pfhrgb/normalise.wgsl';
import offsetLanes from '#shaders/features/pfhrgb/offset_lanes.wgsl';
import writeMembers from '#shaders/features/pfhrgb/write_members.wgsl';
import { computeOffsets, packByWeight, range, sum } from '../../data/lists';
import { isSwiftShader } from '../../gpu/device';
import type { Scope } from '../../gpu/scope';
import type { DescriptorInput, DescriptorRows } from '../stage';
import { bundleKeypoints, planTasks } from './plan';

/** 32 MiB of members. */
const MAX_PACK_CHUNKS = 32_768;
const OPERATIONS_PER_CHUNK_PAIR = 4000;

/** Bundles that are counted together. Class `c` of the `i`th starts at chunk `firstChunks[CLASSES * i + c]`. */
interface Pack {
  bundles: number[];
  firstChunks: Uint32Array;
}

/** PFHRGB from exact counts over all ordered pairs of neighbours. Each half of a descriptor sums to 100. */
export async function describePfhrgb(scope: Scope, input: DescriptorInput): Promise<DescriptorRows> {
  const { bundleSlots, keypointSlots } = assignSlots(input);
  const classCount = (CLASSES * bundleSlots.length) / BUNDLE;
  const laneRanges = scope.createBuffer(LaneRange.words * countMembers.workgroupSize * classCount);
  const args = { ...input.grid.args, normals: input.normals, bundleSlots: scope.upload(bundleSlots), laneRanges };
  const cost = 10 * input.grid.candidates;

  const classSizes = scope.createBuffer(classCount);
  scope.dispatch(countMembers, { ...args, classSizes }, { groups: bundleSlots.length, cost });
  const sizes = await scope.readWords(classSizes, classCount);
  const packs = packBundles(sizes);
  const firstChunks = scope.upload(Uint32Array.from(packs.flatMap((pack) => [...pack.firstChunks.subarray(0, -1)])));
  scope.dispatch(offsetLanes, { laneRanges, firstChunks }, { groups: classCount });

  const counts = scope.createBuffer(Counts.words * bundleSlots.length);
  for (const pack of packs) {
    await scope.runNested((inner) => {
      const members = inner.createBuffer(Member.words * CHUNK * countChunks(pack));
      const launch = { groups: BUNDLE * pack.bundles.length, cost };
      inner.dispatch(writeMembers, { ...args, members, firstBundle: pack.bundles[0] }, launch);
      countPack(inner, pack, members, counts);
    });
  }

  const neighbourCounts = keypointSlots.map((slot) => countNeighbours(sizes, slot));
  const keypoints = scope.upload(Uint32Array.from(keypointSlots.flatMap((slot, k) => [slot, neighbourCounts[k]])));
  const rows = scope.createBuffer(Row.words * keypointSlots.length);
  scope.dispatch(normalise, { keypoints, counts, rows }, { groups: keypointSlots.length });
  return { rows, described: Uint32Array.from(neighbourCounts, (count) => Number(count >= 2)) };
}

/** Assigns each keypoint one of the four slots of a bundle. */
function assignSlots({ keypoints, centres }: DescriptorInput): { bundleSlots: Uint32Array; keypointSlots: number[] } {
  const bundleSlots: number[] = [];
  const keypointSlots = keypoints.flatMap((indices, c) => {
    const slots = new Array<number>(indices.length);
    for (const bundle of bundleKeypoints(centres[c])) {
      for (const k of bundle) slots[k] = bundleSlots.push(indices[k]) - 1;
      while (bundleSlots.length % BUNDLE !== 0) bundleSlots.push(NO_KEYPOINT);
    }
    return slots;
  });
  return { bundleSlots: Uint32Array.from(bundleSlots), keypointSlots };
}

function packBundles(classSizes: Uint32Array): Pack[] {
  const countClassChunks = (bundle: number): number[] =>
    range(CLASSES).map((c) => Math.ceil(classSizes[CLASSES * bundle + c] / CHUNK));
  return packByWeight(
    range(classSizes.length / CLASSES),
    (bundle) => sum(countClassChunks(bundle)),
    MAX_PACK_CHUNKS,
  ).map((bundles) => ({ bundles, firstChunks: computeOffsets(bundles.flatMap(countClassChunks)) }));
}

function countPack(scope: Scope, pack: Pack, members: GPUBuffer, counts: GPUBuffer): void {
  const planes = scope.createBuffer(Planes.words * countChunks(pack));
  scope.dispatch(colorPlanes, { members, planes }, { groups: countChunks(pack), cost: 400 });
  const words: number[] = [];
  const chunkPairs = sum(
    pack.bundles.map((bundle, i) => planTasks(words, bundle, pack.firstChunks.subarray(CLASSES * i))),
  );
  const groups = words.length / Task.words;
  const cost = (OPERATIONS_PER_CHUNK_PAIR * chunkPairs) / groups;
  const forSwiftShader = Number(isSwiftShader(scope.queue.device));
  scope.dispatch(
    countPairs,
    { tasks: scope.upload(new Uint32Array(words)), members, planes, counts },
    { groups, cost, constants: { HOLD_TARGETS: forSwiftShader, PUSH_FLOATS: forSwiftShader } },
  );
}

function countChunks({ firstChunks }: Pack): number {
  return firstChunks[firstChunks.length - 1];
}

function countNeighbours(classSizes: Uint32Array, slot: number): number {
  const first = CLASSES * Math.floor(slot / BUNDLE);
  return sum(classSizes.subarray(first, first + CLASSES).filter((_, c) => (c >> (slot % BUNDLE)) & 1));
}
