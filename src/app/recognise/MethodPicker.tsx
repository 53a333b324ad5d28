import type { ReactNode } from 'react';
import { type MethodName, SETTINGS, VARIANTS, type VariantInfo } from '../../client';
import { createOptions, Segmented } from '../shell/Segmented';
import { changeSettings } from '../store/galleries';
import { setDomainState, useStore } from '../store/state';

/** The slider runs over powers of two. */
const MAX_WEIGHT_EXPONENT = 6;

/** The methods of the domain, and the components of the chosen one's variants. */
export function MethodPicker({ method }: { method: MethodName }): ReactNode {
  const current = VARIANTS[method];
  const variants = Object.values(VARIANTS).filter(({ domain }) => domain === current.domain);
  const siblings = variants.filter(({ representative }) => representative === current.representative);
  const labels = [...new Set(siblings.flatMap(({ components = {} }) => Object.keys(components)))];
  return (
    <>
      <Segmented
        label="Method"
        options={createOptions([...new Set(variants.map(({ representative }) => representative))], (name) =>
          VARIANTS[name].inPaper ? 'Paper’s' : VARIANTS[name].title,
        )}
        hint={(name) => (VARIANTS[name].inPaper ? 'Always names the nearest view' : VARIANTS[name].summary)}
        value={current.representative}
        onChange={(next) => next !== current.representative && setDomainState({ method: next })}
      />
      {labels.length > 0 && (
        <div className="method">
          {labels.map((label) => (
            <ComponentPicker key={label} label={label} current={current} siblings={siblings} />
          ))}
          {current.weight && <WeightSlider {...current.weight} />}
        </div>
      )}
    </>
  );
}

function ComponentPicker({
  label,
  current,
  siblings,
}: {
  label: string;
  current: VariantInfo;
  siblings: VariantInfo[];
}): ReactNode {
  const components = new Map(
    siblings.flatMap(({ components }) => components?.[label] ?? []).map((component) => [component.name, component]),
  );
  const select = (name: string): void => {
    const candidates = siblings.filter((variant) => variant.components?.[label]?.name === name);
    const hasOtherComponentsUnchanged = ({ components = {} }: VariantInfo): boolean =>
      Object.keys({ ...components, ...current.components }).every(
        (other) => other === label || components[other]?.name === current.components?.[other]?.name,
      );
    setDomainState({ method: (candidates.find(hasOtherComponentsUnchanged) ?? candidates[0]).name });
  };
  return (
    <Segmented
      label={label}
      options={createOptions([...components.keys()], (name) => components.get(name)?.title ?? name)}
      hint={(name) => components.get(name)?.summary}
      value={current.components?.[label]?.name}
      onChange={select}
    />
  );
}

function WeightSlider({ setting, defaultValue }: NonNullable<VariantInfo['weight']>): ReactNode {
  const settings = useStore((state) => state.settings);
  const weight = Number(settings[setting] ?? defaultValue);
  const ratio = weight >= 1 ? `1 : ${Number(weight.toPrecision(2))}` : `${Number((1 / weight).toPrecision(2))} : 1`;
  return (
    <label className="weight note" title={SETTINGS[setting].help}>
      Shape
      <input
        type="range"
        aria-label={SETTINGS[setting].title}
        min={-MAX_WEIGHT_EXPONENT}
        max={MAX_WEIGHT_EXPONENT}
        step={0.25}
        value={Math.log2(weight)}
        onChange={(event) => changeSettings({ ...settings, [setting]: 2 ** event.target.valueAsNumber })}
      />
      Image <output className="number">{ratio}</output>
    </label>
  );
}
