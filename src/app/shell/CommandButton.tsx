import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { type Command, getKeyLabels, SHORTCUTS } from './shortcuts';

/** The visible control of a shortcut. */
export function CommandButton({
  command,
  Icon,
  ...props
}: { command: Command; Icon: LucideIcon } & ComponentProps<'button'>): ReactNode {
  const { description } = SHORTCUTS[command];
  const [key] = getKeyLabels(command);
  return (
    <button type="button" className="quiet icon" aria-label={description} title={`${description} (${key})`} {...props}>
      <Icon size={16} />
    </button>
  );
}
