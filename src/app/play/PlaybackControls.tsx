import { Pause, Play, StepBack, StepForward } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '../../report/plurals';
import { CommandButton } from '../shell/CommandButton';
import { useShortcuts } from '../shell/shortcuts';
import { controlPlayer, type Player } from './store';

export function PlaybackControls({ player }: { player: Player }): ReactNode {
  const { origin, source, position, playing, shown } = player;
  const lastIndex = source.frameCount - 1;
  const isLive = !Number.isFinite(lastIndex);
  // While it plays, the requested frame is one ahead of the displayed one.
  const frameIndex = playing ? (shown?.position ?? position) : position;
  const seek = (to: number): void =>
    controlPlayer(origin.domain, { playing: false, position: Math.max(0, Math.min(lastIndex, to)) });
  const toggle = (): void =>
    playing
      ? seek(frameIndex)
      : controlPlayer(origin.domain, { playing: true, position: frameIndex < lastIndex ? frameIndex : 0 });
  const commands = { play: toggle, previous: () => seek(frameIndex - 1), next: () => seek(frameIndex + 1) };
  useShortcuts(commands);
  return (
    <div className="transport">
      {!isLive && <CommandButton command="previous" Icon={StepBack} onClick={commands.previous} />}
      <CommandButton
        command="play"
        Icon={playing ? Pause : Play}
        aria-label={playing ? 'Pause' : 'Play the sequence'}
        onClick={toggle}
      />
      <CommandButton command="next" Icon={StepForward} onClick={commands.next} />
      {isLive ? (
        <span className="note number">Live: {formatCount(frameIndex + 1, 'frame')}</span>
      ) : (
        <>
          <input
            type="range"
            aria-label="Frame"
            min={1}
            max={lastIndex + 1}
            value={frameIndex + 1}
            onChange={({ target }) => seek(target.valueAsNumber - 1)}
          />
          <span className="note number">{`${(frameIndex + 1).toLocaleString('en')} of ${(lastIndex + 1).toLocaleString('en')}`}</span>
        </>
      )}
    </div>
  );
}
