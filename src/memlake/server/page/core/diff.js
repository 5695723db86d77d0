// The difference between two sequences, by Myers' algorithm.

// Time and memory grow with the square of this. Past it, the middle is shown as replaced whole.
const MOST_EDITS = 2000;

export const lines = (text) => (text ? text.replace(/\n$/, "").split("\n") : []);

/** Chinese has no spaces, so each of its characters counts as a word. */
export const words = (text) => text.match(/(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}_])+|\s+|[^]/gu) ?? [];

/** Runs of `{ type, items }` that turn `before` into `after`. The type is "same", "del" or "ins". */
export function diff(before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, fresh] = [before, after].map((items) => items.slice(head, items.length - tail));
  const rounds = explore(old, fresh);
  const steps = [
    ...tagged("same", before.slice(0, head)),
    ...(rounds ? retrace(rounds, old, fresh) : [...tagged("del", old), ...tagged("ins", fresh)]),
    ...tagged("same", before.slice(before.length - tail)),
  ];
  const runs = [];
  for (const [type, item] of steps) {
    if (runs.at(-1)?.type !== type) runs.push({ type, items: [] });
    runs.at(-1).items.push(item);
  }
  return runs;
}

const tagged = (type, items) => items.map((item) => [type, item]);

// Round d holds, for each count i of deletions among its d edits, how far into `old` a path gets.
function explore(old, fresh) {
  const rounds = [];
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const last = rounds.at(-1);
    const reach = new Int32Array(edits + 1);
    rounds.push(reach);
    for (let deletions = 0; deletions <= edits; deletions++) {
      let x = !last ? 0 : endsInDeletion(last, deletions) ? last[deletions - 1] + 1 : last[deletions];
      let y = x - deletions + (edits - deletions);
      while (x < old.length && y < fresh.length && old[x] === fresh[y]) [x, y] = [x + 1, y + 1];
      reach[deletions] = x;
      if (x >= old.length && y >= fresh.length) return rounds;
    }
  }
  return null;
}

function endsInDeletion(last, deletions) {
  return deletions === last.length || (deletions > 0 && last[deletions - 1] >= last[deletions]);
}

function retrace(rounds, old, fresh) {
  const steps = [];
  let [x, y] = [old.length, fresh.length];
  let deletions = (rounds.length - 1 + x - y) / 2;
  for (const last of rounds.slice(0, -1).reverse()) {
    const deleted = endsInDeletion(last, deletions);
    const start = deleted ? last[--deletions] + 1 : last[deletions];
    for (; x > start; y--) steps.push(["same", old[--x]]);
    steps.push(deleted ? ["del", old[--x]] : ["ins", fresh[--y]]);
  }
  return [...tagged("same", old.slice(0, x)), ...steps.reverse()];
}
