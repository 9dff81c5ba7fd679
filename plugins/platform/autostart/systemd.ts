import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import type { Environment } from '../../lib/child-environment.ts'
import {
  runManagerCommand,
  ignoreError,
  type InstalledLaunchSpec,
  type LaunchSpec,
  type ServiceManager,
} from './service-manager.ts'

const UNIT_NAME = 'backchannel.service'
const OOM_POLICY = 'OOMPolicy=continue'

/** Quotes `word` as systemd.syntax(7) specifies, and escapes the specifier prefix `%`. */
const quoteWord = (word: string): string =>
  `"${word
    .replaceAll(/["\\]/g, '\\$&')
    .replaceAll('%', '%%')
    .replaceAll(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`

/** Uses `env` because systemd rejects an executable path that contains a quote. Only ExecStart expands `$`. */
const formatExecStart = ({ argv }: LaunchSpec): string =>
  `ExecStart=/usr/bin/env ${argv.map((word) => quoteWord(word).split('$').join('$$')).join(' ')}`

const formatEnvironment = ({ variables }: LaunchSpec): string[] =>
  Object.entries(variables).map(([name, value]) => `Environment=${quoteWord(`${name}=${value}`)}`)

/** Parses the output of `quoteWord` in the values of `key`. Its escapes are a subset of JSON's. */
function parseQuotedWords(definition: string, key: string): string[] {
  const lines = definition.split('\n').filter((line) => line.startsWith(`${key}=`))
  const words = lines.flatMap((line) => line.match(/"(\\["\\]|\\u[\da-f]{4}|[^"\\\p{Cc}])*"/gu) ?? [])
  return words.map((word) => (JSON.parse(word) as string).replaceAll('%%', '%'))
}

function parseUnit(definition: string): InstalledLaunchSpec {
  const assignments = parseQuotedWords(definition, 'Environment')
  return {
    argv: parseQuotedWords(definition, 'ExecStart').map((word) => word.replaceAll('$$', '$')),
    variables: Object.fromEntries(assignments.map((assignment) => assignment.split(/=(.*)/s, 2))),
    missingSettings: definition.split('\n').includes(OOM_POLICY) ? [] : [OOM_POLICY],
  }
}

const formatUnit = (
  launch: LaunchSpec,
): string => `# Written by \`backchannel service install\`. Make changes with \`systemctl --user edit backchannel\`.
[Unit]
Description=Backchannel

[Service]
${formatExecStart(launch)}
${formatEnvironment(launch).join('\n')}
# The private link is printed there, and must stay out of the journal.
StandardOutput=null
StandardError=journal
Restart=on-failure
RestartSec=10
# The service ends its own agents and helpers, and the browser companion is meant to outlive it.
KillMode=process
# By default the whole unit stops when the kernel kills one child, such as an agent's build, for memory.
${OOM_POLICY}

[Install]
WantedBy=default.target
`

export function createSystemdManager(env: Environment): ServiceManager {
  const runSystemctl = (...args: string[]): Promise<void> => runManagerCommand(env, 'systemctl', '--user', ...args)
  const configDirectory = process.env.XDG_CONFIG_HOME ?? ''
  return {
    name: 'systemd',
    definitionFile: join(
      isAbsolute(configDirectory) ? configDirectory : join(homedir(), '.config'),
      'systemd',
      'user',
      UNIT_NAME,
    ),
    formatDefinition: formatUnit,
    parseDefinition: parseUnit,
    enable: () => runSystemctl('daemon-reload').then(() => runSystemctl('enable', UNIT_NAME)),
    start: () => runSystemctl('start', UNIT_NAME),
    stop: () => runSystemctl('stop', UNIT_NAME).catch(ignoreError),
    async disable(removeFile) {
      await runSystemctl('disable', UNIT_NAME).catch(ignoreError)
      removeFile()
      await runSystemctl('daemon-reload').catch(ignoreError)
    },
    listHints: () => [
      'Log: journalctl --user -u backchannel',
      'To keep it running while you are logged out: loginctl enable-linger',
    ],
  }
}
