// The colours of bodies. The server has none, so these are the viewer's own.
import type { ReplicaFrame, Vec3 } from 'epicycle-client';
import { Color } from 'three';
import { shade } from '../format.js';

export interface Palette {
  /** Of low and of high ground, or of a giant's two kinds of band. */
  low: string;
  high: string;
  /** Of its mark and its orbit on the map. */
  mark: string;
  /** Its air's optical depth straight up, and the colour that the air takes where it is thick. */
  air: Vec3;
  haze: Vec3;
}

const BLUE_AIR = { air: [0.045, 0.125, 0.36], haze: [0.72, 0.9, 1.12] } as const;
const dust = (depth: number) => ({ air: [depth, 0.7 * depth, 0.5 * depth], haze: [1, 0.7, 0.45] }) as const;

const KNOWN: Record<string, Partial<Palette>> = {
  Mercury: { low: '#55504b', high: '#968d82', mark: '#b3a99c' },
  Venus: { low: '#8d6c3e', high: '#c9a868', mark: '#ecd29a', ...dust(1.5) },
  Earth: { low: '#3c5c27', high: '#9a8657', mark: '#6db3ff' },
  Moon: { low: '#4c4c50', high: '#99968f', mark: '#c9c9cf' },
  Mars: { low: '#74402a', high: '#bd7a48', mark: '#ee8a5c', ...dust(0.14) },
  Jupiter: { low: '#9a6a48', high: '#dccbb0', mark: '#e3b98c', ...dust(0.1) },
  Saturn: { low: '#b0935f', high: '#e0d0a4', mark: '#e8d59f', ...dust(0.1) },
  Uranus: { low: '#7fb9c4', high: '#a9d8dc', mark: '#9fe3e8' },
  Neptune: { low: '#3558b8', high: '#5f86d8', mark: '#7a9bff' },
  Io: { low: '#a8772c', high: '#d8cc72' },
  Europa: { low: '#a08a70', high: '#dcd8cc' },
  Titan: { low: '#5a4524', high: '#a37c38', ...dust(1.2) },
};

export function paletteOf({ id, name, kind }: ReplicaFrame): Palette {
  const tone = (lightness: number) => `#${new Color().setHSL(0.02 + 0.13 * shade(id), 0.14, lightness).getHexString()}`;
  const mark = kind === 'system' ? '#ffe0a0' : '#b9b2a8';
  return { low: tone(0.1), high: tone(0.36), mark, ...BLUE_AIR, ...KNOWN[name ?? ''] };
}
