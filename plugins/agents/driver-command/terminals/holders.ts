// Asks the operating system and the agent's files which processes hold a conversation.
import type { Kernel } from '../../../../kernel/index.ts'
import type { AgentEnvironment } from '../../../contracts/index.ts'
import { buildChildEnvironment } from '../../../lib/child-environment.ts'
import { isProcessRunning, listProcesses } from '../../../lib/process-table.ts'
import type { SessionAgent } from '../sessions/catalog.ts'
import type { LiveSession } from '../sessions/state.ts'
import type { ChatConversation } from './state.ts'

/** The holders that are known to belong to each live process, such as the child of a wrapper script. */
const ownPidsBySession = new WeakMap<LiveSession, Set<number>>()

const environmentsByAgent = new WeakMap<SessionAgent, AgentEnvironment>()

export const getAgentEnvironment = (kernel: Kernel, agent: SessionAgent): AgentEnvironment =>
  environmentsByAgent.getOrInsertComputed(agent, ({ configPath, variables }) =>
    buildChildEnvironment(kernel, { configPath, variables }),
  )

export const isTerminalProcessRunning = ({ terminalPid, terminalStartTime }: ChatConversation): boolean =>
  terminalPid !== null && isProcessRunning(terminalPid, terminalStartTime)

/** Whether the end of the terminal's hold on `conversation` can be detected. */
export const canDetectRelease = ({ agent, terminalPid }: ChatConversation): boolean =>
  terminalPid !== null || !!agent.adapter.terminal?.locks

/** Whether any process but that of `live` has `conversation` open. */
export async function hasForeignHolder(
  kernel: Kernel,
  { agent, id }: ChatConversation,
  live?: LiveSession,
): Promise<boolean> {
  const pids = (await agent.adapter.terminal?.locks?.listHolderPids(id, getAgentEnvironment(kernel, agent))) ?? []
  if (!live?.process.isAlive()) return pids.some((pid) => isProcessRunning(pid))
  const ownPids = ownPidsBySession.getOrInsertComputed(live, () => new Set([live.process.pid]))
  const unknownPids = pids.filter((pid) => !ownPids.has(pid))
  if (unknownPids.length === 0) return false
  const holders = (await listProcesses()).filter(({ pid }) => unknownPids.includes(pid))
  for (const { pid, groupId } of holders) if (groupId === live.process.pid) ownPids.add(pid)
  return holders.some(({ pid }) => !ownPids.has(pid))
}
