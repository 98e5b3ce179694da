const THRESHOLD = 4;

/** Follow a pointer from its press. `move` and `drop` are called only if it really travels, so a click stays a click. */
export function drag(press, { move, drop, end }) {
  if (press.button) return;
  const done = new AbortController();
  let moved = false;
  const listen = (type, listener) => addEventListener(type, listener, { signal: done.signal });
  const finish = (event) => {
    done.abort();
    end?.();
    if (moved && event.type === "pointerup") drop(event);
  };
  listen("pointermove", (event) => {
    moved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > THRESHOLD;
    if (moved) move(event);
  });
  listen("pointerup", finish);
  listen("pointercancel", finish);
}
