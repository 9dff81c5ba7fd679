export const REVISIONS = ['2025-11-25', '2026-07-28']

/** The inapplicable checks, by `scenario` or `scenario:check`. Everything else that a revision lists must pass. */
const EXCLUSIONS = {
  'offers no prompts': /^prompts-|^completion-|^caching:.*-prompts-/,
  'sends no log messages': /^logging-|^tools-call-with-logging/,
  'asks nothing of the client': /sampling|elicitation|^input-required-|:sep-2575-.*(undeclared|missing)-capability/,
  'offers no subscriptions': /^resources-(un)?subscribe/,
  'has no sessions': /^server-session-lifecycle|^server-sse-polling|:server-sse-multiple-streams-session/,
  'has no tasks extension': /^tasks-/,
  'has no tool that wants a header': /^http-custom-header-/,
}

export const getExclusionReason = (name) => Object.keys(EXCLUSIONS).find((reason) => EXCLUSIONS[reason].test(name))
