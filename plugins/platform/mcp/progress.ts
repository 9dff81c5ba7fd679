import type { AgentTool, Clock, Progress } from '../../contracts/index.ts'

/** Some clients time out a call that reports no progress. */
const HEARTBEAT_INTERVAL_MS = 10_000
/** MCP requires `progress` to increase strictly. This increment is too small to distort the tool's own scale. */
const MIN_INCREMENT = 2 ** -16

/** Forwards the tool's progress, and sends a heartbeat after `HEARTBEAT_INTERVAL_MS` without any. */
export function startProgressReporter(
  clock: Clock,
  { kind }: AgentTool,
  send: (progress: Progress) => void,
): { report(progress: Progress): void; stop(): void } {
  const heartbeatIncrement = kind === 'wait' ? 1 : MIN_INCREMENT
  let lastProgress: Progress | undefined
  let isStopped = false
  let cancelHeartbeat = clock.after(HEARTBEAT_INTERVAL_MS, sendHeartbeat)

  function sendHeartbeat(): void {
    report({ ...lastProgress, progress: (lastProgress?.progress ?? 0) + heartbeatIncrement })
  }

  function report({ progress, total, message }: Progress): void {
    if (isStopped) return
    cancelHeartbeat()
    lastProgress = {
      progress: lastProgress && progress <= lastProgress.progress ? lastProgress.progress + MIN_INCREMENT : progress,
      total,
      message,
    }
    send(lastProgress)
    cancelHeartbeat = clock.after(HEARTBEAT_INTERVAL_MS, sendHeartbeat)
  }

  return {
    report,
    stop() {
      isStopped = true
      cancelHeartbeat()
    },
  }
}
