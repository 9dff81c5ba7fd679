// Processes that outlive their run, such as a dev server. They are terminated at Stop, chat deletion and shutdown.
import { hash, randomUUID } from 'node:crypto'
import { signalProcess } from '../../lib/processes.ts'
import { getProcessStartTime, listProcesses, type ProcessEntry } from '../../lib/process-table.ts'
import { terminateProcesses } from '../../lib/process-termination.ts'

/** Inherited by an agent's descendants. Its value is `<data directory hash>/<service instance>/<chatId>/<run number>`. */
const RUN_VARIABLE = 'BACKCHANNEL_RUN'

/** The process group of a finished run. It identifies descendants that have cleared their environment. */
interface ProcessGroup {
  groupId: number
  members: { pid: number; startTime: string | undefined }[]
}

export interface BackgroundProcesses {
  /** Returns the environment variables that mark a new run of `chatId`. */
  markRun(chatId: string): Record<string, string>
  /** Records the remaining members of the process group `groupId`, whose leader has just exited. */
  recordGroup(chatId: string, groupId: number): Promise<void>
  /**
   * Terminates the descendants of all previous runs of `chatId`, once `sparedPid` resolves. That process, and those
   * still attached to it, keep running. A run that starts meanwhile is not affected.
   */
  terminateChat(chatId: string, sparedPid: Promise<number | void>): Promise<void>
  terminateAll: () => Promise<void>
  /** Terminates the processes of an earlier service on this data directory that was killed. */
  terminateOrphans(): Promise<void>
  /** Resolves once `terminateOrphans`, if it was called, has finished. */
  waitForOrphans(): Promise<void>
}

/** A group id can be reused, but not while one of the recorded members is alive. */
const isGroupAlive = ({ members }: ProcessGroup): boolean =>
  members.some(({ pid, startTime }) => startTime !== undefined && getProcessStartTime(pid) === startTime)

function isInTree(entry: ProcessEntry, rootPid: number | undefined, entries: ProcessEntry[]): boolean {
  if (rootPid === undefined) return false
  if (entry.pid === rootPid) return true
  const parent = entries.find(({ pid }) => pid === entry.parentId && pid !== entry.pid)
  return !!parent && isInTree(parent, rootPid, entries)
}

export function createBackgroundProcesses(dataDirectory: string): BackgroundProcesses {
  const dataDirectoryPrefix = `${RUN_VARIABLE}=${hash('sha256', dataDirectory).slice(0, 16)}/`
  const instancePrefix = `${dataDirectoryPrefix}${randomUUID()}/`
  /** Has a key for each chat that has had a run. */
  const groupsByChat = new Map<string, ProcessGroup[]>()
  let runCount = 0
  let orphansTerminated = Promise.resolve()

  async function terminateChats(chatIds: string[], pendingSparedPid?: Promise<number | void>): Promise<void> {
    const lastRunNumber = runCount
    const sparedPid = (await pendingSparedPid) ?? undefined
    const groups = chatIds.flatMap((chatId) => groupsByChat.get(chatId) ?? [])
    const groupIds = new Set(groups.filter(isGroupAlive).map(({ groupId }) => groupId))
    const targetChatIds = new Set(chatIds)

    function isTarget({ groupId, variables }: ProcessEntry): boolean {
      if (groupIds.has(groupId)) return true
      const runVariable = variables.find((variable) => variable.startsWith(instancePrefix))
      if (!runVariable) return false
      const [chatId, runNumber] = runVariable.slice(instancePrefix.length).split('/')
      return targetChatIds.has(chatId!) && Number(runNumber) <= lastRunNumber
    }
    return terminateProcesses((entry, entries) => isTarget(entry) && !isInTree(entry, sparedPid, entries))
  }

  return {
    markRun(chatId) {
      groupsByChat.getOrInsert(chatId, [])
      return { [RUN_VARIABLE]: `${instancePrefix.slice(RUN_VARIABLE.length + 1)}${chatId}/${++runCount}` }
    },

    async recordGroup(chatId, groupId) {
      if (!signalProcess(-groupId, 0)) return
      const entries = await listProcesses()
      const members = entries
        .filter((entry) => entry.groupId === groupId)
        .map(({ pid }) => ({ pid, startTime: getProcessStartTime(pid) }))
      const liveGroups = groupsByChat.get(chatId)?.filter(isGroupAlive) ?? []
      groupsByChat.set(chatId, [...liveGroups, { groupId, members }])
    },

    async terminateChat(chatId, sparedPid) {
      if (groupsByChat.has(chatId)) await terminateChats([chatId], sparedPid)
    },

    async terminateAll() {
      if (groupsByChat.size > 0) await terminateChats([...groupsByChat.keys()])
    },

    terminateOrphans() {
      orphansTerminated = terminateProcesses(({ variables }) =>
        variables.some((variable) => variable.startsWith(dataDirectoryPrefix) && !variable.startsWith(instancePrefix)),
      )
      return orphansTerminated
    },

    waitForOrphans: () => orphansTerminated,
  }
}
