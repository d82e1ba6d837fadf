// The one script that a page names. Each module starts its own work.

import "./busy.js";
import "./connection.js";
import "./place.js";
import "./search.js";
