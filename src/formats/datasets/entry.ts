import type { Units } from '../../data/cloud';
import type { Notice } from '../../data/errors';
import type { Pose } from '../../data/pose';
import type { Domain, Label, View } from '../../data/view';
import type { DepthFormat } from '../depth';
import type { Split } from './splits';

interface CameraOptions {
  /** A camera file or a preset's name. */
  camera?: string;
  /** Units per metre. It overrides the camera's. */
  depthScale?: number;
  /** Whether the images are free of the distortion that the camera file states. */
  rectified?: boolean;
  /** A frame without a camera gets a lens of NaN, instead of an error. */
  allowMissingCamera?: boolean;
}

export interface FramePaths extends CameraOptions {
  color?: string;
  depth: string;
  mask?: string;
  /** A Washington crop's location file, which replaces `camera`. */
  location?: string;
}

interface RecordingSelection {
  /** The topics to read, where a recording has several. */
  topic?: string | string[];
  /** The index of the frame to read. By default the first. */
  frame?: number;
}

export interface RecordingPaths extends CameraOptions, RecordingSelection {
  /** A file, or a ROS 2 bag's directory. */
  recording: string;
  /** Its files, in order. */
  parts: string[];
}

/** A cloud or frame that has been found but not yet read. */
export interface Entry extends Label {
  name: string;
  files: { cloud: string } | FramePaths | RecordingPaths;
  split?: Split;
  /** Set if a table's columns state it. */
  domain?: Domain;
  /** Camera to map, from a table or a pose file. */
  cameraPose?: Pose;
  /** A file with faces is read as a mesh, unless it is a sensor's export. By default, its vertices are read. */
  allowsMesh?: boolean;
  /** The file was given by itself, so if it is a mesh, `name` names its object. */
  isStandalone?: boolean;
}

/** How a frame's pixels were converted to metres. */
export interface Calibration extends DepthFormat {
  /** A camera file or a preset's name. */
  camera: string;
  /** The source of `depthScale`. */
  basis: 'given' | 'camera' | 'layout' | 'format' | 'readings';
}

export interface LoadedView extends View {
  entry: Entry;
  /** The units of a cloud's file. Without them, `source` is unconverted, and preprocessing infers them. */
  units?: Units;
  calibration?: Calibration;
  /** For a mesh, the units that its format prescribes. */
  nominalUnits?: Units;
  /** Of reading its files. They are reported when it is normalised. */
  notices?: Notice[];
}

/** Options that take precedence over what files state, and over what would be inferred. */
export interface Overrides extends CameraOptions, RecordingSelection {
  units?: Units;
}

export function getMainPath({ files }: Pick<Entry, 'files'>): string {
  return 'cloud' in files ? files.cloud : 'recording' in files ? files.recording : (files.color ?? files.depth);
}

/** `files` with each of `overrides` that is defined. */
export function applyOverrides<Files extends Entry['files']>(files: Files, overrides: Overrides): Files {
  const { camera, depthScale, rectified, allowMissingCamera, topic, frame } = overrides;
  const applicable = {
    camera,
    depthScale,
    rectified,
    allowMissingCamera,
    ...('recording' in files && { topic, frame }),
  };
  const defined = Object.entries(applicable).filter(([, value]) => value !== undefined);
  return 'cloud' in files ? files : { ...files, ...Object.fromEntries(defined) };
}
