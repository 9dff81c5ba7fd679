import { service, Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'

export const MAX_REVIEW_ROUNDS = 3

export const ReviewResult = Type.Object({
  agent: Type.String(),
  /** From 1 to `MAX_REVIEW_ROUNDS`. */
  round: Type.Integer(),
  isApproved: Type.Boolean(),
  /** The reviewer's reply, without its verdict line. */
  findings: Type.String(),
  /** The revision of the goal that was reviewed. */
  revision: Type.Integer(),
})
export type ReviewResult = Static<typeof ReviewResult>

/** Has no members: its provider adds the goal option `reviewerAgent`, the field `lastReview` and `goalReviewActions`. */
export const GoalReviews = service<object>('goal-reviews@1')

export const goalReviewActions = {
  'goal.listReviewers': action(
    'Lists the agents that can be the `reviewerAgent` of a goal.',
    {},
    Type.Object({ agents: Type.Array(Type.Object({ name: Type.String(), title: Type.String() })) }),
  ),
}

declare module './goal-state.ts' {
  interface KnownGoalOptions {
    reviewerAgent: string
  }
  interface KnownGoalFields {
    lastReview: ReviewResult
  }
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof goalReviewActions> {}
}
