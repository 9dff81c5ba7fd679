import type { CommandContext } from './cli.ts'

export interface Finding {
  state: 'ok' | 'warning' | 'problem'
  text: string
  /** How to fix a `warning` or a `problem`. */
  remedy?: string
}

/** A diagnostic that `doctor` runs. Like a command, it must work while the service is stopped. */
export interface Check {
  name: string
  /** Default: 60. */
  timeoutSeconds?: number
  run(cli: CommandContext): Finding[] | Promise<Finding[]>
}

export const defineCheck = (check: Check): Check => check
