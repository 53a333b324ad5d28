import type { ReactNode } from 'react';
import type { Bounds } from '../../client';
import type { Vec3 } from '../../data/cloud';
import { formatLength } from '../../data/quantities';
import { resolvePart, setCrop } from '../store/scenes';
import type { SceneResult } from '../store/state';

const FACES = [
  { min: 'Left', max: 'Right' },
  { min: 'Bottom', max: 'Top' },
  { min: 'Back', max: 'Front' },
];
/** In metres. The sliders reach a little beyond the scene. */
const STEP = 0.002;
const MARGIN = 0.05;

const roundToStep = (metres: number): string => (STEP * Math.round(metres / STEP)).toFixed(3);

interface CropPanelProps {
  scene: SceneResult;
  crop: Bounds;
}

export function CropPanel({ scene, crop }: CropPanelProps): ReactNode {
  const move = (face: 'min' | 'max', axis: number, to: number): void => {
    const clamped = face === 'min' ? Math.min(to, crop.max[axis] - STEP) : Math.max(to, crop.min[axis] + STEP);
    setCrop({ ...crop, [face]: crop[face].with(axis, clamped) as Vec3 });
  };
  return (
    <section className="pose crop" aria-label="Crop box">
      <div>
        <h2>Crop box</h2>
        <p className="note">Click the scene to move it there. Type a name to teach what it holds.</p>
        <div className="buttons">
          <button type="button" className="primary" onClick={resolvePart}>
            Cut out
          </button>
        </div>
      </div>
      <div className="faces">
        {FACES.map((names, axis) => (
          <div key={names.min}>
            {(['min', 'max'] as const).map((face) => (
              <label key={face} className="note">
                <span>{names[face]}</span>
                <input
                  type="range"
                  min={roundToStep(scene.bounds.min[axis] - MARGIN)}
                  max={roundToStep(scene.bounds.max[axis] + MARGIN)}
                  step={STEP}
                  value={crop[face][axis]}
                  onChange={({ target }) => move(face, axis, target.valueAsNumber)}
                />
              </label>
            ))}
            <output className="number">{formatLength(crop.max[axis] - crop.min[axis])}</output>
          </div>
        ))}
      </div>
    </section>
  );
}
