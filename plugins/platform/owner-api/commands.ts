import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { BackchannelError } from '../../../kernel/index.ts'
import { defineCommand, Http } from '../../contracts/index.ts'

export const formatPrivateUrl = ({ origin, token }: { origin: string; token: string }): string => `${origin}/#${token}`

export const chatCommand = defineCommand({
  usage: 'chat',
  description: 'print the private URL of the owner app',
  options: { '--qr': 'also draw it as a QR code for a phone, under publicUrl if that is set' },
  async run(cli) {
    const owner = await cli.reach('owner')
    if (!cli.options.qr) return cli.print(formatPrivateUrl(owner))
    const publicUrl = (await cli.kernel.use(Http)).getPublicUrl()
    const url = formatPrivateUrl({ ...owner, origin: publicUrl ?? owner.origin })
    const { renderUnicodeCompact } = await import('uqr')
    cli.print(`${renderUnicodeCompact(url, { border: 2 })}\n${url}`)
    if (!publicUrl)
      cli.print('\nA phone reaches this address only through SSH forwarding. For other routes, set publicUrl.')
  },
})

export const rotateTokenCommand = defineCommand({
  usage: 'token rotate',
  description: 'replace the owner token, which signs every browser out',
  options: { '--agent': 'replace the agent token instead; every agent must then be set up again' },
  async run(cli) {
    const endpointFile = join(cli.kernel.home, cli.options.agent ? 'agent.json' : 'owner-chat.json')
    const [owner, agent] = await Promise.all(
      (['owner', 'agent'] as const).map((side) => cli.reach(side).catch(() => undefined)),
    )
    if (owner && cli.options.agent) {
      await cli.act('agent.rotateToken', {})
      cli.print(
        `The agent token is replaced. The new one is in ${endpointFile}, and under "Connect an agent" in the app.`,
      )
    } else if (owner) {
      const { token } = await cli.act('token.rotate', {})
      cli.print(`The old link no longer works. The new one is:\n\n  ${formatPrivateUrl({ ...owner, token })}`)
    } else if (agent) {
      throw new BackchannelError('conflict', 'already_running', 'With the owner app off, stop the service first.')
    } else {
      rmSync(endpointFile, { force: true })
      cli.print('The service does not respond. Its old token is deleted, and it generates a new one at its next start.')
    }
  },
})
