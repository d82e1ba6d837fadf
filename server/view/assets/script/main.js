// The one script that a page names. Each module starts its own work.

import "./connection.js";
import "./search.js";
