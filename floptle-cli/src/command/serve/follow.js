// Brings the edits that `floptle serve` announces to this page's game.

/**
 * @param {string} call The player's name for edits.
 * @param {string} run Tells this run of the server from the next.
 * @param {number} seen How many announcements the page's own files already hold.
 */
export async function follow(call, run, seen) {
  for (;;) {
    /** @type {{ edits?: string, error?: string, reload?: boolean }[] | undefined} */
    const news = await fetch(`.edits/${run}/${seen}`).then((reply) => reply.json()).catch(() => undefined);
    if (!news) await new Promise((resolve) => setTimeout(resolve, 1000));
    for (const { edits, error, reload } of news ?? []) {
      seen += 1;
      const game = Reflect.get(window, "floptle");
      if (error) console.error(error);
      if (reload || (edits && game?.state === "failed")) return location.reload();
      if (edits) await game.call(call, edits).catch(() => location.reload());
    }
  }
}
