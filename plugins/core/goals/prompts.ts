import type { GoalStatus, AgentNotice } from '../../contracts/index.ts'

export const INSTRUCTIONS = `\
A chat may have a Backchannel goal: an objective that outlasts turns, apart from any goal feature of your own. While \
it is active, keep working on it without asking whether to go on, and end it only with goal_finish.`

export const NEXT_STEP_BY_STATUS: Record<GoalStatus, string> = {
  none: 'There is no goal: drop any that you had, finish the present request, then call turn_completed.',
  paused: 'The goal is paused: do not work on it; finish any other request, then call turn_completed.',
  active: 'Work on the goal until it is met, then call goal_finish with this revision.',
  blocked: 'If the owner has removed the obstacle, call goal_resume; otherwise call turn_completed to wait for them.',
  completed: 'The goal is completed: call turn_completed.',
}

/** A live session has no `turn_completed`. */
export const LIVE_NEXT_STEP_BY_STATUS: Record<GoalStatus, string> = {
  none: 'There is no goal: drop any that you had, and finish the present request.',
  paused: 'The goal is paused: do not work on it; finish any other request.',
  active: NEXT_STEP_BY_STATUS.active,
  blocked: 'If the owner has removed the obstacle, call goal_resume; otherwise end your turn to wait for them.',
  completed: 'The goal is completed: end your turn.',
}

export const VERIFYING_NEXT_STEP =
  'Your claim is being verified: change no files. Call turn_completed to wait; you are told the result.'
export const LIVE_VERIFYING_NEXT_STEP =
  'Your claim is being verified: change no files, and end your turn. You are prompted again if it fails.'
export const CLAIM_FAILED_NEXT_STEP =
  'The goal is not completed: see feedback. Fix the cause, then call goal_finish with this revision again.'
export const FILES_CHANGED_FEEDBACK =
  'Files changed while your claim was being verified, so the result was discarded. After goal_finish, do no other work until you have its result.'

export const GOAL_VERIFYING_RESULT: AgentNotice = { status: 'goal_unfinished', next: VERIFYING_NEXT_STEP }

export const HANDOFF_INSTRUCTIONS: Partial<Record<GoalStatus, string>> = {
  active: NEXT_STEP_BY_STATUS.active,
  paused: "The goal is paused: do not work on it or on the rollout's next steps until the owner resumes it.",
  blocked: 'The goal is blocked: do not work on it, unless a message removes the obstacle; then call goal_resume.',
}

export const GOAL_CHANGED_RESULT: AgentNotice = {
  status: 'goal_changed',
  next: 'The goal has changed: call goal_read before you go on.',
}

export const GOAL_ACTIVE_RESULT: AgentNotice = {
  status: 'goal_unfinished',
  next: 'The goal is still active (goal_read shows it): go on with it, or call goal_finish if it is met or you are blocked.',
}

export const GOAL_BLOCKED_RESULT: AgentNotice = {
  status: 'goal_unfinished',
  next: 'The goal is still blocked: call goal_resume if the owner has given you what you need, or else turn_completed again.',
}
