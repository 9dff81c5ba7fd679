// The gate of `checkCommand`.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import type { Kernel } from '../../../kernel/index.ts'
import type { Changes, Clock, Db, GoalClaim, GateResult, Programs } from '../../contracts/index.ts'
import { hashDirectory } from './directory-hash.ts'
import { countRepeats, MAX_REPEAT_COUNT } from './failures.ts'
import { runCommand } from './run-command.ts'
import type { CheckStore } from './store.ts'

interface Dependencies {
  kernel: Kernel
  db: Db
  clock: Clock
  programs: Programs
  changes: Changes | undefined
  store: CheckStore
}

export async function verifyCheck(
  { kernel, db, clock, programs, changes, store }: Dependencies,
  { chatId, goal, goalId, signal }: GoalClaim,
  { directory, timeoutMinutes }: { directory: string; timeoutMinutes: number },
): Promise<GateResult> {
  if (!existsSync(directory))
    return { isPassed: false, pauseReason: `The check cannot run, because ${directory} does not exist.` }
  const readFileState = async (): Promise<string | null> =>
    (await changes?.createSnapshot(chatId).catch(() => undefined)) ?? hashDirectory(directory)

  const previousRecord = store.findRecord(chatId, goalId)
  const initialFileState = await readFileState()
  const marker = randomUUID()
  await db.write(() => store.addRunMarker(marker))
  const run = await runCommand(
    { kernel, clock, programs },
    { command: goal.checkCommand!, directory, timeoutMinutes, marker, signal },
  ).finally(() => db.writeWithRetry(() => store.removeRunMarker(marker)))

  const result = { ...run, revision: goal.revision }
  const isPassed = result.exitCode === 0
  const repeatCount = countRepeats(previousRecord, result, initialFileState)
  const fileState = isPassed ? null : await readFileState()
  await db.writeWithRetry(() => {
    signal.throwIfAborted()
    store.saveRecord(chatId, { goalId, result, fileState, repeatCount })
  })
  if (isPassed)
    return { isPassed, haveFilesChanged: async () => !initialFileState || initialFileState !== (await readFileState()) }
  return {
    isPassed,
    feedback: `The goal's check ${result.description}. lastCheck.output has the end of its output.`,
    pauseReason:
      repeatCount < MAX_REPEAT_COUNT
        ? undefined
        : `The check failed ${repeatCount} times in a row, with the same output and no change to the files: it ${result.description}.`,
  }
}
