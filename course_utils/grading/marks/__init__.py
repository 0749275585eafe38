"""From the grader's results to final marks: a person's marking, lateness, reports and returns."""
