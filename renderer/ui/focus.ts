let lastOnPage: HTMLElement | undefined;

// Noted as it happens: by the time a dialog opens, its button may have been disabled or its menu closed.
document.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement && !target.closest("[role=dialog], [role=menu]")) lastOnPage = target;
});

/** For a dialog that has closed. Radix returns the focus only to a trigger of its own, and ours have none. */
export function returnFocus(): void {
  if (document.activeElement === document.body) lastOnPage?.focus({ preventScroll: true });
}
