// Follows the server's clock from the ticks in its packets. Local times are in milliseconds.

/** A packet can be late but never early, so the estimate follows one that is ahead of it faster than one behind. */
const GAIN_AHEAD = 0.2;
const GAIN_BEHIND = 0.03;
/** An estimate that is wrong by this much wall-clock time is dropped rather than eased. */
const SNAP_MS = 500;
/** How long a view runs on after packets stop. */
const COAST_MS = 250;

export class Clock {
  /** World seconds in a wall-clock second. */
  warp = 0;
  roundTripMs = 0;

  private anchor = { tick: 0, at: 0 };
  private newest = 0;
  private shown = -Infinity;

  constructor(private readonly tickHz: number) {}

  /** Tells it that a packet of `tick` arrived at the local time `now`. */
  observe(now: number, tick: number, warp: number): void {
    const expected = this.arrivingTick(now);
    const error = tick - expected;
    if (warp !== this.warp || tick < this.newest || Math.abs(error) >= this.ticksIn(SNAP_MS)) {
      this.anchor = { tick, at: now };
      this.shown = Math.min(this.shown, tick);
    } else {
      this.anchor = { tick: expected + error * (error > 0 ? GAIN_AHEAD : GAIN_BEHIND), at: now };
    }
    this.warp = warp;
    this.newest = tick;
  }

  /** The best guess at the tick that the server is on. */
  serverTick(now: number): number {
    return this.arrivingTick(now + this.roundTripMs / 2);
  }

  /** The tick at which an input that is sent now will take effect. */
  inputTick(now: number): number {
    return this.arrivingTick(now + this.roundTripMs);
  }

  /** The tick to draw: `delayMs` behind the packets, and so between two. It goes back only if the server does. */
  viewTick(now: number, delayMs: number): number {
    const wanted = Math.min(this.arrivingTick(now - delayMs), this.newest + this.ticksIn(COAST_MS));
    this.shown = Math.max(this.shown, wanted);
    return this.shown;
  }

  private arrivingTick(now: number): number {
    return this.anchor.tick + this.ticksIn(now - this.anchor.at);
  }

  private ticksIn(ms: number): number {
    return (ms / 1000) * this.warp * this.tickHz;
  }
}
