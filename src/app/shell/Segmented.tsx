import type { ReactNode } from 'react';

interface SegmentedProps<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value | undefined;
  onChange: (value: Value) => void;
  hint?: (value: Value) => string | undefined;
}

export function Segmented<Value extends string>({
  label,
  options,
  value,
  onChange,
  hint,
}: SegmentedProps<Value>): ReactNode {
  return (
    <fieldset className="segmented" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          title={hint?.(option)}
          onClick={() => onChange(option)}
        >
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}

export function createOptions<Value extends string>(
  values: Value[],
  title: (value: Value) => string,
): Record<Value, string> {
  return Object.fromEntries(values.map((value) => [value, title(value)])) as Record<Value, string>;
}
