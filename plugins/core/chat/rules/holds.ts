import type { Hold, SendMode } from '../../../contracts/index.ts'

/** A chat is stopped for as long as it has this hold. */
export const STOP_HOLD: Hold = { name: 'stop', label: 'Stop', steersByDefault: true }

export const isStopHold = ({ name }: Hold): boolean => name === STOP_HOLD.name

/**
 * Defaults to `steer` while a question is open: the next message is probably its answer, even if the agent is not yet
 * waiting.
 */
export const getDefaultSendMode = (holds: Hold[], questionSeq: number | null, configuredMode: SendMode): SendMode =>
  questionSeq !== null || holds.some((hold) => hold.steersByDefault) ? 'steer' : configuredMode
