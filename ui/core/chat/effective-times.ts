import type { ActionOutput } from '../../../plugins/contracts/index.ts'

/** Completes the sentence "The setting applies …". */
export const EFFECTIVE_TIMES: Record<ActionOutput<'session.setAccess'>['appliesFrom'], string> = {
  now: 'now',
  next_turn: 'from the next turn',
  after_terminal: 'once the terminal has closed',
}
