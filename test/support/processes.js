/** Signals an execa subprocess, and resolves when it has exited. */
export function killAndWait(child, signal = 'SIGTERM') {
  child.kill(signal)
  return child
}
