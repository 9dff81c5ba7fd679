import type { StateInline } from 'markdown-it'

/** The match of the sticky `pattern` at `index`, if it ends within the text that is being parsed. */
export function matchAt({ src, posMax }: StateInline, pattern: RegExp, index: number): string | undefined {
  pattern.lastIndex = index
  const match = pattern.exec(src)?.[0]
  return match && index + match.length <= posMax ? match : undefined
}

/** Advances by `length` characters, which are shown as `text`. */
export function consumeText(state: StateInline, isSilent: boolean, text: string, length = text.length): true {
  if (!isSilent) state.pending += text
  state.pos += length
  return true
}

/** Whether the current position follows a command's option, as in `find -name *test*`. */
export const isOptionValue = ({ src, pos }: StateInline): boolean =>
  /\s--?[a-z][\w-]*[ =]$/i.test(src.slice(Math.max(0, pos - 24), pos))

/** Commands that take globs. Names that are also English words, such as `find` and `cat`, are left out. */
const GLOB_COMMAND = 'rm|rmdir|ls|cp|mv|scp|rsync|chmod|chown|du|wc|grep|rg|git (?:add|diff|restore)'
/** A word that is not prose: it has more than lowercase letters, and does not end a clause. */
const SHELL_ARGUMENT = String.raw`(?![a-z]+ )\S*[^\s.,:;!?]`
const COMMAND_PREFIX = new RegExp(String.raw`(?:^|[\s(;|&])(?:${GLOB_COMMAND}) +(?:${SHELL_ARGUMENT} +)*$`)
const COMMAND_CONTEXT_LENGTH = 80

/** Whether the current position starts an argument of a shell command, as in `rm -rf build/ *test*`. */
export function isCommandArgument({ src, pos }: StateInline): boolean {
  return COMMAND_PREFIX.test(src.slice(Math.max(0, pos - COMMAND_CONTEXT_LENGTH), pos))
}
