"""The files that learning systems hand out: downloads of a class's work, rosters and gradebooks."""
