import { Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'
import { PlanLimit } from './usage.ts'

export const UsageTotals = Type.Object({
  inputTokens: Type.Integer(),
  outputTokens: Type.Integer(),
  /** The sum of the reported costs. Absent if no agent reported one. */
  costUsd: Type.Optional(Type.Number()),
})
export type UsageTotals = Static<typeof UsageTotals>

/** `agent` and `context` are the latest that were recorded for the chat. */
export const ChatUsage = Type.Object({
  ...UsageTotals.properties,
  agent: Type.Optional(Type.String()),
  context: Type.Optional(Type.Object({ usedTokens: Type.Integer(), maxTokens: Type.Optional(Type.Integer()) })),
})
export type ChatUsage = Static<typeof ChatUsage>

export const AgentLimit = Type.Object({ agent: Type.String(), ...PlanLimit.properties, reportedAt: Type.Integer() })
export type AgentLimit = Static<typeof AgentLimit>

const Breakdown = Type.Array(Type.Object({ name: Type.String(), ...UsageTotals.properties }))

export const usageActions = {
  'usage.get': action(
    'Returns the tokens and reported cost of one chat, or of all chats including deleted ones.',
    { chatId: Type.Optional(Type.String()) },
    ChatUsage,
  ),
  'usage.getStatistics': action(
    "Returns usage by agent and project for the last `days` days in the service's time zone, or for all time.",
    { days: Type.Optional(Type.Integer({ minimum: 1, maximum: 3660 })) },
    Type.Object({ total: UsageTotals, byAgent: Breakdown, byProject: Breakdown }),
  ),
  'usage.listLimits': action(
    "Lists the latest report of each window of each agent's plan. `usedPercent` is outdated after `resetsAt`.",
    {},
    Type.Object({ limits: Type.Array(AgentLimit) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof usageActions> {}
  interface KnownEvents {
    /** The result of `usage.listLimits` has changed. On the topic `usage`. */
    'usage.limitsChanged': { limits: AgentLimit[] }
  }
}

declare module './chat.ts' {
  interface KnownDetails {
    usage?: ChatUsage
  }
}
