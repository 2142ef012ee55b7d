// Each courier has a lane: a berth on the pad and a bay on the deck, clear of everyone else's.
import { DEGREE } from 'epicycle-client';
import type { Params } from 'epicycle-client';

import type { Job } from './rules.js';

/** As many as fit across the deck. */
export const LANE_COUNT = 4;

const LANE_WIDTH = 20;
const PLANET_RADIUS = 3000;
const DECK_HEIGHT = -9;
const REWARD = 10;

/** Metres south of the equator, so that a ferry climbs past the depot and not into it. */
const FERRY_ROW = 110;
const COURIER_ROW = 116;
const CRATE_ROW = 120;

const eastOf = (lane: number) => (lane - (LANE_COUNT - 1) / 2) * LANE_WIDTH;

function berth(lane: number, south: number) {
  const degrees = (metres: number) => metres / PLANET_RADIUS / DEGREE;
  return { body: 'Pebble', latitude_deg: degrees(-south), longitude_deg: degrees(eastOf(lane)) };
}

export function ferryFor(owner: string, lane: number): Params<'entity.spawn'> {
  return { class: 'ferry', owner, surface: berth(lane, FERRY_ROW) };
}

export function arrivalOf(entity: string, lane: number): Params<'entity.teleport'> {
  return { entity, surface: berth(lane, COURIER_ROW) };
}

export function jobFor(owner: string, lane: number): Params<'entity.spawn'> {
  const data: Job = { bay: [eastOf(lane), DECK_HEIGHT, 10], reward: REWARD };
  return { class: 'crate', owner, data, surface: berth(lane, CRATE_ROW) };
}
