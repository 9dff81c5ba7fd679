import { showDialog } from '../components/dialogs.ts'

export const loadSearchDialog = () => import('./SearchDialog.svelte')

/** Opens the combined chat switcher and search dialog. `chatId` sets the initial search scope. */
export const showSearchDialog = (chatId?: string): Promise<void> => showDialog(loadSearchDialog(), { chatId })
