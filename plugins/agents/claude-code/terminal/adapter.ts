// Observes an interactive Claude Code through its session file, its transcript and its hooks.
import { watch } from 'node:fs'
import type { TerminalAdapter, TerminalConnection, TerminalEvent } from '../../../contracts/index.ts'
import { getProcessStartTime, isProcessRunning } from '../../../lib/process-table.ts'
import { signalProcess } from '../../../lib/processes.ts'
import { getSessionsDirectory, listHolderPids } from '../locks.ts'
import { OWN_TOOL_NAMES } from '../settings.ts'
import type { AssistantMessage, ToolOutput, UserMessage } from '../stream-json/protocol.ts'
import { createTimelineTracker } from '../stream-json/timeline-tracker.ts'
import { createPermissionHooks, type CallStart } from './permission-hooks.ts'
import { getPromptFile, getTerminalState, readSessionFile, type SessionFile } from './session-file.ts'
import { followTranscript, readLatestRows } from './transcript.ts'

/** A killed process closes its hooks' stdout shortly before it has exited. */
const EXIT_CHECK_DELAYS_MS = [0, 20, 100, 500, 3000]
const DENIAL_PATTERN = /^(Error: )?(User rejected tool use|PermissionRequest hook: )/

type TranscriptRow =
  | (AssistantMessage & { isApiErrorMessage?: boolean })
  | (UserMessage & { toolUseResult?: ToolOutput | string })
  | CallStart

function createConnection({ pid, sessionId, cwd: directory }: SessionFile): TerminalConnection {
  const startTime = getProcessStartTime(pid)
  const resources = new DisposableStack()
  let listener: (event: TerminalEvent) => void = () => {}
  const emit = (event: TerminalEvent): void => listener(event)
  const permissionHooks = createPermissionHooks(directory, emit)
  const trackerOptions = { directory, mcp: { toolNames: OWN_TOOL_NAMES }, stableIdPrefix: sessionId }
  const timeline = createTimelineTracker(trackerOptions, (event) => {
    if (event.type === 'item') emit(event)
  })

  function handleRow(row: TranscriptRow): void {
    if (row.type === 'call-started') {
      permissionHooks.handleCallStart(row)
    } else if (row.type === 'assistant' && !row.isApiErrorMessage) {
      timeline.handleMessage(row)
    } else if (row.type === 'user' && Array.isArray(row.message.content)) {
      const { toolUseResult: result, message } = row
      const isDenied = typeof result === 'string' && DENIAL_PATTERN.test(result)
      for (const block of row.message.content) {
        if (isDenied && block.type === 'tool_result') timeline.setCancelStatus(block.tool_use_id, 'denied')
      }
      timeline.handleMessage({
        type: 'user',
        message,
        tool_use_result: typeof result === 'object' ? result : undefined,
      })
    }
  }
  const transcript = followTranscript(sessionId, (row) => handleRow(row as TranscriptRow))
  resources.defer(transcript.close)
  resources.defer(permissionHooks.releaseAll)

  function readState(): void {
    if (resources.disposed) return
    const file = readSessionFile(pid)
    // `/clear` and `/resume` change the id in the file.
    if (!signalProcess(pid, 0) || (file && file.sessionId !== sessionId)) {
      return emit({ type: 'state', state: 'closed' })
    }
    transcript.retry()
    const state = file && getTerminalState(file)
    if (!state) return
    emit({ type: 'state', state })
    permissionHooks.setPrompting(state === 'prompting')
  }

  /** Unlike a signal, this detects a process that its parent has not yet reaped. */
  function checkExit(): void {
    if (!resources.disposed && !isProcessRunning(pid, startTime)) emit({ type: 'state', state: 'closed' })
  }

  return {
    directory,
    pid,
    start(eventListener) {
      listener = eventListener
      const watcher = watch(getSessionsDirectory(), { persistent: false }, (_, changedName) => {
        if (changedName === `${pid}.json`) readState()
      })
      resources.adopt(watcher.on('error', readState), () => watcher.close())
      readState()
    },
    respond: permissionHooks.respond,
    promptFile: getPromptFile(pid),
    async handlePermissionHook(hookInput, signal) {
      // The terminal may have answered this prompt, and shown the next, while the service was down.
      const missedCalls =
        'first_requested_at' in hookInput ? await readLatestRows<CallStart>(sessionId, /"type":"call-started"/) : []
      readState()
      return resources.disposed ? undefined : permissionHooks.handleHook(hookInput, signal, missedCalls)
    },
    checkProcess() {
      for (const delayMs of EXIT_CHECK_DELAYS_MS) setTimeout(checkExit, delayMs).unref()
    },
    close: () => resources.dispose(),
  }
}

export const terminalAdapter: TerminalAdapter = {
  async connect(sessionId, preferredPid) {
    const pids = (await listHolderPids(sessionId)).filter((pid) => signalProcess(pid, 0))
    const files = pids.map(readSessionFile).filter((candidate) => candidate?.entrypoint === 'cli')
    const file = files.find((candidate) => candidate?.pid === preferredPid) ?? files[0]
    return file && createConnection(file)
  },
}
