import { type ReactNode, useMemo, useState } from 'react';
import type { Cloud } from '../../data/cloud';
import { convertToBounds } from '../../data/regions';
import { createMeshLayer } from '../scene/meshes';
import { CloudView } from '../viewer/CloudView';
import type { FrameResult } from './frames';

export default function DepthScreen(props: {
  name: string;
  cloud: Cloud;
  anchor: Cloud;
  result: FrameResult;
}): ReactNode {
  const { name, cloud, anchor, result } = props;
  const [colouring, setColouring] = useState('rgb');
  const panes = useMemo(() => {
    const boxes = result.objects.map(({ box, label, tint }) => ({
      ...convertToBounds(box),
      label: label ?? 'Unknown',
      color: `rgb(${tint})`,
      dashed: !label,
    }));
    return [{ layers: [{ cloud }, ...result.meshes.map(createMeshLayer)], boxes, anchor }];
  }, [cloud, anchor, result]);
  return <CloudView name={name} resetKey={anchor} panes={panes} colouring={colouring} onColouring={setColouring} />;
}
