// Every test in one process, so that they share one browser.

import './pages.test.mjs';
import './live.test.mjs';
import './actions.test.mjs';
import './access.test.mjs';
import './guards.test.mjs';
import './command.test.mjs';
