import { event, service, Type, type Static } from '../../kernel/index.ts'

/** The consumption since the previous increment. An adapter converts an agent's running totals. */
export interface UsageIncrement {
  /** Cached tokens included. */
  inputTokens?: number
  outputTokens?: number
  /** Only if the agent reports a cost. */
  costUsd?: number
  /** The conversation's current size. It replaces the previous value. */
  context?: { usedTokens: number; maxTokens?: number }
}

/** One window of the owner's plan with the agent's vendor. */
export const PlanLimit = Type.Object({
  /** Identifies the window within an agent, and labels it: "5 hours", "7 days". */
  window: Type.String(),
  usedPercent: Type.Optional(Type.Number()),
  /** In ms since the epoch. */
  resetsAt: Type.Optional(Type.Integer()),
})
export type PlanLimit = Static<typeof PlanLimit>

export interface Usage {
  getTotals(chatId: string): { inputTokens: number; outputTokens: number; costUsd?: number }
  recordUsage(chatId: string, agent: string, increment: UsageIncrement): void
  /** Replaces the given windows of `agent`, and keeps its others. */
  recordLimits(agent: string, limits: PlanLimit[]): void
  /** Returns the latest report of each window of `agent`. `usedPercent` is outdated after `resetsAt`. */
  listLimits(agent: string): PlanLimit[]
}

export const Usage = service<Usage>('usage@1')

/** `recordUsage` was called with a cost above 0. */
export const CostReported = event<{ chatId: string; costUsd: number }>('usage.cost-reported@1')
/** `recordLimits` was called. */
export const PlanLimitsReported = event<{ agent: string }>('usage.plan-limits-reported@1')
