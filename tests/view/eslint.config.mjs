import { createRequire } from 'node:module';

import shared from '../../editors/vscode/eslint.config.mjs';

const globals = createRequire(new URL('../../editors/vscode/', import.meta.url))('globals');

// The tests hand functions to the page, so they name a browser's globals too.
export default [...shared, { languageOptions: { globals: globals.browser } }];
