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
  /** How thickly it is cratered, from 0 to 1. By default it is if it has no air. */
  craters?: number;
}

const BLUE_AIR = { air: [0.045, 0.125, 0.36], haze: [0.72, 0.9, 1.12] } as const;
const dust = (depth: number) => ({ air: [depth, 0.7 * depth, 0.5 * depth], haze: [1, 0.7, 0.45] }) as const;

const KNOWN: Record<string, Partial<Palette>> = {
  Mercury: { low: '#423e3a', high: '#756e65', mark: '#b3a99c' },
  Venus: { low: '#8d6c3e', high: '#c9a868', mark: '#ecd29a', ...dust(1.5) },
  Earth: { low: '#335422', high: '#8a7a4e', mark: '#6db3ff' },
  Moon: { low: '#39393d', high: '#75726c', mark: '#c9c9cf' },
  Mars: { low: '#5c3322', high: '#99623a', mark: '#ee8a5c', craters: 0.45, ...dust(0.14) },
  Jupiter: { low: '#7a5236', high: '#ab9c84', mark: '#e3b98c', ...dust(0.1) },
  Saturn: { low: '#8c744a', high: '#b0a37e', mark: '#e8d59f', ...dust(0.1) },
  Uranus: { low: '#5f919b', high: '#7aa5a9', mark: '#9fe3e8' },
  Neptune: { low: '#3558b8', high: '#5f86d8', mark: '#7a9bff' },
  Io: { low: '#a8772c', high: '#ada35b', craters: 0 },
  Europa: { low: '#a08a70', high: '#b4b0a6', craters: 0.05 },
  Titan: { low: '#5a4524', high: '#a37c38', ...dust(1.2) },
};

export function paletteOf({ id, name, kind }: ReplicaFrame): Palette {
  const tone = (lightness: number) => `#${new Color().setHSL(0.02 + 0.13 * shade(id), 0.14, lightness).getHexString()}`;
  const mark = kind === 'system' ? '#ffe0a0' : '#b9b2a8';
  return { low: tone(0.06), high: tone(0.22), mark, ...BLUE_AIR, ...KNOWN[name ?? ''] };
}
