import type { ReactNode } from 'react';
import { Segmented } from './Segmented';

interface MediumPickerProps<Medium extends string> {
  /** The title of each medium that is available. */
  media: Partial<Record<Medium, string>>;
  value: Medium;
  onChange: (medium: Medium) => void;
}

/** Chooses how a viewer shows its subject. It is hidden while there is no choice. */
export function MediumPicker<Medium extends string>({ media, value, onChange }: MediumPickerProps<Medium>): ReactNode {
  if (Object.keys(media).length <= 1) return null;
  return <Segmented label="Show" options={media as Record<Medium, string>} value={value} onChange={onChange} />;
}
