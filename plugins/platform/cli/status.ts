import { BackchannelError } from '../../../kernel/index.ts'
import {
  defineCommand,
  Inbox,
  Lifecycle,
  type ActionOutput,
  type ChatSummary,
  type CommandContext,
  type ServiceStatus,
} from '../../contracts/index.ts'
import { getStatusLabel } from '../../lib/chat-status.ts'
import { version as installedVersion } from '../../lib/package.ts'
import { sanitizeLine } from '../../lib/plain-text.ts'
import { formatInbox } from './status-inbox.ts'

const MAX_LISTED_CHATS = 20

interface StatusReport extends Partial<ServiceStatus>, ActionOutput<'service.getPendingShutdown'> {
  running: true
  home: string
  installedVersion: string
  mcpUrl: string
  ownerUrl?: string
  chats?: ChatSummary[]
  inbox?: ActionOutput<'inbox.list'>
}

export const statusCommand = defineCommand({
  usage: 'status',
  description: 'show whether the service runs, with its inbox, chats and problems',
  options: { '--json': 'print JSON' },
  async run(cli) {
    const { home, config } = cli.kernel
    const report = await loadStatusReport(cli).catch((error: BackchannelError) => {
      if (cli.options.json) cli.print(JSON.stringify({ running: false, home, configProblem: config.error }, null, 2))
      const configHint = config.error ? `\nFirst fix ${config.error}` : ''
      throw new BackchannelError('unavailable', error.code, error.message + configHint)
    })
    cli.print(cli.options.json ? JSON.stringify(report, null, 2) : formatStatusReport(report))
  },
})

async function loadStatusReport(cli: CommandContext): Promise<StatusReport> {
  const agent = await cli.reach('agent')
  const report: StatusReport = { running: true, installedVersion, home: cli.kernel.home, mcpUrl: `${agent.origin}/mcp` }
  const owner = await cli.reach('owner').catch(() => undefined)
  if (!owner) return report
  const [service, { chats }] = await Promise.all([cli.act('service.status', {}), cli.act('chat.list', {})])
  const isProvided = ({ id }: { id: string }): boolean =>
    service.plugins.some(({ provides, state }) => provides === id && state === 'running')
  const inbox = isProvided(Inbox) ? await cli.act('inbox.list', {}) : undefined
  const lifecycle = isProvided(Lifecycle) ? await cli.act('service.getPendingShutdown', {}) : undefined
  return { ...report, ...service, ...lifecycle, ownerUrl: owner.origin, chats, inbox }
}

function formatStatusReport({ chats = [], plugins = [], pendingRestart = [], ...report }: StatusReport): string {
  const lines = [
    report.pid ? `Backchannel ${report.version} is running (pid ${report.pid}).` : 'Backchannel is running.',
    `  Home       ${report.home}`,
    `  MCP        ${report.mcpUrl}`,
    `  Owner app  ${report.ownerUrl ? `${report.ownerUrl} (\`backchannel chat\` prints the private link)` : 'off'}`,
  ]
  if (report.pendingShutdown)
    lines.push(`  A ${report.pendingShutdown} is pending: it waits for the running turns to end.`)
  else if (report.version && installedVersion.localeCompare(report.version, 'en', { numeric: true }) > 0)
    lines.push(`  Version ${installedVersion} is installed. \`backchannel restart --when-idle\` starts it.`)
  if (report.configProblem) lines.push(`  Config not applied: ${report.configProblem}`)
  if (pendingRestart.length > 0) lines.push(`  Restart to apply: ${pendingRestart.join(', ')}`)
  for (const { name, state, reason } of plugins)
    if (state === 'failed') lines.push(`  Plugin ${name} failed: ${reason}`)
  if (report.inbox) lines.push(...formatInbox(report.inbox))
  if (report.ownerUrl) lines.push('', chats.length > 0 ? `Chats (${chats.length})` : 'No chats yet.')
  const listedChats = chats.slice(0, MAX_LISTED_CHATS)
  const labelWidth = Math.max(...listedChats.map((chat) => getStatusLabel(chat).length))
  lines.push(...listedChats.map((chat) => formatChatLine(chat, labelWidth)))
  if (chats.length > MAX_LISTED_CHATS) lines.push('  … --json lists them all')
  return lines.join('\n')
}

function formatChatLine(chat: ChatSummary, labelWidth: number): string {
  const { title, queued, unread } = chat
  const badges = [queued > 0 && `${queued} queued`, unread && 'unread'].filter(Boolean).join(', ')
  return `  ${getStatusLabel(chat).padEnd(labelWidth)}  ${sanitizeLine(title)}${badges && ` (${badges})`}`
}
