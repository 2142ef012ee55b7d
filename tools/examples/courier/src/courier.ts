// How a courier gets about, on foot and by ferry, with nothing but a player's token.
import { distance, scale } from 'epicycle-client';
import type { Client, EntityRecord, Vec3 } from 'epicycle-client';

import { DECK } from './rules.js';
import { steer } from './steering.js';

/** What a full stick asks for, in m/s: of a character, and of a ship with assist. */
const WALK_SPEED = 2;
const ASSIST_SPEED = 100;

/** Below the ferry's `crash_speed`, so that a late brake costs no more than a bump. */
const CRUISE_SPEED = 60;

/** In the deck's frame: of a ferry that stands on it, and of one that is well over its walls. */
const PARKED_HEIGHT = -7.5;
const CRUISE_HEIGHT = 15;

/** It moves sideways no lower than this over where it will land. */
const CLEARANCE = 10;

/** Metres south of the deck's centre, where there is nothing overhead. */
const CLEAR_SKY = 110;

/** A landing aims this far under the floor, so as to meet it at a gentle speed instead of creeping up to it. */
const SINK = 3;

/** The ferry faces north, so this far north of a place it has its hatch toward it. */
const PARKING_GAP = 10;
const WALKING_RANGE = 40;

/** In the ferry's frame. */
const DOORSTEP: Vec3 = [0, 0, 5];
const HELM: Vec3 = [0, 0, -0.5];

const level = ([x, , z]: Vec3, y: number): Vec3 => [x, y, z];

export class Courier {
  constructor(
    private readonly client: Client,
    private readonly entity: string,
    private readonly ferry: string,
  ) {}

  /** Goes to within reach of a place in the deck's frame, from wherever an earlier journey was cut short. */
  async travel(place: Vec3): Promise<void> {
    const self = await this.look(this.entity, DECK);
    if (self.motion === 'seated' || distance(self.position, place) > WALKING_RANGE) {
      if (self.motion !== 'seated') await this.board();
      await this.fly([place[0], place[1], place[2] - PARKING_GAP]);
      await this.client.call('character.stand', { entity: this.entity });
    }
    if (await this.isAboard()) await this.passHatch(DOORSTEP);
    await this.walk(DECK, place, 1.5);
  }

  private look(entity: string, frame?: string): Promise<EntityRecord> {
    return this.client.call('entity.get', { entity, frame });
  }

  private async isAboard(): Promise<boolean> {
    return (await this.look(this.entity)).frame === `i:${this.ferry}`;
  }

  private async board(): Promise<void> {
    if (!(await this.isAboard())) await this.walk(`i:${this.ferry}`, DOORSTEP, 0.7);
    await this.passHatch(HELM);
    await this.client.call('door.set', { entity: this.ferry, door: 'hatch', open: false });
    await this.client.call('character.sit', { entity: this.entity });
  }

  private async passHatch(to: Vec3): Promise<void> {
    await this.client.call('door.set', { entity: this.ferry, door: 'hatch', open: true });
    await this.walk(`i:${this.ferry}`, to, 0.7);
  }

  private walk(frame: string, place: Vec3, within: number): Promise<void> {
    const { client, entity } = this;
    const aim = ({ position }: EntityRecord) => {
      const goal = level(place, position[1]);
      return distance(goal, position) > within ? goal : undefined;
    };
    const drive = (velocity: Vec3) =>
      client.call('character.control', { entity, move: level(scale(velocity, 1 / WALK_SPEED), 0) });
    return steer(client, { entity, frame, aim, drive, topSpeed: WALK_SPEED, braking: 0.5 });
  }

  /** The depot hangs still over the ground, so assist's velocity over the ground is also one over the deck. */
  private async fly(spot: Vec3): Promise<void> {
    const { client, ferry: entity } = this;
    const aim = (self: EntityRecord) => waypoint(self, spot);
    const drive = (velocity: Vec3, { position }: EntityRecord) => {
      // To turn while it is still on the deck would dig a corner in.
      const hold = Math.abs(position[1] - PARKED_HEIGHT) < 0.5 ? 'none' : 'surface_up';
      return client.call('entity.control', { entity, assist: true, hold, thrust: scale(velocity, 1 / ASSIST_SPEED) });
    };
    await steer(client, { entity, frame: DECK, aim, drive, topSpeed: CRUISE_SPEED, braking: 2 });
  }
}

/** Up, across and down, which is the way both to the deck and back. */
function waypoint({ position, motion }: EntityRecord, spot: Vec3): Vec3 | undefined {
  const height = position[1];
  const miss = distance(position, level(spot, height));
  const overDeck = height > CRUISE_HEIGHT - CLEARANCE;
  const landed = motion === 'landed';
  if (landed && distance(position, spot) < PARKING_GAP / 2) return undefined;
  if (height < spot[1] - SINK) return [position[0], CRUISE_HEIGHT, CLEAR_SKY];
  if (!landed && miss < 2) return level(spot, spot[1] - SINK);
  // Drifting a little on the way down is no reason to climb all the way back.
  if (!landed && miss < 2 * PARKING_GAP) return level(spot, Math.max(height, spot[1] + CLEARANCE));
  return level(overDeck ? spot : position, CRUISE_HEIGHT);
}
