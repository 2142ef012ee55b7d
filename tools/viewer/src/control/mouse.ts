// Drags, the wheel and the captured pointer, on the picture.

export interface MouseListener {
  /** In pixels, rightward and downward. */
  moved(x: number, y: number): void;
  zoomed(steps: number): void;
  wantsCapture(): boolean;
}

/** Pixels. A press that moves less is a click. */
const SLOP = 4;

export function listenToMouse(surface: HTMLElement, listener: MouseListener): void {
  let travel = 0;
  surface.addEventListener('pointerdown', ({ pointerId }) => {
    travel = 0;
    if (document.pointerLockElement !== surface) surface.setPointerCapture(pointerId);
  });
  surface.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
    if (buttons === 0 && document.pointerLockElement !== surface) return;
    travel += Math.hypot(movementX, movementY);
    listener.moved(movementX, movementY);
  });
  surface.addEventListener('click', () => {
    // A browser may refuse, and dragging still works then.
    if (travel < SLOP && listener.wantsCapture()) Promise.resolve(surface.requestPointerLock()).catch(() => undefined);
  });
  const zoom = (event: WheelEvent) => {
    event.preventDefault();
    listener.zoomed(event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / 100 : Math.sign(event.deltaY));
  };
  surface.addEventListener('wheel', zoom, { passive: false });
}
