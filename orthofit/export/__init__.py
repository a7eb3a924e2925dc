"""Files to take away: rows with their results, a report, and scripts that repeat the fit."""
