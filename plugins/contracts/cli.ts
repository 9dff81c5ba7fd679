import { collection, service, type Kernel, type Service } from '../../kernel/index.ts'
import type { Attachment } from './chat-attachments.ts'
import type { Endpoint } from './http.ts'
import type { Upload } from './importing.ts'
import type { OwnerClient } from './owner-api.ts'

/** A client for owner operations in a CLI command. */
export interface OwnerConnection {
  act: OwnerClient
  /** Stores a file as a draft attachment of its chat. */
  upload(file: Upload): Promise<Attachment>
}

/** The API available to a command. It runs in its own process, in which no plugin has been set up. */
export interface CommandContext {
  kernel: Kernel
  args: string[]
  options: Record<string, string | boolean | undefined>
  /** The values of each option that may be repeated. */
  repeatedOptions: Record<string, string[] | undefined>
  print(text: string): void
  /**
   * Returns the running service's endpoint. Rejects with instructions for starting the service if it does not respond.
   */
  reach(side: 'owner' | 'agent'): Promise<Endpoint & { origin: string }>
  /** Calls an owner action of the running service. */
  act: OwnerClient
  upload: OwnerConnection['upload']
  /**
   * Connects to the running service or, if there is none, starts `roles` in this process, without listeners or wakes.
   */
  reachOrOpen(roles: Service<unknown>[]): Promise<OwnerConnection>
  /** Starts the service in this process, and prints how to use it. It stops when the command ends. */
  serve(): Promise<void>
  /**
   * Handles SIGINT, SIGTERM and SIGHUP from this call on, and resolves at the first or at `ShutdownRequested`, so that
   * the command can exit cleanly.
   */
  interrupted(): Promise<void>
}

export interface Command {
  /** One or two words, then the arguments: `send <text>`, `config get [key]`. */
  usage: string
  description: string
  /** Descriptions by flag: `{ '--json': 'print JSON' }`. One like `--file <path...>` may be repeated. */
  options?: Record<string, string>
  /** Replaces `description` and `options` where they depend on the loaded plugins. */
  describe?(kernel: Kernel): Pick<Command, 'description' | 'options'>
  /** A throw prints the message and exits 1. */
  run(cli: CommandContext): Promise<void> | void
}

export const defineCommand = (command: Command): Command => command

export interface Cli {
  /** Runs the command that `argv` names, and returns the exit code. */
  run(argv: string[]): Promise<number>
}

export const Cli = service<Cli>('cli@1')

/** Paragraphs that are printed when the service has started. */
export const StartupMessages = collection<() => string>('cli.startup-messages@2')
