/** Rejects after `timeoutMs`, so that one hung plugin cannot block startup or shutdown. Does not cancel `operation`. */
export async function withTimeout<T>(operation: T | Promise<T>, timeoutMs: number, operationName: string): Promise<T> {
  const message = `${operationName} timed out after ${timeoutMs / 1000} s; run slow operations in the background`
  const timeout = Promise.withResolvers<never>()
  const timer = setTimeout(() => timeout.reject(new Error(message)), timeoutMs)
  return Promise.race([operation, timeout.promise]).finally(() => clearTimeout(timer))
}
