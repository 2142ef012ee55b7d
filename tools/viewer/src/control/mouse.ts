// Drags, pinches, the wheel and the captured pointer, on the picture.

export interface MouseListener {
  /** In pixels, rightward and downward. */
  moved(x: number, y: number): void;
  zoomed(steps: number): void;
  wantsCapture(): boolean;
}

/** Pixels. A press that moves less is a click. */
const SLOP = 4;

/** A pinch that spreads by this factor is one step of the wheel. */
const PINCH_STEP = 1.35;

type Point = readonly [x: number, y: number];

const spread = ([a, b]: Point[]): number => (a && b ? Math.hypot(a[0] - b[0], a[1] - b[1]) : 0);

/** `marks` lies over the surface. A drag or a pinch may start on one of those, and a tap is left to it. */
export function listenToMouse(surface: HTMLElement, marks: HTMLElement, listener: MouseListener): void {
  const pressed = new Map<number, Point>();
  let travel = 0;
  const press = ({ pointerId, clientX, clientY, currentTarget }: PointerEvent) => {
    if (pressed.size === 0) travel = 0;
    pressed.set(pointerId, [clientX, clientY]);
    if (currentTarget === surface && document.pointerLockElement !== surface) surface.setPointerCapture(pointerId);
  };
  const move = ({ pointerId, clientX, clientY, movementX, movementY }: PointerEvent) => {
    if (document.pointerLockElement === surface) return listener.moved(movementX, movementY);
    const [last, before] = [pressed.get(pointerId), spread([...pressed.values()])];
    if (!last) return;
    pressed.set(pointerId, [clientX, clientY]);
    travel += Math.hypot(clientX - last[0], clientY - last[1]);
    const after = spread([...pressed.values()]);
    if (pressed.size === 1) listener.moved(clientX - last[0], clientY - last[1]);
    else if (before > 0 && after > 0) listener.zoomed(Math.log(before / after) / Math.log(PINCH_STEP));
  };
  for (const layer of [surface, marks]) layer.addEventListener('pointerdown', press);
  addEventListener('pointermove', move);
  for (const end of ['pointerup', 'pointercancel'] as const)
    addEventListener(end, ({ pointerId }) => pressed.delete(pointerId));
  surface.addEventListener('click', (event) => {
    if (travel >= SLOP || !listener.wantsCapture() || event.pointerType === 'touch') return;
    // A browser may refuse, and dragging still works then.
    Promise.resolve(surface.requestPointerLock()).catch(() => undefined);
  });
  const zoom = (event: WheelEvent) => {
    event.preventDefault();
    listener.zoomed(event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / 100 : Math.sign(event.deltaY));
  };
  for (const layer of [surface, marks]) layer.addEventListener('wheel', zoom, { passive: false });
}
