// The keys that do what a mouse does to the camera.
import type { Keyboard } from './keyboard.js';

export interface Turntable {
  turnBy(yawDeg: number, pitchDeg: number): void;
  zoom(steps: number): void;
}

const TURN_DEG_PER_S = 90;
const ZOOM_STEPS_PER_S = 6;
/** A tap is worth this long, however briefly the key was down. */
const TAP_S = 0.08;
const LONGEST_STEP_S = 0.25;
const KEYS = /^(Arrow|Equal|Minus|NumpadAdd|NumpadSubtract)/;

export class ViewKeys {
  private steppedAt = 0;

  constructor(private readonly keys: Keyboard) {}

  /** `hasArrows` says that nothing else is steered by them. */
  step(camera: Turntable, hasArrows: boolean, now: number, pressed = ''): void {
    const { keys } = this;
    const seconds = KEYS.test(pressed) ? TAP_S : Math.min((now - this.steppedAt) / 1000, LONGEST_STEP_S);
    const degrees = hasArrows || keys.isLooking ? seconds * TURN_DEG_PER_S : 0;
    const [yaw, pitch] = [keys.rawAxis('ArrowRight', 'ArrowLeft'), keys.rawAxis('ArrowDown', 'ArrowUp')];
    const outward = keys.axis('Equal', 'Minus') + keys.axis('NumpadAdd', 'NumpadSubtract');
    this.steppedAt = now;
    if (degrees && (yaw || pitch)) camera.turnBy(degrees * yaw, degrees * pitch);
    if (outward) camera.zoom(seconds * ZOOM_STEPS_PER_S * outward);
  }
}
