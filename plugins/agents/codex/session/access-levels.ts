import type { SessionAdapter } from '../../../contracts/index.ts'

/** A level selects the sandbox. The owner's approval policy stays in force at every level. */
export const ACCESS_LEVELS: SessionAdapter['accessLevels'] = [
  {
    id: 'own',
    title: 'Your Codex settings',
    description: 'It uses the sandbox and approval policy of your Codex config, and asks you here.',
  },
  {
    id: 'read-only',
    title: 'Read only',
    description: 'It runs in its read-only sandbox. An edit, or a command that writes, needs approval.',
  },
  {
    id: 'edit',
    title: 'Edit files',
    description:
      'It runs in its workspace-write sandbox: it may edit files there, and run commands that stay inside it.',
  },
  {
    id: 'full',
    title: 'Full access',
    description: 'It runs without a sandbox: it may edit any file and run commands without asking.',
  },
]
