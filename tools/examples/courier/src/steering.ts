// The one loop that both walks and flies: look, lean toward the goal, and look again.
import { setTimeout as sleep } from 'node:timers/promises';

import { conjugate, length, rotate, scale, subtract, unit } from 'epicycle-client';
import type { Client, EntityRecord, Vec3 } from 'epicycle-client';

/** Three requests a step then stay well within a player's 500 a second. */
const STEP_MS = 15;

/** However slow the steps are, or high the warp, leave this many of them in which to stop. */
const STEPS_TO_STOP = 3;

export interface Course {
  entity: string;
  frame: string;
  /** Where to head for, in `frame`, or undefined on arrival. */
  aim: (self: EntityRecord) => Vec3 | undefined;
  topSpeed: number;
  /** It slows down once it is this many seconds from its goal. */
  braking: number;
  /** Asks for a velocity, in the entity's own axes. */
  drive: (velocity: Vec3, self: EntityRecord) => Promise<unknown>;
}

export async function steer(client: Client, course: Course): Promise<void> {
  const { entity, frame } = course;
  let before: number | undefined;
  for (let stopped = false; ; await sleep(STEP_MS)) {
    const [self, { time }] = await Promise.all([
      client.call('entity.get', { entity, frame }),
      client.call('world.get', {}),
    ]);
    const goal = course.aim(self);
    // The order to stop may have come late, so it has only arrived if it is still there afterwards.
    if (!goal && stopped) return;
    stopped = !goal;
    const way = rotate(conjugate(self.orientation), subtract(goal ?? self.position, self.position));
    const seconds = Math.max(course.braking, STEPS_TO_STOP * (time - (before ?? time)));
    await course.drive(scale(unit(way), Math.min(course.topSpeed, length(way) / seconds)), self);
    before = time;
  }
}
