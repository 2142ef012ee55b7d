// Thrust that stays on with no key held. The server cuts a lost player's controls, so the tab keeps it across a reload.
import { length, ZERO } from 'epicycle-client';
import type { Vec3 } from 'epicycle-client';

const KEY = 'epicycle-thrust';

interface Lock {
  hull: string;
  thrust: Vec3;
}

export class ThrustLock {
  private lock = JSON.parse(sessionStorage.getItem(KEY) ?? 'null') as Lock | null;

  of(hull: string): Vec3 {
    return this.lock?.hull === hull ? this.lock.thrust : ZERO;
  }

  isOn(hull: string): boolean {
    return length(this.of(hull)) > 0;
  }

  set(hull: string, thrust: Vec3): void {
    this.lock = { hull, thrust };
    sessionStorage.setItem(KEY, JSON.stringify(this.lock));
  }
}
