import { pino, type Logger } from 'pino'
import type { RootLogger } from '../../../kernel/index.ts'

interface LogRecord {
  level: number
  time: number
  msg?: string
  plugin?: string
  err?: { stack?: string }
}

/** Logs to stderr: readable lines on a terminal, JSON lines otherwise. */
export function createLog(level: string): RootLogger {
  const log: Logger = pino({ level, base: undefined }, { write: (json) => process.stderr.write(formatRecord(json)) })

  function formatRecord(json: string): string {
    if (!process.stderr.isTTY) return json
    const { level, time, msg, plugin, err }: LogRecord = JSON.parse(json)
    const fields = [new Date(time).toLocaleTimeString(), log.levels.labels[level], plugin && `${plugin}:`, msg]
    return `${fields.filter(Boolean).join(' ')}${err?.stack ? `\n${err.stack}` : ''}\n`
  }
  return log
}
