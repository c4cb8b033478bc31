const CONTROL_SELECTOR = "a, button, label, input[type=checkbox], [role=menuitem], [role=option]";

function cancelEvent(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a double click, or Enter held down, activate one control once. Main responds faster than the second click
 * arrives, so that click would repeat or undo the first, or activate whatever has replaced its target.
 */
export function ignoreRepeatedInput(): void {
  const matchesTarget = ({ target }: Event, selector: string): boolean =>
    target instanceof Element && target.closest(selector) !== null;
  // In the capture phase, ahead of React's listeners.
  const options = { capture: true };
  window.addEventListener(
    "click",
    (event) => {
      if (event.detail > 1 && matchesTarget(event, CONTROL_SELECTOR)) cancelEvent(event);
    },
    options,
  );
  window.addEventListener(
    "keydown",
    (event) => {
      if (event.repeat && event.key === "Enter" && matchesTarget(event, `${CONTROL_SELECTOR}, input`))
        cancelEvent(event);
    },
    options,
  );
}
