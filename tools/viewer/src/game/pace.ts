// How fast to run the clock at each stage of an autopilot's flight, so that the waits pass and the sights do not.
import { clamp } from 'epicycle-client';

export interface Flight {
  stage: string;
  /** Metres over the body's radius. */
  altitude: number;
  /** Seconds until the next burn, if one is queued, and the m/s that are left of one that is under way. */
  wait?: number;
  remaining?: number;
}

const FASTEST = 100000;
/** Wall seconds in which what is left of a wait would pass. */
const WAIT_SECONDS = 0.6;
/** For a launch window, whose time is not known. */
const UNKNOWN_WAIT = 2000;
const NEAR_A_TARGET: Record<string, number> = {
  leaving: 8,
  parting: 16,
  closing: 8,
  entering: 4,
  braking: 2,
  hopping: 2,
};

function exactPace({ stage, altitude, wait, remaining }: Flight): number {
  if (stage === 'climbing') return clamp(altitude / 400, 2, 16);
  if (stage === 'falling') return clamp(altitude / 700, 4, 256);
  if (!['queued', 'waiting', 'burning'].includes(stage)) return NEAR_A_TARGET[stage] ?? 1;
  if (remaining !== undefined) return clamp(remaining / 30, 8, 128);
  return wait === undefined ? (stage === 'burning' ? 8 : UNKNOWN_WAIT) : clamp(wait / WAIT_SECONDS, 16, FASTEST);
}

/** It is a power of two, so that it seldom changes. 1 is for a stage that has no end to hurry to. */
export const paceOf = (flight: Flight): number => 2 ** Math.floor(Math.log2(exactPace(flight)));
