import { basename, dirname, join } from 'pathe';
import { InputError } from '../../data/errors';
import { compareNames } from '../../data/lists';
import { parseImageId } from '../datasets/names';

/** In order of preference. BOP scores with `models_eval`, whose vertices are evenly spread. */
const MODEL_DIRECTORIES = {
  search: ['models', 'models_cad', 'models_reconst', 'models_eval'],
  scoring: ['models_eval', 'models', 'models_cad', 'models_reconst'],
};
const SPLITS = [/^test$/, /^test_primesense$/, /^test/, /^val/, /./];
/** A set with several sensors names each in a suffix, as in `depth_xyz`. */
const CAMERA_FILE = /^scene_camera(_\w+)?\.json$/;
const IMAGE_FILE = /^\d+\.(png|jpe?g|tiff?)$/i;

export interface BopLayout {
  /** Mesh files by object id. */
  models: Record<keyof typeof MODEL_DIRECTORIES, Map<number, string>>;
  modelsInfo: string;
  /** It applies only to a test split. */
  targets?: string;
  scenes: BopSceneFiles[];
}

export interface BopSceneFiles {
  sceneId: number;
  cameras: string;
  truths?: string;
  truthInfos?: string;
  /** Image files by image id. */
  depths: Map<number, string>;
  colors: Map<number, string>;
}

/** Masks and training images are never read, and a whole set has a million of them. */
export function isUnusedBopDirectory(name: string): boolean {
  return /^(\.|__MACOSX|mask|train|onboarding)/.test(name);
}

/** Finds the files of a BOP set among `paths`. Of several splits, it takes the first that has true poses. */
export function findBopLayout(paths: string[]): BopLayout {
  const directories = Map.groupBy(paths.toSorted(compareNames), dirname);
  const listFiles = (directory: string | undefined, pattern: RegExp): Map<number, string> => {
    const files = directories.get(directory ?? '')?.filter((path) => pattern.test(basename(path))) ?? [];
    return new Map(files.map((path) => [parseImageId(path) ?? 0, path]));
  };
  const findFile = (directory: string, name: string): string | undefined =>
    directories.get(directory)?.find((path) => basename(path) === name);
  const listModelDirectories = (names: string[]): string[] =>
    names.flatMap((name) => {
      const found = [...directories.keys()].filter((directory) => basename(directory) === name);
      if (found.length > 1)
        throw new InputError(`holds several BOP sets, in ${found.map(dirname).join(', ')}. Give one`);
      return found;
    });
  const [search, scoring] = Object.values(MODEL_DIRECTORIES).map(
    (names) =>
      listModelDirectories(names)
        .map((directory) => listFiles(directory, /^obj_\d+\.(ply|glb|obj|stl)$/i))
        .find(({ size }) => size > 0) ?? new Map(),
  );
  const [modelsInfo] = listModelDirectories(MODEL_DIRECTORIES.scoring).flatMap(
    (directory) => findFile(directory, 'models_info.json') ?? [],
  );
  if (search.size === 0)
    throw new InputError('is no BOP set: it has no directory models with files such as obj_000001.ply');
  if (!modelsInfo) throw new InputError('has no models/models_info.json, which gives diameters and symmetries');

  const scenes = [...directories].flatMap(([directory, files]) => {
    const sensors = files.flatMap((cameras): BopSceneFiles | [] => {
      const [isCameraFile, suffix = ''] = CAMERA_FILE.exec(basename(cameras)) ?? [];
      if (!isCameraFile || !/^\d+$/.test(basename(directory))) return [];
      const [depths, colors] = ['depth', 'rgb'].map((name) => listFiles(join(directory, name + suffix), IMAGE_FILE));
      const [truths, truthInfos] = ['gt', 'gt_info'].map((name) => findFile(directory, `scene_${name}${suffix}.json`));
      return depths.size > 0
        ? { sceneId: Number(basename(directory)), cameras, truths, truthInfos, depths, colors }
        : [];
    });
    return sensors.slice(0, 1);
  });
  const getSplitName = ({ cameras }: BopSceneFiles): string => basename(dirname(dirname(cameras)));
  const getRank = (split: BopSceneFiles[]): number =>
    SPLITS.findIndex((pattern) => pattern.test(getSplitName(split[0]))) +
    (split.some(({ truths }) => truths) ? 0 : SPLITS.length);
  const [split] = [...Map.groupBy(scenes, getSplitName).values()].sort((a, b) => getRank(a) - getRank(b));
  if (!split)
    throw new InputError('has no scene with depth images, such as test/000001 with scene_camera.json and depth/');
  const targetFiles = paths.filter((path) => /^test_targets(_bop\d+)?\.json$/.test(basename(path))).sort(compareNames);
  const targets = targetFiles.find((path) => path.endsWith('bop19.json')) ?? targetFiles.at(-1);
  const isTest = getSplitName(split[0]).startsWith('test');
  return { models: { search, scoring }, modelsInfo, targets: isTest ? targets : undefined, scenes: split };
}
