import type { WakeRecord } from '../../../plugins/contracts/index.ts'

const PURPOSE_LABELS = {
  pairing: 'To pair the conversation',
  messages: 'For your message',
  goal: 'To continue the goal',
  both: 'For your message and the goal',
  resume: 'To resume an interrupted request',
}
const TRIGGER_LABELS = { automatic: '', retry: ', as a retry', owner: ', at your request' }

export const formatWakeCause = ({ purpose, trigger }: WakeRecord): string =>
  PURPOSE_LABELS[purpose] + TRIGGER_LABELS[trigger]
