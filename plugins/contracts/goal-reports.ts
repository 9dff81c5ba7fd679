import { service, Type, type Static } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { Goal } from './goal-state.ts'
import { action } from './owner-actions.ts'

/** Up to 20 paths, and the number of all. */
const PathSample = Type.Object({ count: Type.Integer(), paths: Type.Array(Type.String()) })

/** The changes to the chat's files between the start and the completion of a goal. */
export const GoalChanges = Type.Object({
  fileCount: Type.Integer(),
  additions: Type.Integer(),
  deletions: Type.Integer(),
  testFiles: PathSample,
  /** The files that the check command names, and the configuration of build and test tools. */
  checkFiles: PathSample,
})
export type GoalChanges = Static<typeof GoalChanges>

export const GoalReport = Type.Object({
  /** The goal as it was completed, with its options and fields. */
  goal: Goal,
  /** The objective as the owner last wrote it. Present only if the agent rewrote it. */
  ownerMarkdown: Type.Optional(Type.String()),
  /** Absent if the changes are unknown, as outside a Git working tree. */
  changes: Type.Optional(GoalChanges),
  /** Absent if no agent reported a cost. */
  costUsd: Type.Optional(Type.Number()),
  tokenCount: Type.Optional(Type.Integer()),
})
export type GoalReport = Static<typeof GoalReport>

export interface GoalReports {
  /** Resolves with the `Changes` snapshot from the start of the chat's goal, if there is one. */
  getBaselineSnapshot(chatId: string): Promise<string | undefined>
}

export const GoalReports = service<GoalReports>('goal-reports@1')

export const goalReportActions = {
  'goal.getReport': action(
    'Returns the evidence for the goal that was completed at `revision`, if any was recorded.',
    { chatId, revision: Type.Integer() },
    Type.Object({ report: Type.Optional(GoalReport) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof goalReportActions> {}
  interface KnownEvents {
    /** The result of `goal.getReport` has changed. On the topic `chat:<chatId>`. */
    'goal.reportChanged': { chatId: string; revision: number }
  }
}
