// What the controller and the players agree on.
import type { Vec3 } from 'epicycle-client';

export const DEPOT = 'depot';
export const DECK = `${DEPOT}/interior`;

/** A crate counts once its courier puts it down this many metres from its bay, or nearer. */
export const BAY_RADIUS = 4;

/** A crate's `data`. The crate's owner has the job. */
export interface Job {
  /** On the depot's deck. */
  bay: Vec3;
  reward: number;
}

/** The depot's `data`, which everyone can read. */
export interface Scoreboard {
  scores: Record<string, number>;
}
