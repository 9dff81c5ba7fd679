import type { Kernel } from '../../../../kernel/index.ts'
import type { NotificationMessage } from '../../../contracts/index.ts'
import { buildChildEnvironment } from '../../../lib/child-environment.ts'

export const PROCESS_TIMEOUT_MS = 20_000

const NOT_INSTALLED_MESSAGE =
  'The apprise command is not installed on the computer that runs Backchannel. Install it with `pipx install apprise`, `apt install apprise` or `brew install apprise`.'

/** One URL per process, since Apprise reports success if any one of several is valid. */
interface AppriseOptions {
  kernel: Kernel
  url: string
  signal?: AbortSignal
}

interface AppriseResult {
  failed: boolean
  timedOut: boolean
  exitCode?: number
  code?: string
  signal?: string
  all?: string
}

/** Process arguments are public, so the URL goes in the environment and the text on stdin. */
async function runApprise(
  args: string[],
  input: string,
  { kernel, url, signal }: AppriseOptions,
): Promise<AppriseResult> {
  const { execa } = await import('execa')
  // Without PYTHONIOENCODING, Python decodes stdin by the locale or the Windows code page.
  const env = buildChildEnvironment(kernel, { variables: { APPRISE_URLS: url, PYTHONIOENCODING: 'utf-8' } })
  return execa('apprise', args, {
    env,
    input,
    timeout: PROCESS_TIMEOUT_MS,
    cancelSignal: signal,
    reject: false,
    all: true,
  })
}

/** Has Apprise parse the URL. Sends nothing. */
export const validateAppriseUrl = (options: AppriseOptions): Promise<AppriseResult> =>
  runApprise(['--dry-run'], '', options)

/** Returns an error message that contains no part of the URL, or `undefined` on success. */
export async function sendWithApprise(
  { title, body }: NotificationMessage,
  options: AppriseOptions,
): Promise<string | undefined> {
  const result = await runApprise(['--verbose', '--input-format=text', `--title=${title}`], body, options)
  if (!result.failed) return undefined
  if (result.code === 'ENOENT') return NOT_INSTALLED_MESSAGE
  if (result.timedOut) return `The request timed out after ${PROCESS_TIMEOUT_MS / 1000} seconds.`
  if (result.exitCode === undefined)
    return `The apprise command terminated abnormally (${result.code ?? result.signal}).`

  // The output may contain the URL, so only the status code is extracted.
  const status = /error=(\d{3})\b/.exec(result.all ?? '')?.[1]
  if (status) return `The service answered with HTTP status ${status}.`
  const isInvalid = (await validateAppriseUrl(options)).failed
  return isInvalid ? 'Apprise does not understand this URL.' : 'The service could not be reached, or refused the alert.'
}
