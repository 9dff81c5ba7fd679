/** Rendering that the initial viewport does not need is deferred until `isDone`, so that messages paint sooner. */
export const firstPaint = $state({ isDone: false })

export function finishFirstPaint(): void {
  requestAnimationFrame(() => setTimeout(() => (firstPaint.isDone = true)))
  // A hidden tab runs no animation frames.
  if (document.hidden) firstPaint.isDone = true
}
