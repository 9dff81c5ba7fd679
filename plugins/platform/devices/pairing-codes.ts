// Pairing codes are kept in memory only, so that no backup contains one.
import { randomInt } from 'node:crypto'
import { BackchannelError } from '../../../kernel/index.ts'
import type { Clock, OwnerApi } from '../../contracts/index.ts'

const CODE_LIFETIME_MS = 10 * 60_000
const MAX_CODE_COUNT = 100
/** Crockford's Base32, which omits the letters that are misread as digits. */
const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
const CODE_LENGTH = 16
/** The prefix by which a code is looked up. Failed attempts on the remaining 50 bits are counted for each code. */
const SELECTOR_LENGTH = 6
const MAX_FAILURE_COUNT = 5
const FAILURE_WINDOW_MS = 30_000

interface PendingCode {
  signature: string
  expiresAt: number
  createdBy: string | undefined
  failureCount: number
}

export interface PairingCodes {
  /** `createdBy` is the id of the calling device, if any. */
  createCode(createdBy?: string): { code: string; expiresAt: number }
  /**
   * Runs `addDevice`, and consumes the code unless that throws. Throws if the code is not valid, or if the device that
   * created it has been revoked.
   */
  redeemCode<T>(input: string, addDevice: (createdBy: string | undefined) => T): T
}

const normalizeCode = (input: string): string =>
  input.toUpperCase().replaceAll(/[\s-]/g, '').replaceAll('O', '0').replaceAll(/[IL]/g, '1')

/**
 * Behind a proxy all clients have one address, so a limit that also rejected valid codes would let any client lock the
 * owner out. Instead, each code allows `MAX_FAILURE_COUNT` attempts, and a response never reveals whether a selector exists.
 */
export function createPairingCodes(
  clock: Pick<Clock, 'now'>,
  ownerApi: Pick<OwnerApi, 'sign' | 'verifySignature' | 'hasDevice'>,
): PairingCodes {
  const pendingCodes = new Map<string, PendingCode>()
  let failureTimes: number[] = []

  function recordFailure(): BackchannelError {
    const now = clock.now()
    failureTimes = failureTimes.filter((time) => time <= now && now < time + FAILURE_WINDOW_MS)
    if (failureTimes.length >= MAX_FAILURE_COUNT) {
      const retryAfterSeconds = Math.ceil((failureTimes[0]! + FAILURE_WINDOW_MS - now) / 1000)
      const message = 'Too many invalid pairing codes, including this one. Create a new code.'
      return new BackchannelError('forbidden', 'too_many_attempts', message, { retryAfterSeconds })
    }
    failureTimes.push(now)
    const message = 'This pairing code is incorrect, already used or expired. Create a new code.'
    return new BackchannelError('forbidden', 'invalid_pairing_code', message)
  }

  return {
    createCode(createdBy) {
      const code = Array.from({ length: CODE_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('')
      const expiresAt = clock.now() + CODE_LIFETIME_MS
      // A signature, so that rotating the owner token invalidates the code.
      const signature = ownerApi.sign(`pairing-code ${code}`)
      pendingCodes.set(code.slice(0, SELECTOR_LENGTH), { signature, expiresAt, createdBy, failureCount: 0 })
      if (pendingCodes.size > MAX_CODE_COUNT) pendingCodes.delete(pendingCodes.keys().next().value!)
      return { code: code.match(/.{4}/g)!.join('-'), expiresAt }
    },

    redeemCode(input, addDevice) {
      const code = normalizeCode(input)
      const selector = code.slice(0, SELECTOR_LENGTH)
      const pending = pendingCodes.get(selector)
      const isMatch = ownerApi.verifySignature(`pairing-code ${code}`, pending?.signature ?? '')
      if (!pending) throw recordFailure()
      if (!isMatch && ++pending.failureCount >= MAX_FAILURE_COUNT) pendingCodes.delete(selector)
      const { expiresAt, createdBy } = pending
      if (!isMatch || clock.now() >= expiresAt || (createdBy && !ownerApi.hasDevice(createdBy))) throw recordFailure()
      const device = addDevice(createdBy)
      pendingCodes.delete(selector)
      return device
    },
  }
}
