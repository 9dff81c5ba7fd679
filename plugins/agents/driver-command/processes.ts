// Terminates an agent's process and its descendants.
import type { ProcessEntry } from '../../lib/process-table.ts'
import { terminateProcesses, type GroupLeader } from '../../lib/process-termination.ts'

/** Descendants inherit this variable, so it also identifies those that have left the process group or were reparented. */
export const WAKE_ID_VARIABLE = 'BACKCHANNEL_WAKE'

/** Terminates the process of the wake `wakeId`, its process group, and the descendants that have left that group. */
export function terminateRun(wakeId: string, leader: GroupLeader, platform?: NodeJS.Platform): Promise<void> {
  // The pid of a leader that has already exited may belong to another program by now.
  const ownGroupId = leader.isAlive() ? leader.pid : undefined
  const isTarget = ({ groupId, variables }: ProcessEntry): boolean =>
    groupId === ownGroupId || variables.includes(`${WAKE_ID_VARIABLE}=${wakeId}`)
  return terminateProcesses(isTarget, leader, platform)
}
