/** Holds actions while it is closed, so that a test decides when a wait ends. */
export class Gate {
  #heldActions = null;

  get heldCount() {
    return this.#heldActions?.length ?? 0;
  }

  get isClosed() {
    return this.#heldActions !== null;
  }

  close() {
    this.#heldActions ??= [];
  }

  open() {
    const actions = this.#heldActions ?? [];
    this.#heldActions = null;
    for (const action of actions) action();
  }

  pass(action) {
    if (this.#heldActions) this.#heldActions.push(action);
    else action();
  }
}
